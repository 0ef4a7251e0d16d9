"""Cuts a file that a client appends to into records."""

import io
import os
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import msgspec

from hud.agents.decoding import Malformed, validate
from hud.feed.spool import MAX_EVENT

_CHUNK = 2**18
_LOOK_BACK = (2**16, 2**20)  # bytes: first where a call's request mostly is, then as far as we go
_ANY_JSON = msgspec.json.Decoder(msgspec.Raw)


class Record(NamedTuple):
    content: bytes  # empty for one past the size limit
    length: int


class Batch(NamedTuple):
    lines: list[bytes]  # one past the size limit is empty
    length: int


def finished(file: BinaryIO, separator: bytes) -> Iterator[Record]:
    buffer = bytearray()
    skipped = 0
    while chunk := file.read(_CHUNK):
        searched = max(len(buffer) - len(separator), 0)
        start = 0
        buffer += chunk
        while (found := buffer.find(separator, max(start, searched))) >= 0:
            end = found + len(separator)
            content = b"" if skipped else bytes(buffer[start:end])
            yield Record(content, skipped + end - start)
            start = end
            skipped = 0
        if len(buffer) - start > MAX_EVENT:
            skipped += len(buffer) - start - len(separator)
            start = len(buffer) - len(separator)
        del buffer[:start]
    if separator == b"\n" and not skipped and _is_whole(bytes(buffer)):
        yield Record(bytes(buffer), len(buffer))


def in_batches(file: BinaryIO) -> Iterator[Batch]:
    """The same lines as `finished` gives, with fewer copies and calls."""
    begun = bytearray()  # a line that an earlier chunk left open
    skipped = 0
    while chunk := file.read(_CHUNK):
        lines = io.BytesIO(chunk).readlines()
        rest = b"" if chunk.endswith(b"\n") else lines.pop()
        if lines:
            lines[0] = b"" if skipped else b"".join((begun, lines[0]))
            yield Batch(lines, skipped + len(begun) + len(chunk) - len(rest))
            begun.clear()
            skipped = 0
        begun += rest
        if len(begun) > MAX_EVENT:
            skipped += len(begun)
            begun.clear()
    if not skipped and _is_whole(last := bytes(begun)):
        yield Batch([last], len(last))


def _is_whole(last_line: bytes) -> bool:
    """A copied transcript often lacks its last newline. No object that is still being written parses."""
    return last_line.rstrip().endswith(b"}") and is_json(last_line)


def is_json(content: bytes) -> bool:
    try:
        validate(_ANY_JSON, content)
    except Malformed:
        return False
    return True


def start_of_record_at(file: BinaryIO, offset: int, separator: bytes) -> int:
    """The offset itself, if a record starts or ends there, or none starts within reach."""
    if os.pread(file.fileno(), len(separator), offset) in (separator, b""):
        return offset
    for reach in (len(separator), *_LOOK_BACK):
        start = max(offset - reach, 0)
        found = os.pread(file.fileno(), offset - start, start).rfind(separator)
        if found >= 0:
            return start + found + len(separator)
    return offset


def before(file: BinaryIO, offset: int, separator: bytes, wanted: bytes) -> Iterator[bytes]:
    """The records just before the offset that hold `wanted`, the latest first. Some come twice, or cut."""
    for reach in _LOOK_BACK:
        start = max(offset - reach, 0)
        window = os.pread(file.fileno(), offset - start, start)
        end = len(window)
        while (found := window.rfind(wanted, 0, end)) >= 0:
            end = max(window.rfind(separator, 0, found), 0)
            yield window[end : window.find(separator, found)]
        if start == 0:
            break
