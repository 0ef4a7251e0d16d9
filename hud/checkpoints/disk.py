"""Reading a working tree without following a link or waiting on a FIFO."""

import os
import stat
from collections.abc import Iterable

READ_FLAGS = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_GROWTH_BYTES = 65536  # asked for beyond a file's size, as it may have grown since its `stat`


def parent(name: bytes) -> bytes:
    return name.rpartition(b"/")[0]


def fold(name: bytes) -> str:
    """The same for any two names that a disk may take for one."""
    return _decomposed(name).casefold()


def _decomposed(name: bytes) -> str:
    if name.isascii():
        return name.decode()
    import unicodedata  # most hooks never need it

    return unicodedata.normalize("NFD", os.fsdecode(name))


def folders_of(names: Iterable[bytes]) -> set[bytes]:
    """Every folder above those names."""
    found: set[bytes] = set()
    level = {name.rpartition(b"/")[0] for name in names} - {b""}  # `parent`, without a call for each file
    while level:
        found |= level
        level = {parent(folder) for folder in level} - found - {b""}
    return found


class Disk:
    """One look at a tree. What it learns of a folder, it does not ask again."""

    def __init__(self, project: str) -> None:
        self.root = os.fsencode(project) + b"/"
        self._folder_modes: dict[bytes, int | None] = {b"": 0}
        self._folder_entries: dict[bytes, set[bytes]] = {}
        self._folded_entries: dict[bytes, dict[str, bytes]] = {}
        self._folder_spellings: dict[bytes, bytes] = {b"": b""}

    def status(self, name: bytes) -> os.stat_result | None:
        """None if nothing is there, or only by way of a link. Raises OSError if that can't be told."""
        if self.folder_mode(parent(name)) is None:
            return None
        try:
            return os.lstat(self.root + name)
        except (FileNotFoundError, NotADirectoryError):
            return None

    def folder_mode(self, name: bytes) -> int | None:
        """None if it is no folder."""
        if name not in self._folder_modes:
            status = self.status(name)
            if status and stat.S_ISDIR(status.st_mode):
                self._folder_modes[name] = stat.S_IMODE(status.st_mode)
            else:
                self._folder_modes[name] = None
        return self._folder_modes[name]

    def learn_folder_modes(self, modes: dict[bytes, int]) -> None:
        """From a look that has just been taken."""
        self._folder_modes.update(modes)

    def spelling(self, name: bytes) -> bytes:
        """The name that the disk lists for it. Where case is ignored, other names lead there too."""
        folder, slash, leaf = name.rpartition(b"/")
        if folder not in self._folder_spellings:
            self._folder_spellings[folder] = self.spelling(folder)
        folder = self._folder_spellings[folder]
        if leaf not in self._entries(folder) and os.path.lexists(self.root + name):
            leaf = self._entries_by_folded_name(folder).get(fold(leaf), leaf)
        return folder + slash + leaf

    def respelled(self, names: Iterable[bytes]) -> list[bytes]:
        """Those names in the case that the disk has, once each. How accents are composed stays as given."""
        spellings = []
        for name in names:
            spelling = self.spelling(name)
            if spelling == name or _decomposed(spelling) == _decomposed(name):
                spelling = name
            spellings.append(spelling)
        return list(dict.fromkeys(spellings))

    def _entries(self, folder: bytes) -> set[bytes]:
        if folder not in self._folder_entries:
            try:
                self._folder_entries[folder] = set(os.listdir(self.root + folder))
            except OSError:
                self._folder_entries[folder] = set()
        return self._folder_entries[folder]

    def _entries_by_folded_name(self, folder: bytes) -> dict[str, bytes]:
        if folder not in self._folded_entries:
            self._folded_entries[folder] = {fold(entry): entry for entry in self._entries(folder)}
        return self._folded_entries[folder]


def read(path: bytes, status: os.stat_result, limit: int) -> bytes:
    """A link's target or a file's content, up to one byte past `limit`."""
    if stat.S_ISLNK(status.st_mode):
        return os.readlink(path)
    descriptor = os.open(path, READ_FLAGS)
    try:
        content = b""
        while True:
            room = limit + 1 - len(content)
            chunk = os.read(descriptor, min(status.st_size + _GROWTH_BYTES, room))
            if not chunk:
                return content
            content += chunk
    finally:
        os.close(descriptor)
