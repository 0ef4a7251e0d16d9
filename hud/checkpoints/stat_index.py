"""Writes a git index that holds only `stat` data: version 2 of gitformat-index(5)."""

import hashlib
import os
import struct

from hud.checkpoints import trees

_TICK_NS = 2_000_000_000  # the coarsest clock that a file system keeps
_SECOND_NS = 1_000_000_000
_LOW_32_BITS = 0xFFFFFFFF
_VERSION = 2
_BYTES_BEFORE_NAME = 62
_ALIGNMENT = 8
_MAX_NAME_LENGTH = 0xFFF  # stands for any longer one too
# With any other object id, git would call empty files changed.
_EMPTY_BLOB = bytes.fromhex("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391")


def signature(status: os.stat_result, now_ns: int) -> bytes | None:
    """An entry's stat fields; None for a file so fresh that a further change might not alter them."""
    if status.st_ctime_ns > now_ns - _TICK_NS or abs(status.st_mtime_ns - now_ns) < _TICK_NS:
        return None
    changed, changed_ns = divmod(status.st_ctime_ns, _SECOND_NS)
    modified, modified_ns = divmod(status.st_mtime_ns, _SECOND_NS)
    return struct.pack(
        ">10I",
        changed & _LOW_32_BITS,
        changed_ns,
        modified & _LOW_32_BITS,
        modified_ns,
        status.st_dev & _LOW_32_BITS,
        status.st_ino & _LOW_32_BITS,
        trees.git_mode(status.st_mode),
        status.st_uid & _LOW_32_BITS,
        status.st_gid & _LOW_32_BITS,
        status.st_size & _LOW_32_BITS,
    )


def encode(signatures: dict[bytes, bytes]) -> bytes:
    parts = [struct.pack(">4sII", b"DIRC", _VERSION, len(signatures))]
    for name in sorted(signatures):
        flags = min(len(name), _MAX_NAME_LENGTH).to_bytes(2)
        padding = bytes(_ALIGNMENT - (_BYTES_BEFORE_NAME + len(name)) % _ALIGNMENT)
        parts.append(signatures[name] + _EMPTY_BLOB + flags + name + padding)
    content = b"".join(parts)
    return content + hashlib.sha1(content, usedforsecurity=False).digest()
