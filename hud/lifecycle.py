"""What follows the start and the end of a session, in a process that the agent does not wait for.

hooks/session-start.sh and hooks/cleanup.sh run `python -I -m hud.lifecycle start|end AGENT PID <payload`.
"""

import json
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hud import agents
from hud.base import files, paths, spool
from hud.base.errors import ConfigError, HudError

LIMIT_SECONDS = 180
_PROCESS_GOES_ON = ("clear", "resume")
_MAX_LOG_BYTES = 100_000


def main(moment: str, agent: str, pid: str) -> int:
    _detach()
    payload = _payload()
    session = str(payload.get("session_id") or "")
    process = int(pid) if pid.isdecimal() and agent in agents.NAMES else 0
    if moment == "start":
        cwd = payload.get("cwd")
        _start(agent, process, session, cwd if isinstance(cwd, str) and os.path.isdir(cwd) else os.getcwd())
    else:
        _end(0 if payload.get("reason") in _PROCESS_GOES_ON else process, session)
    return 0


def _start(agent: str, pid: int, session: str, cwd: str) -> None:
    project = paths.project_root(cwd)
    with _step("opening the pane"):
        from hud.pane import control, settings

        try:
            chosen = settings.load(project)
        except ConfigError as error:
            from hud.base.redaction import redact

            spool.report(agent, session, {"type": "Noticed", "kind": "pane", "text": redact(str(error))})
            chosen = settings.Settings()
        if pid:
            control.open_pane(agent, pid, session, cwd, chosen)
    _ingest()
    if session:
        with _step("taking the first checkpoint"):
            from hud import checkpoints

            checkpoints.session_started(project, agent, session)
    with _step("updating the hook scripts"):
        from hud.install.scripts import refresh_hooks

        refresh_hooks()


def _end(pid: int, session: str) -> None:
    if pid:
        with _step("closing the pane"):
            from hud.pane import control

            control.close_pane(pid, session)
    _ingest()
    with _step("tidying the history"):
        from hud.feed.ingest import tidy

        tidy()


def _ingest() -> None:
    with _step("reading events"):
        from hud.feed.ingest import ingest_pending

        ingest_pending()


def _detach() -> None:
    """Let go of all that came from the agent, and set the time after which we and our children end."""
    # A shell can only close descriptors up to 9.
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
    with suppress(PermissionError):  # we lead a group already
        os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(os.getpid(), signal.SIGTERM))
    signal.alarm(LIMIT_SECONDS)


def _payload() -> dict[str, object]:
    try:
        payload = None if sys.stdin.isatty() else json.load(sys.stdin.buffer)
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


@contextmanager
def _step(name: str) -> Iterator[None]:
    """One step's failure must not cost the others, and nobody sees our stderr."""
    try:
        yield
    except Exception as error:
        import traceback

        from hud.base.redaction import redact

        cause = f"{error}\n" if isinstance(error, HudError | OSError) else traceback.format_exc()
        with suppress(OSError, HudError):
            log = os.path.join(files.private_dir(paths.state()), "lifecycle.log")
            with open(log, "a", encoding="utf-8", errors="replace", opener=files.open_private) as file:
                if file.tell() > _MAX_LOG_BYTES:
                    file.truncate(0)
                file.write(f"{time.strftime('%F %T')} {name}: {redact(cause)}")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
