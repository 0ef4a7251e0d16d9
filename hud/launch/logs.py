"""The file that a client logs to during one launch. It can hold secrets, so it must not outlast that."""

import os
import re
import secrets
import shutil
from contextlib import suppress

from hud.base import files, paths
from hud.base.errors import HudError
from hud.base.liveness import is_alive


def new_id() -> str:
    """Starts with our pid, so that the log of a `hud run` that was killed can be told from a live one."""
    return f"{os.getpid()}x{secrets.token_hex(3)}"


def path_of(run: str) -> str:
    return os.path.abspath(paths.state("logs", f"{run}.log"))


def create(run: str) -> None:
    files.private_dir(paths.state("logs"))
    os.close(files.open_private(path_of(run), os.O_CREAT | os.O_EXCL))


def read_and_remove() -> None:
    try:
        from hud.feed.ingest import ingest_pending

        with suppress(HudError, OSError):  # the agent's exit code matters more
            ingest_pending()
    finally:
        remove_abandoned()


def remove_abandoned() -> None:
    """Remove this process's log, and those of launches that are over."""
    with suppress(OSError):
        for entry in list(os.scandir(paths.state("logs"))):
            if _is_abandoned(entry.name):
                _remove(entry.path)
        latest = paths.state("logs", "latest")  # a link that Claude Code makes
        if not os.path.exists(latest):
            _remove(latest)


def _is_abandoned(name: str) -> bool:
    found = re.fullmatch(r"(\d+)x\w+\.log.*", name)
    if found is None:
        return False
    launcher_pid = int(found[1])
    return launcher_pid == os.getpid() or not is_alive(launcher_pid)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
    shutil.rmtree(path, ignore_errors=True)  # a client may need a folder for its log
