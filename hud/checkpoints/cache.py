"""What the last snapshot saw, so that the next reads only what changed. Losing it costs time, never data.

Most files are watched through a git index that holds nothing but their `stat` data: `git diff-files` checks
those on several threads, far faster than Python could. Rewriting it is slow, so files that changed since
it was written are watched here instead, until there are many.
"""

import marshal
import os
import zlib
from typing import Any, NamedTuple

from hud.base import files
from hud.checkpoints import stat_index, trees
from hud.checkpoints.model import SkipReason
from hud.checkpoints.store import Store, remove

FILE = "cache"
INDEX = "index"
_LAYOUT = 1  # the fields of Cache, in their order
_CHECKSUM_BYTES = 4


class Cache(NamedTuple):
    rules: str  # the fingerprint of the settings that decided what to skip
    tree: str  # git's id
    names: bytes  # as in a Listing
    nested: set[bytes]  # folders that git lists as one name
    folders: set[bytes]
    watched: dict[bytes, bytes | None]  # saved, and not in the index; None is read again whatever its stat
    unsaved: dict[bytes, SkipReason | None]  # listed, and not in the tree; None for what is no file
    modes: dict[bytes, int]  # of saved files, where not the usual one
    usual_mode: int
    size: int  # at least the saved files' total


def empty() -> Cache:
    return Cache(
        rules="",
        tree="",
        names=b"",
        nested=set(),
        folders=set(),
        watched={},
        unsaved={},
        modes={},
        usual_mode=trees.DEFAULT_MODE,
        size=0,
    )


def load(store: Store) -> Cache:
    try:
        layout, *fields = read_checked(store.path(FILE))
        if layout != _LAYOUT or not os.path.exists(store.path(INDEX)):
            return empty()
        return Cache(*fields)
    except (FileNotFoundError, ValueError, EOFError, TypeError):  # or written by another version of Python
        return empty()


def read_checked(path: str) -> Any:
    """What was marshalled `with_checksum`. Raises ValueError if it is damaged."""
    with open(path, "rb") as file:
        content = memoryview(file.read())
    body = content[:-_CHECKSUM_BYTES]
    if not body or content[-_CHECKSUM_BYTES:] != _checksum(body):
        raise ValueError(path)
    return marshal.loads(body)


def with_checksum(body: bytes) -> bytes:
    return body + _checksum(body)


def save(store: Store, cache: Cache, new_index: dict[bytes, bytes] | None) -> None:
    """`new_index` holds signatures by name. With None, the index stays as it is."""
    if new_index is not None:
        delete(store)  # the old cache with the new index would hide changes
        files.replace_file(store.path(INDEX), stat_index.encode(new_index))
    body = marshal.dumps((_LAYOUT, *cache))
    files.replace_file(store.path(FILE), with_checksum(body))


def load_without_lock(store: Store, copy_index_to: Store) -> Cache:
    """The cache of a store whose lock another process holds."""
    try:
        with open(store.path(INDEX), "rb") as index:
            cache = load(store)
            if not os.path.samestat(os.fstat(index.fileno()), os.stat(store.path(INDEX))):
                return empty()  # the index was replaced meanwhile, so the two don't belong together
            files.private_dir(copy_index_to.folder)
            with open(copy_index_to.path(INDEX), "wb", opener=files.open_private) as copy:
                copy.write(index.read())
    except FileNotFoundError:
        return empty()
    return cache


def delete(store: Store) -> None:
    remove(store.path(FILE))
    remove(store.path(INDEX))


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)
