"""Files that a client appends to: its transcripts, and its own log under `hud run`."""

import mmap
import os
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec

from hud import agents
from hud.agents.decoding import Context, Follow, Malformed, ReaderMemory, RecordReader, Source, fault
from hud.base import paths
from hud.base.errors import HudError
from hud.events import Event, HookRan
from hud.feed import records
from hud.history import followed, tombstones
from hud.history.database import Database
from hud.history.followed import Kind, Tail

BATCH_EVENTS = 1000
_BLANKED_AT_ONCE = 2**18


class TailBatch(msgspec.Struct):
    events: list[Event] = []
    follows: list[Follow] = []
    is_full: bool = False  # so the file may hold more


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


def has_grown(tail: Tail) -> bool:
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
    # The client's files still hold what was purged, and may repeat it.
    removed = tombstones.for_file(database, tail.path, tail.session, tail.project)
    stored_offset = tail.offset
    tail.offset = tail.offset or removed.offset
    reading = _Reading(tail, reader, cwd, context, until)
    while True:
        batch = reading.next_batch()
        if tail.offset != stored_offset:
            followed.save_progress(database, tail)
            stored_offset = tail.offset
        batch.events = [event for event in batch.events if event.at > removed.until]
        yield batch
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


class _Reading:
    """The file is open only during a batch: thousands may be read side by side."""

    def __init__(self, tail: Tail, reader: RecordReader, cwd: str, context: Context, until: float) -> None:
        self._tail = tail
        self._reader = reader
        self._cwd = cwd
        self._context = context
        self._until = until
        self._latest = 0.0
        self._written_at = 0.0
        self._memory = ReaderMemory()
        with suppress(msgspec.DecodeError, UnicodeError):
            self._memory = msgspec.json.decode(tail.memory, type=ReaderMemory)

    def next_batch(self) -> TailBatch:
        batch = TailBatch()
        with suppress(OSError), open(self._tail.path, "rb") as file:
            self._seek(file)
            self._fill(batch, file)
        self._tail.memory = msgspec.json.encode(self._memory)
        return batch

    def _seek(self, file: BinaryIO) -> None:
        tail = self._tail
        status = os.fstat(file.fileno())
        self._written_at = status.st_mtime
        size = status.st_size
        if size < tail.offset:
            # A transcript that shrank has lost records that were read already; a log has begun again.
            tail.offset = size if tail.kind == "transcript" else 0
        file.seek(tail.offset)

    def _fill(self, batch: TailBatch, file: BinaryIO) -> None:
        tail = self._tail
        separator = self._reader.separator

        def look_back(wanted: bytes) -> Iterator[bytes]:
            return records.before(file, tail.offset, separator, wanted)

        source = Source(
            self._context, tail.path, tail.session, self._cwd, tail.subagent, self._memory, look_back
        )
        for record in records.finished(file, separator):
            found = self._translate(record.content, source)
            events = [self._completed(each, source) for each in found if isinstance(each, Event)]
            if events and events[0].at > self._until:
                return
            batch.events += events
            batch.follows += [each for each in found if isinstance(each, Follow)]
            tail.offset += record.length
            if len(batch.events) >= BATCH_EVENTS:
                batch.is_full = True
                return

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
