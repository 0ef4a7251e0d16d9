"""Files that a client writes as it works: its transcripts, and its own log under `hud run`.

A path that ends in a slash is a folder, in which each transcript is that of a subagent and named after it.
Where a client has a database, a transcript is rows of that, and its offset the position of a row.
"""

import mmap
import os
import stat
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec

from hud import agents
from hud.agents.decoding import Context, Follow, Malformed, ReaderMemory, RecordReader, Source, fault
from hud.agents.documents import DocumentReader
from hud.agents.log_database import LogDatabase
from hud.base import paths
from hud.base.errors import HudError
from hud.events import Event, HookRan, SubagentStarted, SubagentStopped, Unread, WorkEnded
from hud.feed import packed, records
from hud.feed.spool import MAX_EVENT
from hud.history import followed, tombstones
from hud.history.database import Database
from hud.history.followed import Kind, Tail

BATCH_EVENTS = 1000
_BLANKED_AT_ONCE = 2**18
_REWRITE_SECONDS = 5  # a document that is broken for longer is not just being written
_TRANSCRIPT = ".jsonl"
_OF_ACTORS = (SubagentStarted, SubagentStopped, WorkEnded)


class TailBatch(msgspec.Struct):
    events: list[Event] = []
    follows: list[Follow] = []
    is_full: bool = False  # so the file may hold more


class TailMemory(ReaderMemory, omit_defaults=True):
    digests: list[int] = msgspec.field(default_factory=list)  # of a document's records that were read
    tells_ends: bool = False  # of a subagent: it is read by a release that takes the subagent's end from it
    latest: float = 0  # the date of the last record that an import has read
    is_unpacked: bool = False  # an import has read all of this packed file


def log_path(run: str) -> str:
    return paths.state("logs", f"{run}.log")


def watched(database: Database, also: Collection[int] = ()) -> list[Tail]:
    """Those of live and lately active sessions, and of the sessions with these keys."""
    return [tail for tail in followed.watched(database, also) if reader_of(tail.agent, tail.kind)]


def reader_of(agent: str, kind: Kind) -> RecordReader | None:
    if agent not in agents.NAMES:
        return None
    client = agents.client(agent)
    return client.timing_log if kind == "log" else client.transcript


def database_of(tail: Tail) -> LogDatabase | None:
    """That which holds its rows, if it is no file."""
    if tail.kind != "transcript" or tail.agent not in agents.NAMES:
        return None
    return agents.client(tail.agent).log_database


def has_grown(tail: Tail) -> bool:
    if database := database_of(tail):
        with suppress(OSError):
            return (database.end(tail.path) or 0) > tail.offset
        return False
    if is_folder(tail):
        return len(_transcripts_in(tail.path)) != tail.offset
    if packed.is_packed(tail.path):  # only an import reads it
        return False
    try:
        status = os.stat(tail.path)
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size != tail.offset


def read(database: Database, tail: Tail, cwd: str, context: Context, until: float) -> Iterator[TailBatch]:
    """The whole records past the offset, up to the first that is dated after `until`. It moves the offset."""
    reader = reader_of(tail.agent, tail.kind)
    if reader is None:
        return
    if is_folder(tail):
        follows = list_folder(tail)
        followed.save_progress(database, tail)
        yield TailBatch(follows=follows)
        return
    # The client's files still hold what was purged, and may repeat it.
    removed = tombstones.for_file(database, tail.path, tail.session, tail.project)
    stored = (tail.offset, tail.memory)
    tail.offset = tail.offset or removed.offset
    reading = Reading(tail, reader, cwd, context, until)
    while True:
        batch = reading.next_batch()
        if (tail.offset, tail.memory) != stored:
            followed.save_progress(database, tail)
            stored = (tail.offset, tail.memory)
        batch.events = [event for event in batch.events if event.at > removed.until]
        yield batch
        if not batch.is_full:
            return


def may_hide_an_end(tail: Tail) -> bool:
    """Up to 0.2.0 a subagent's transcript was read past the record of its failure, of which no hook tells."""
    return bool(tail.subagent and tail.offset) and not is_folder(tail) and not memory_of(tail).tells_ends


def starts_and_stops(
    database: Database, tail: Tail, cwd: str, context: Context, until: float, subagents: Collection[str]
) -> Iterator[Event]:
    """Those of these subagents, from the file's beginning. Unlike other events, they may be told twice."""
    reader = reader_of(tail.agent, tail.kind)
    if reader is None or tail.kind != "transcript" or is_folder(tail):
        return
    removed = tombstones.for_file(database, tail.path, tail.session, tail.project)
    rewound = msgspec.structs.replace(tail, offset=removed.offset, memory=b"")
    reading = Reading(rewound, reader, cwd, context, until)
    while True:
        batch = reading.next_batch()
        for event in batch.events:
            if isinstance(event, _OF_ACTORS) and event.id in subagents and event.at > removed.until:
                yield event
        if not batch.is_full:
            return


def blank(path: str, start: int, end: int) -> None:
    """Erase what was read of a log. The client still appends to it, so it can't be cut short."""
    with suppress(OSError, ValueError), open(path, "r+b") as file:
        file.seek(start)
        for offset in range(start, end, _BLANKED_AT_ONCE):
            file.write(bytes(min(_BLANKED_AT_ONCE, end - offset)))
        file.flush()
        whole_pages = end - end % mmap.PAGESIZE
        if whole_pages and hasattr(mmap, "MADV_REMOVE"):  # gives the space back
            with mmap.mmap(file.fileno(), whole_pages) as view:
                view.madvise(mmap.MADV_REMOVE)


def memory_of(tail: Tail) -> TailMemory:
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(tail.memory, type=TailMemory)
    return TailMemory()


def is_folder(tail: Tail) -> bool:
    return tail.path.endswith("/")


def is_document(reader: RecordReader, path: str) -> bool:
    return isinstance(reader, DocumentReader) and reader.is_document(path)


def _transcripts_in(folder: str) -> list[str]:
    try:
        return [name for name in os.listdir(folder) if name.endswith(_TRANSCRIPT)]
    except (OSError, ValueError):
        return []


def list_folder(tail: Tail) -> list[Follow]:
    """Its offset is the number of transcripts that it had."""
    names = sorted(_transcripts_in(tail.path))
    tail.offset = len(names)
    return [Follow(tail.path + name, name.removesuffix(_TRANSCRIPT)) for name in names]


class Reading:
    """The file is open only during a batch: thousands may be read side by side."""

    def __init__(self, tail: Tail, reader: RecordReader, cwd: str, context: Context, until: float) -> None:
        self._tail = tail
        self._reader = reader
        self._cwd = cwd
        self._context = context
        self._until = until
        self._latest = 0.0
        self._written_at = 0.0
        self._memory = memory_of(tail)
        self._memory.tells_ends = bool(tail.subagent)

    def next_batch(self) -> TailBatch:
        batch = TailBatch()
        with suppress(OSError):
            if database := database_of(self._tail):
                self._read_rows(batch, database)
            else:
                self._read_file(batch)
        self._tail.memory = msgspec.json.encode(self._memory)
        return batch

    def _read_rows(self, batch: TailBatch, database: LogDatabase) -> None:
        tail = self._tail
        source = self._source(lambda wanted: iter(()))
        for row in database.every_row(tail.path, tail.offset):
            if not self._add(batch, self._translate_row(row.content, source), source):
                return
            tail.offset = row.position
            if len(batch.events) >= BATCH_EVENTS:
                batch.is_full = True
                return

    def _read_file(self, batch: TailBatch) -> None:
        reader = self._reader
        with open(self._tail.path, "rb") as file:
            status = os.fstat(file.fileno())
            self._written_at = status.st_mtime
            if isinstance(reader, DocumentReader) and reader.is_document(self._tail.path):
                self._read_document(batch, file, status.st_size, reader)
            else:
                self._read_on(batch, file, status.st_size)

    def _read_on(self, batch: TailBatch, file: BinaryIO, size: int) -> None:
        tail = self._tail
        separator = self._reader.separator
        if size < tail.offset:
            # A transcript that shrank has lost records that were read already; a log has begun again.
            tail.offset = size if tail.kind == "transcript" else 0
            if self._reader.rewinds:  # its last record was written after the cut
                tail.offset = max(size - len(separator) - 1, 0)
        if self._reader.rewinds:
            tail.offset = records.start_of_record_at(file, tail.offset, separator)
        file.seek(tail.offset)
        source = self._source(lambda wanted: records.before(file, tail.offset, separator, wanted))
        for record in records.finished(file, separator):
            found = self._translate(record.content, source) or self._loss(record)
            if not self._add(batch, found, source):
                return
            tail.offset += record.length
            if len(batch.events) >= BATCH_EVENTS:
                batch.is_full = True
                return

    def _read_document(self, batch: TailBatch, file: BinaryIO, size: int, reader: DocumentReader) -> None:
        """Its offset is the size that it had when all of it was read."""
        tail = self._tail
        source = self._source(lambda wanted: iter(()))
        if size > MAX_EVENT:
            if tail.offset <= MAX_EVENT:  # else that is known
                self._add(batch, [Unread(at=0, why="oversized", size=size)], source)
            tail.offset = size
            return
        try:
            contents = reader.records_in(file.read(size))
        except Malformed:
            written_at = os.fstat(file.fileno()).st_mtime  # a rewrite may have begun during the read
            if time.time() - written_at > _REWRITE_SECONDS:
                self._add(batch, [Unread(at=0, why="malformed", size=size)], source)
                tail.offset = size
            return
        tail.offset = size if self._add_changed(batch, contents, source) else 0

    def _add_changed(self, batch: TailBatch, contents: list[bytes], source: Source) -> bool:
        """Whether none had to be left for later."""
        known = set(self._memory.digests)
        for content in contents:
            digest = zlib.crc32(content)
            if digest in known:
                continue
            if not self._add(batch, self._translate(content, source), source):
                return False
            self._memory.digests.append(digest)
        return True

    def _source(self, look_back: Callable[[bytes], Iterator[bytes]]) -> Source:
        tail = self._tail
        return Source(
            self._context, tail.path, tail.session, self._cwd, tail.subagent, self._memory, look_back
        )

    def _add(self, batch: TailBatch, found: list[Event | Follow], source: Source) -> bool:
        """Adds what one record gave, unless that is dated too late."""
        events = [self._completed(each, source) for each in found if isinstance(each, Event)]
        if events and events[0].at > self._until:
            return False
        batch.events += events
        batch.follows += [each for each in found if isinstance(each, Follow)]
        return True

    def _loss(self, record: records.Record) -> list[Event | Follow]:
        """For one that gave nothing. It is no loss if it is whole, and only of a shape that we don't need."""
        if self._tail.kind != "transcript":  # what was read of a log is blanked
            return []
        if not record.content:
            return [Unread(at=0, why="oversized", size=record.length)]
        if record.content.isspace() or records.is_json(record.content):
            return []
        return [Unread(at=0, why="malformed", size=record.length)]

    def _translate_row(self, content: bytes, source: Source) -> list[Event | Follow]:
        self._written_at = time.time()
        return self._translate(content, source) or self._loss(records.Record(content, len(content)))

    def _translate(self, record: bytes, source: Source) -> list[Event | Follow]:
        try:
            return list(self._reader.translate(record, source))
        except Malformed:  # clients write records of many shapes; those that we need are validated
            return []
        except HudError:  # such as settings that can't be read: the record waits
            raise
        except Exception as error:
            return [fault(error, 0)]

    def _completed(self, event: Event, source: Source) -> Event:
        event.at = event.at or self._latest or min(self._written_at, self._until)
        self._latest = event.at
        if isinstance(event, HookRan) and event.injected:
            event.injected = source.site(self._tail.project).hook_text(event.command, event.injected)
        return event
