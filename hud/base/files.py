"""Private folders, atomic writes and locks."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hud.base.errors import HudError


def private_dir(path: str) -> str:
    """Create `path` and its missing parents for this user alone, and refuse a folder of someone else's."""
    if not os.path.isdir(path):
        if not os.path.isdir(parent := os.path.dirname(os.path.abspath(path))):
            private_dir(parent)
        with suppress(FileExistsError):
            os.mkdir(path, 0o700)
    if os.stat(path).st_uid != os.geteuid():
        raise HudError(f"{path} belongs to another user; set HUD_DIR to a folder of your own")
    return path


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open()` that creates the file for this user alone."""
    return os.open(path, flags, 0o600)


def replace_file(path: str, content: bytes, mode: int = 0o600) -> None:
    """Write by rename, so that a reader sees the old content or the new, never a part."""
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb", opener=open_private) as file:
            file.write(content)
            os.fchmod(file.fileno(), mode)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


@contextmanager
def locked(path: str, timeout: float | None = None) -> Iterator[None]:
    """Hold an exclusive lock that dies with the process. Raises TimeoutError after `timeout` seconds."""
    descriptor = open_private(path, os.O_CREAT | os.O_RDWR)
    deadline = time.monotonic() + (timeout or 0)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if timeout is None else fcntl.LOCK_NB))
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"{path} is held by another process") from None
                time.sleep(0.005)
        yield
    finally:
        os.close(descriptor)
