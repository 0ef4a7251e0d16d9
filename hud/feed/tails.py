"""Files that a client appends to: its transcripts, and its own log under `hud run`."""

import mmap
import os
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

import msgspec

from hud.agents import part
from hud.agents.decoding import Context, Follow, Malformed, Source, fault
from hud.base import paths
from hud.events import Event
from hud.feed.spool import MAX_EVENT
from hud.history.database import Database

BATCH_EVENTS = 5000
LINGER = 600  # seconds for which an ended session's transcript is still watched
_CHUNK = 2**18


class Tail(msgspec.Struct):
    path: str
    kind: str  # "transcript" or "log": the module of the client's folder that reads it
    subagent: str
    offset: int
    session: str
    agent: str
    cwd: str
    pid: int | None


class Reading(msgspec.Struct):
    events: list[Event]
    follows: list[Follow]
    offset: int
    more: bool = False  # it stopped at the size of a batch


def log_path(run: str) -> str:
    return paths.state("logs", f"{run}.log")


def followed(database: Database, also: Sequence[int] = ()) -> list[Tail]:
    """Those of live and lately active sessions, and of the sessions with these keys."""
    query = (
        "SELECT path, kind, subagent, offset, id, agent, project, pid FROM sessions JOIN tails"
        " ON session = key WHERE key IN (SELECT key FROM sessions WHERE status != 'ended'"
        " UNION SELECT key FROM sessions WHERE active_at > ? UNION SELECT value FROM json_each(?))"
    )
    return [Tail(*row) for row in database.rows(query, [time.time() - LINGER, str(list(also))])]


def has_grown(tail: Tail) -> bool:
    try:
        status = os.stat(tail.path)
    except (OSError, ValueError):
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size != tail.offset


def read(tail: Tail, context: Context, until: float) -> Reading:
    """The events of the whole records past the offset, up to the first that is dated after `until`."""
    module = part(tail.agent, tail.kind)
    source = Source(context, tail.path, tail.session, tail.cwd, tail.subagent)
    reading, latest = Reading([], [], tail.offset), None
    with suppress(OSError), open(tail.path, "rb") as file:
        if (size := os.fstat(file.fileno()).st_size) < tail.offset:
            # A transcript that shrank has lost records that were read already; a log has begun again.
            reading.offset = size if tail.kind == "transcript" else 0
        file.seek(reading.offset)
        for record, length in _records(file, module.SEPARATOR):
            try:
                found = list(module.translate(record, source))
            except Malformed:  # clients write records of many shapes; those that we need are validated
                found = []
            except Exception as error:
                found = [fault(error, 0)]
            events = [event for event in found if isinstance(event, Event)]
            for event in events:
                latest = event.at = event.at or latest or min(time.time(), until)
            if events and events[0].at > until:
                break
            reading.events += events
            reading.follows += [follow for follow in found if isinstance(follow, Follow)]
            reading.offset += length
            if len(reading.events) >= BATCH_EVENTS:
                reading.more = True
                break
    return reading


def blank(path: str, start: int, end: int) -> None:
    """Erase what was read of a log. The client still appends to it, so it can't be cut short."""
    with suppress(OSError, ValueError), open(path, "r+b") as file:
        file.seek(start)
        for offset in range(start, end, _CHUNK):
            file.write(bytes(min(_CHUNK, end - offset)))
        file.flush()
        if (pages := end - end % mmap.PAGESIZE) and hasattr(mmap, "MADV_REMOVE"):  # gives the space back
            with mmap.mmap(file.fileno(), pages) as view:
                view.madvise(mmap.MADV_REMOVE)


def _records(file: BinaryIO, separator: bytes) -> Iterator[tuple[bytes, int]]:
    """Each finished record with its length. One past the size limit comes empty."""
    buffer, skipped = bytearray(), 0
    while chunk := file.read(_CHUNK):
        searched, start = max(len(buffer) - len(separator), 0), 0
        buffer += chunk
        while (end := buffer.find(separator, max(start, searched))) >= 0:
            end += len(separator)
            yield b"" if skipped else bytes(buffer[start:end]), skipped + end - start
            start, skipped = end, 0
        if len(buffer) - start > MAX_EVENT:
            skipped += len(buffer) - start - len(separator)
            start = len(buffer) - len(separator)
        del buffer[:start]
