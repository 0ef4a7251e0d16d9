"""Reads a store's objects without trusting git or the disk: content counts only if its hash is its id."""

import hashlib
import re
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from hud.checkpoints.store import Store

_BATCH = 256  # ids that fit in the smallest pipe, so that asking for them can't block
_PIECE_BYTES = 1 << 20  # a damaged object may claim any size
_TREE_ENTRY = rb"(?s)([0-7]+) ([^\0]+)\0(.{20})"
_FOLDER = 0o40000


class StoredObject(NamedTuple):
    id: str
    content: bytes | None  # None if it is missing or damaged


class TreeItem(NamedTuple):
    """A file or a folder in a git tree."""

    name: bytes
    mode: int
    id: str

    @property
    def is_folder(self) -> bool:
        return self.mode == _FOLDER

    @property
    def is_root(self) -> bool:
        return not self.name


def read(store: Store, ids: Iterable[str]) -> Iterator[StoredObject]:
    """One answer for each id, in order."""
    pending = deque(ids)
    while pending:
        batch = list(islice(pending, _BATCH))
        with store.running("cat-file", "--batch", stderr=subprocess.DEVNULL) as process:
            assert process.stdin
            assert process.stdout
            _ask(process.stdin, batch)
            for id in batch:
                pending.popleft()
                header = process.stdout.readline().split()
                if header[1:] == [b"missing"]:
                    yield StoredObject(id, None)
                    continue
                content = _verified_content(process.stdout, header, id)
                yield StoredObject(id, content)
                if content is None:  # git has died, or what follows is out of step
                    break


def unreadable(store: Store, ids: Iterable[str]) -> set[str]:
    return {found.id for found in read(store, ids) if found.content is None}


def present(store: Store) -> set[str]:
    """The ids in the packs' indexes, and those of loose objects. No content is read."""
    listed = store.git("cat-file", "--batch-all-objects", "--buffer", "--batch-check=%(objectname)")
    return set(listed.decode().split())


def _ask(pipe: IO[bytes], ids: list[str]) -> None:
    try:
        with pipe:
            pipe.write("".join(f"{id}\n" for id in ids).encode())
    except BrokenPipeError:  # git refused the store; the missing answer shows that
        return


def _verified_content(pipe: IO[bytes], header: list[bytes], id: str) -> bytes | None:
    if len(header) != 3:
        return None
    _, kind, size = header
    if not size.isdigit():
        return None
    digest = hashlib.sha1(b"%s %s\0" % (kind, size), usedforsecurity=False)
    pieces = []
    remaining = int(size)
    while piece := pipe.read(min(remaining, _PIECE_BYTES)):
        digest.update(piece)
        pieces.append(piece)
        remaining -= len(piece)
    pipe.read(1)  # the line's end
    if digest.hexdigest() != id:
        return None
    return b"".join(pieces)


class TreeReader:
    """Reads some git trees, as far as their folders can be read. What they share is read once."""

    def __init__(self, store: Store, roots: Iterable[str]) -> None:
        self._folders: dict[str, bytes | None] = {}
        level = set(roots)
        while level:
            self._folders.update(read(store, level))
            subfolders = {item.id for item in self._items_of_all(level) if item.is_folder}
            level = subfolders - self._folders.keys()

    def walk(self, root: str) -> Iterator[TreeItem]:
        """Every file by its full name, and every folder that can't be read."""
        pending = [TreeItem(b"", _FOLDER, root)]
        while pending:
            item = pending.pop()
            if not item.is_folder or self._folders[item.id] is None:
                yield item
                continue
            prefix = b"" if item.is_root else item.name + b"/"
            pending += self._items(item.id, prefix)

    def blobs(self) -> set[str]:
        return {item.id for item in self._items_of_all(self._folders) if not item.is_folder}

    def _items_of_all(self, folders: Iterable[str]) -> Iterator[TreeItem]:
        for folder in folders:
            yield from self._items(folder)

    def _items(self, folder: str, prefix: bytes = b"") -> list[TreeItem]:
        entries = re.findall(_TREE_ENTRY, self._folders[folder] or b"")
        return [TreeItem(prefix + name, int(mode, 8), id.hex()) for mode, name, id in entries]
