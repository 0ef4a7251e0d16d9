"""What the checks remember between hooks. All of it may be deleted at any time."""

import json
import os
import time
import zlib
from contextlib import suppress
from typing import Any

from hud.base import files, paths

VERSION = 1  # in the folder's name, so that each release leaves the others' files alone
_KEPT_SECONDS = 30 * 86400


def path(project: str, kind: str, *key: str) -> str:
    folder = files.private_dir(_folder_of(project))
    return os.path.join(folder, f"{kind}-{digest(*key)}")


def recall(project: str, kind: str, *key: str) -> Any:
    """None if nothing is known."""
    with suppress(OSError, ValueError, KeyError, TypeError), open(path(project, kind, *key), "rb") as file:
        record = json.load(file)
        if record["key"] == _stored_key(project, kind, key):
            return record["value"]
    return None


def keep(value: object, project: str, kind: str, *key: str) -> None:
    record = {"key": _stored_key(project, kind, key), "value": value}
    with suppress(OSError):  # without the fsync of files.replace_file: a record lost in a crash is no loss
        target = path(project, kind, *key)
        draft = f"{target}.{os.getpid()}"
        with open(draft, "w", opener=files.open_private) as file:
            file.write(json.dumps(record))
        os.replace(draft, target)


def tidy(project: str) -> None:
    """Drop what has not been written for a month, such as the records of old sessions."""
    cutoff = time.time() - _KEPT_SECONDS
    for entry in os.scandir(files.private_dir(_folder_of(project))):
        with suppress(OSError):
            if entry.stat().st_mtime < cutoff and not entry.name.startswith("lock"):
                os.unlink(entry.path)


def purge(project: str | None = None) -> None:
    """Forget one project, or all."""
    import shutil  # slow to load, and no hook needs it

    folder = _folder_of(project) if project else paths.state("checks")
    shutil.rmtree(folder, ignore_errors=True)


def digest(*words: str) -> str:
    data = os.fsencode("\0".join(words))
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"  # hashlib takes several ms to load


def _folder_of(project: str) -> str:
    return paths.state("checks", f"v{VERSION}", digest(project))


def _stored_key(project: str, kind: str, key: tuple[str, ...]) -> list[str]:
    """A second digest tells apart two keys whose file names collide, without storing a command line."""
    return [project, digest(*reversed(key), kind)]
