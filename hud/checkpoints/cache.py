"""What the last snapshot saw, so that the next reads only what changed. Losing it costs time, never data.

Most files are watched through a git index that holds nothing but their `stat` data: `git diff-files` checks
those on several threads, far faster than Python could. Rewriting it is slow, so files that changed since
it was written are watched here instead, until there are many.
"""

import hashlib
import marshal
import os
import struct
from typing import NamedTuple

from hud.base import files
from hud.checkpoints.model import SkipReason
from hud.checkpoints.store import Store, remove

FILE = "cache"
INDEX = "index"
_LAYOUT = 1
_TICK_NS = 2_000_000_000  # the coarsest clock that a file system keeps
_EMPTY_BLOB = bytes.fromhex("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")


class Cache(NamedTuple):
    rules: str  # the settings that decided what to skip
    tree: str
    names: bytes
    nested: set[bytes]
    folders: set[bytes]
    watched: dict[bytes, bytes | None]  # saved, and not in the index; None is read again whatever its stat
    unsaved: dict[bytes, SkipReason | None]  # listed, and not in the tree; None for what is no file
    modes: dict[bytes, int]  # of saved files, where not the usual one
    usual_mode: int
    size: int  # at least the saved files' total


def empty() -> Cache:
    return Cache("", "", b"", set(), set(), {}, {}, {}, 0o644, 0)


def load(store: Store) -> Cache:
    try:
        with open(store.path(FILE), "rb") as file:
            layout, *fields = marshal.loads(file.read())
        return Cache(*fields) if layout == _LAYOUT and os.path.exists(store.path(INDEX)) else empty()
    except (FileNotFoundError, ValueError, EOFError, TypeError):
        return empty()


def save(store: Store, cache: Cache, indexed: dict[bytes, bytes] | None) -> None:
    if indexed is not None:
        forget(store)  # the old cache with the new index would hide changes
        files.replace_file(store.path(INDEX), _index(indexed))
    files.replace_file(store.path(FILE), marshal.dumps((_LAYOUT, *cache)))


def forget(store: Store) -> None:
    remove(store.path(FILE))
    remove(store.path(INDEX))


def git_mode(mode: int) -> int:
    if mode & 0o170000 == 0o120000:
        return 0o120000
    return 0o100755 if mode & 0o100 else 0o100644


def signature(status: os.stat_result, now_ns: int) -> bytes | None:
    """An index entry's stat fields; None for a file so fresh that a further change might not alter them."""
    if status.st_ctime_ns > now_ns - _TICK_NS or abs(status.st_mtime_ns - now_ns) < _TICK_NS:
        return None
    changed, changed_ns = divmod(status.st_ctime_ns, 10**9)
    modified, modified_ns = divmod(status.st_mtime_ns, 10**9)
    low = 0xFFFFFFFF
    return struct.pack(
        ">10I",
        *(changed & low, changed_ns, modified & low, modified_ns, status.st_dev & low, status.st_ino & low),
        *(git_mode(status.st_mode), status.st_uid & low, status.st_gid & low, status.st_size & low),
    )


def _index(signatures: dict[bytes, bytes]) -> bytes:
    """Version 2 of gitformat-index(5). With any other object id, git would call empty files changed."""
    parts = [struct.pack(">4sII", b"DIRC", 2, len(signatures))]
    for name in sorted(signatures):
        padding = bytes(8 - (62 + len(name)) % 8)
        parts.append(signatures[name] + _EMPTY_BLOB + min(len(name), 0xFFF).to_bytes(2) + name + padding)
    content = b"".join(parts)
    return content + hashlib.sha1(content, usedforsecurity=False).digest()
