"""Reads one of a client's logs for its usage, from where the last reading stopped."""

import os
import zlib
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import msgspec
import zstandard

from hud.agents import decoding
from hud.agents.log_database import LogDatabase
from hud.agents.past import Found, LogFile, LogReader, PastLogs
from hud.feed import packed, records
from hud.feed.spool import MAX_EVENT
from hud.history.ledger.writing import Progress

_CHECKED = 512  # bytes before the offset, by which a file that has been replaced is told from one that grew
_TELL_EVERY = 2**24  # bytes


class FileReading(NamedTuple):
    found: Found
    progress: Progress


class _Lines(NamedTuple):
    size: int
    unreadable: int


def read(logs: PastLogs, log: LogFile, earlier: Progress, tell: Callable[[int], object]) -> FileReading:
    """`tell` gets the number of bytes that are done. Raises OSError."""
    status = os.stat(log.path)  # first, so that what is added meanwhile shows as a change
    unread = Progress(status.st_size, status.st_mtime_ns)
    with packed.open_log(log.path) as file:
        if logs.is_document(log) or packed.is_packed(log.path):
            reader = logs.reader(log, b"")
            unreadable = _read_whole(logs, log, reader, file)
            return FileReading(reader.found, unread._replace(unreadable=unreadable))
        if not earlier.offset or _checksum(file, earlier.offset) != earlier.checksum:
            earlier = unread
        reader = logs.reader(log, earlier.memory)
        file.seek(earlier.offset)
        lines = _read_lines(reader, file, lambda size: tell(earlier.offset + size))
        offset = earlier.offset + lines.size
        reached = Progress(
            size=status.st_size,
            written_ns=status.st_mtime_ns,
            offset=offset,
            checksum=_checksum(file, offset),
            unreadable=earlier.unreadable + lines.unreadable,
            memory=reader.memory(),
        )
        return FileReading(reader.found, reached)


def read_rows(database: LogDatabase, logs: PastLogs, log: LogFile, earlier: Progress) -> FileReading:
    """Raises OSError."""
    end = database.end(log.path) or 0  # first, as above
    reader = logs.reader(log, earlier.memory)
    offset = earlier.offset
    unreadable = earlier.unreadable
    for row in database.every_row(log.path, offset):
        offset = row.position
        if not _take(reader, row.content):
            unreadable += 1
    reached = Progress(written_ns=end, offset=offset, unreadable=unreadable, memory=reader.memory())
    return FileReading(reader.found, reached)


def _read_whole(logs: PastLogs, log: LogFile, reader: LogReader, file: BinaryIO) -> int:
    """Returns how many records could not be read."""
    if logs.is_document(log):
        document = file.read(MAX_EVENT)
        return 0 if _take(reader, document) else 1
    try:
        return _read_lines(reader, file, lambda _: None).unreadable
    except zstandard.ZstdError:
        return 1


def _read_lines(reader: LogReader, file: BinaryIO, tell: Callable[[int], object]) -> _Lines:
    size = 0
    told = 0
    unreadable = 0
    for batch in records.in_batches(file):
        size += batch.length
        if not reader.read_together(batch.lines):
            unreadable += [_take(reader, line) for line in batch.lines].count(False)
        if size > told + _TELL_EVERY:
            told = size
            tell(size)
    return _Lines(size, unreadable)


def _take(reader: LogReader, record: bytes) -> bool:
    """Whether it could be read."""
    try:
        try:
            reader.read(record)
        except (msgspec.DecodeError, UnicodeError):
            if not record.isspace():
                reader.read(decoding.mended(record))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return False
    return True


def _checksum(file: BinaryIO, offset: int) -> int:
    start = max(offset - _CHECKED, 0)
    return zlib.crc32(os.pread(file.fileno(), offset - start, start))
