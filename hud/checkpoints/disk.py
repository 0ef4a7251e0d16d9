"""Reading a working tree without following a link or waiting on a FIFO."""

import os
import stat
from collections.abc import Iterable

READING = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


def parent(name: bytes) -> bytes:
    return name.rpartition(b"/")[0]


def folders_of(names: Iterable[bytes]) -> set[bytes]:
    """Every folder above those names."""
    found: set[bytes] = set()
    level = {name.rpartition(b"/")[0] for name in names} - {b""}
    while level:
        found |= level
        level = {parent(folder) for folder in level} - found - {b""}
    return found


class Disk:
    """One look at a tree. What it learns of a folder, it does not ask again."""

    def __init__(self, project: str) -> None:
        self.root = os.fsencode(project) + b"/"
        self._folders: dict[bytes, int | None] = {b"": 0}

    def status(self, name: bytes) -> os.stat_result | None:
        """None if nothing is there, or only by way of a link. Raises OSError if that can't be told."""
        if self.folder_mode(name.rpartition(b"/")[0]) is None:
            return None
        try:
            return os.lstat(self.root + name)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def folder_mode(self, name: bytes) -> int | None:
        if name not in self._folders:
            status = self.status(name)
            self._folders[name] = (
                stat.S_IMODE(status.st_mode) if status and stat.S_ISDIR(status.st_mode) else None
            )
        return self._folders[name]


def read(path: bytes, status: os.stat_result, limit: int) -> bytes:
    """A link's target or a file's content, up to one byte past `limit`."""
    if stat.S_ISLNK(status.st_mode):
        return os.readlink(path)
    descriptor = os.open(path, READING)
    try:
        content = b""
        while chunk := os.read(descriptor, min(status.st_size + 65536, limit + 1 - len(content))):
            content += chunk
        return content
    finally:
        os.close(descriptor)
