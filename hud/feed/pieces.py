"""Reads a transcript for an import, in pieces after any of which the import may stop."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import msgspec

from hud.agents.decoding import Context, Follow, RecordReader
from hud.agents.log_database import LogDatabase
from hud.base import files, paths
from hud.events import Event, Unread
from hud.feed import packed, records, tails
from hud.history.followed import Tail

# The file is closed between two readings ahead: thousands may be read side by side.
_PIECES_AHEAD = 200
_BYTES_AHEAD = 2**22
_UNPACKED_AT_ONCE = 2**20


class Piece(NamedTuple):
    at: float
    events: list[Event]
    follows: list[Follow]
    reached: Tail  # with the offset and the memory after it
    size: int = 0  # bytes


def has_news(tail: Tail) -> bool:
    """A last line that is torn, and stays so, is none."""
    if packed.is_packed(tail.path):
        return os.path.isfile(tail.path) and not tails.memory_of(tail).is_unpacked
    reader = tails.reader_of(tail.agent, tail.kind)
    if reader is None or not tails.has_grown(tail):
        return False
    if tails.database_of(tail) or tails.is_folder(tail) or tails.is_document(reader, tail.path):
        return True
    with suppress(OSError), open(tail.path, "rb") as file:
        file.seek(tail.offset)
        return any(records.finished(file, reader.separator))
    return True  # so that the import says why it can't be opened


def bytes_left(tail: Tail) -> int:
    with suppress(OSError):
        if database := tails.database_of(tail):
            return database.size(tail.path, tail.offset)
        return os.path.getsize(tail.path) - tail.offset
    return 0


def read(tail: Tail, cwd: str, context: Context, since: float) -> Iterator[Piece]:
    """`since` dates the records before the first that has a date. Raises OSError."""
    reader = tails.reader_of(tail.agent, tail.kind)
    tail = msgspec.structs.replace(tail)
    if reader is None:
        return
    if tails.is_folder(tail):
        follows = tails.list_folder(tail)
        yield Piece(since, [], follows, tail)
    else:
        yield from _PieceReading(tail, reader, cwd, context, since).pieces()


class _PieceReading(tails.Reading):
    def __init__(self, tail: Tail, reader: RecordReader, cwd: str, context: Context, since: float) -> None:
        super().__init__(tail, reader, cwd, context, until=float("inf"))
        self._latest = self._memory.latest or since
        self._most_ahead = 1  # until its time has come
        self._told_offset = tail.offset

    def pieces(self) -> Iterator[Piece]:
        if database := tails.database_of(self._tail):
            yield from self._of_rows(database)
        elif tails.is_document(self._reader, self._tail.path):
            open(self._tail.path, "rb").close()  # `next_batch` would pass over an error
            yield self._piece(self.next_batch())
        elif packed.is_packed(self._tail.path):
            yield from self._of_packed()
        else:
            while ahead := self._of_plain():
                yield from ahead

    def _of_rows(self, database: LogDatabase) -> Iterator[Piece]:
        tail = self._tail
        source = self._source(lambda wanted: iter(()))
        for row in database.every_row(tail.path, tail.offset):
            batch = tails.TailBatch()
            self._add(batch, self._translate_row(row.content, source), source)
            tail.offset = row.position
            yield self._piece(batch)._replace(size=len(row.content))

    def _of_plain(self) -> list[Piece]:
        with open(self._tail.path, "rb") as file:
            return self._read_ahead(file)

    def _of_packed(self) -> Iterator[Piece]:
        """Readers look back in the file, so it is unpacked into one that has no name."""
        last = tails.TailBatch()
        with tempfile.TemporaryFile(dir=files.private_dir(paths.state())) as file:
            is_whole = _unpack(self._tail.path, file)
            while ahead := self._read_ahead(file):
                yield from ahead
        if not is_whole:
            last.events.append(Unread(at=self._latest, why="malformed"))
        self._memory.is_unpacked = True
        yield self._piece(last)

    def _read_ahead(self, file: BinaryIO) -> list[Piece]:
        tail = self._tail
        separator = self._reader.separator
        source = self._source(lambda wanted: records.before(file, tail.offset, separator, wanted))
        start = told = tail.offset
        ahead = []
        file.seek(start)
        for record in records.finished(file, separator):
            batch = tails.TailBatch()
            self._add(batch, self._translate(record.content, source) or self._loss(record), source)
            tail.offset += record.length
            if batch.events or batch.follows:
                ahead.append(self._piece(batch))
                told = tail.offset
            if len(ahead) >= self._most_ahead or tail.offset - start > _BYTES_AHEAD:
                break
        if told < tail.offset:
            ahead.append(self._piece(tails.TailBatch()))
        self._most_ahead = _PIECES_AHEAD
        return ahead

    def _piece(self, batch: tails.TailBatch) -> Piece:
        self._memory.latest = self._latest
        reached = msgspec.structs.replace(self._tail, memory=msgspec.json.encode(self._memory))
        at = batch.events[0].at if batch.events else self._latest
        size = reached.offset - self._told_offset
        self._told_offset = reached.offset
        return Piece(at, batch.events, batch.follows, reached, size)


def _unpack(path: str, into: BinaryIO) -> bool:
    """Whether all of it could be."""
    import zstandard

    try:
        with packed.open_log(path) as file:
            while chunk := file.read(_UNPACKED_AT_ONCE):
                into.write(chunk)
    except zstandard.ZstdError:
        return False
    finally:
        into.flush()
    return True
