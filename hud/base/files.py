"""Private folders, atomic writes and locks."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hud.base.errors import HudError

_LOCK_RETRY_SECONDS = 0.005


def private_dir(path: str) -> str:
    """Create `path` and its missing parents for this user alone, and refuse a folder of someone else's."""
    if not os.path.isdir(path):
        parent = os.path.dirname(os.path.abspath(path))
        if not os.path.isdir(parent):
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


def stamp(path: str) -> tuple[object, ...]:
    """Differs once the file has changed."""
    try:
        status = os.stat(path)
    except OSError:
        return (path,)
    return path, status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def locked(path: str, timeout: float | None = None) -> Iterator[None]:
    """Hold an exclusive lock that dies with the process. Raises TimeoutError after `timeout` seconds."""
    descriptor = open_private(path, os.O_CREAT | os.O_RDWR)
    try:
        if timeout is None:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        elif not _lock_within(descriptor, timeout):
            raise TimeoutError(f"{path} is held by another process")
        yield
    finally:
        os.close(descriptor)


def _lock_within(descriptor: int, timeout: float) -> bool:
    deadline = time.monotonic() + timeout
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(_LOCK_RETRY_SECONDS)
