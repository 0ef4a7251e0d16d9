"""OpenCode's own database, read so that OpenCode never notices. A log's path is DATABASE#SESSION.

OpenCode rewrites a message and its parts until the response and its calls are over. So a log has only the
messages that are finished, and a position is the time at which one was created, in milliseconds.
"""

import math
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from hud.agents.log_database import LogDatabase, Row

_BATCH_ROWS = 50
_BATCH_BYTES = 2**20
_WAIT_SECONDS = 0.2  # for a lock: OpenCode holds one only while it opens or closes the database
_SETTLED_NS = 10**9  # a change is written a moment before it shows
_LISTING_SECONDS = 0.5  # for which the ends in a listing stand, where that was taken in such a moment
_DEEPEST = 50  # subagents of subagents
_ATTEMPTS = 3

Result = TypeVar("Result")

# What follows the latest response is not finished, nor is that response until it says so. An earlier one that
# never says so was left by a process that was killed.
_ENDS = """
    SELECT id, ifnull((
        SELECT max(time_created) FROM message WHERE session_id = session.id AND time_created <= (
            SELECT time_created - (json_extract(data, '$.time.completed') IS NULL) FROM message
            WHERE session_id = session.id AND json_valid(data) AND json_extract(data, '$.role') = 'assistant'
            ORDER BY time_created DESC LIMIT 1
        )
    ), 0) FROM session
"""
_LINEAGE = f"""
    WITH RECURSIVE above (id, parent, depth) AS (
        SELECT id, parent_id, 0 FROM session WHERE id = ?1
        UNION ALL
        SELECT session.id, parent_id, depth + 1 FROM session JOIN above ON session.id = parent
        WHERE depth < {_DEEPEST}
    )
    SELECT id, (SELECT id FROM above ORDER BY depth DESC LIMIT 1), directory, title, time_created
    FROM session WHERE id = ?1
"""
_TIMES = f"""
    SELECT DISTINCT time_created FROM message WHERE session_id = ? AND time_created > ? AND time_created <= ?
    ORDER BY time_created LIMIT {_BATCH_ROWS}
"""
_MESSAGES = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? AND time_created = ? ORDER BY id"
_PARTS = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
_SIZE = """
    SELECT total(length(part.data)) FROM message JOIN part ON message_id = message.id
    WHERE message.session_id = ? AND message.time_created > ?
"""


class _FileState(NamedTuple):
    size: int
    written_ns: int


class _State(NamedTuple):
    """Of a database's files. None for one that isn't there."""

    main: _FileState | None
    journal: _FileState | None
    has_index: bool

    @property
    def is_in_use(self) -> bool:
        """Or was left so."""
        return self.journal is not None and self.has_index

    @property
    def is_settled(self) -> bool:
        now = time.time_ns()
        return all(abs(now - file.written_ns) > _SETTLED_NS for file in (self.main, self.journal) if file)


class _KnownEnds(NamedTuple):
    state: _State
    good_until: float
    by_session: dict[str, int | None]


def log_path(database: str, session: str) -> str:
    return f"{database}#{session}"


def sibling(path: str, session: str) -> str:
    """The log of another session in the same database."""
    return log_path(path.rpartition("#")[0], session)


class OpenCodeDatabase(LogDatabase):
    def __init__(self) -> None:
        self._known: dict[str, _KnownEnds] = {}  # by database: the feed asks several times a second

    def sessions(self, database: str) -> list[str]:
        """Whoever lists them asks next for the end of each, which then costs nothing."""
        state = _state(database)
        good_until = math.inf if state.is_settled else time.monotonic() + _LISTING_SECONDS
        ends: dict[str, int | None] = _read(database, lambda connection: dict(connection.execute(_ENDS)))
        self._known[database] = _KnownEnds(state, good_until, ends)
        return list(ends)

    def end(self, path: str) -> int | None:
        database, session = _split(path)
        known = self._known_ends(database)
        if session not in known:
            known[session] = _read(database, lambda connection: _end(connection, session))
        return known[session]

    def rows(self, path: str, after: int) -> list[Row]:
        database, session = _split(path)
        return _read(database, lambda connection: _batch(connection, session, after))

    def size(self, path: str, after: int) -> int:
        database, session = _split(path)
        [(size,)] = _read(database, lambda connection: connection.execute(_SIZE, [session, after]).fetchall())
        return int(size)

    def _known_ends(self, database: str) -> dict[str, int | None]:
        state = _state(database)
        known = self._known.get(database)
        if known and known.state == state and time.monotonic() < known.good_until:
            return known.by_session
        if not state.is_settled:
            return {}
        known = self._known[database] = _KnownEnds(state, math.inf, {})
        return known.by_session


def _split(path: str) -> tuple[str, str]:
    database, mark, session = path.rpartition("#")
    if not mark or "\0" in path:
        raise FileNotFoundError(f"{path} names no session")
    return database, session


def _read(database: str, query: Callable[[sqlite3.Connection], Result]) -> Result:
    """OpenCode may open or close the database meanwhile, which changes how it must be read."""
    problem = "it keeps changing"
    for _ in range(_ATTEMPTS):
        state = _state(database)
        if state.main is None:
            raise FileNotFoundError(f"{database} is missing")
        try:
            with closing(_connect(database, state)) as connection:
                connection.execute("BEGIN")
                result = query(connection)
        except (sqlite3.Error, UnicodeError) as error:
            problem = str(error)
            continue
        if state.is_in_use or state.main == _state(database).main:  # else no lock kept it whole
            return result
    raise OSError(f"{database} can't be read: {problem}")


def _connect(database: str, state: _State) -> sqlite3.Connection:
    """A reader of a write-ahead journal holds up no writer. Where there is none, SQLite would make one."""
    option = "readonly_shm=1" if state.is_in_use else "immutable=1"
    address = f"file://{quote(os.fsencode(os.path.abspath(database)))}?mode=ro&{option}"
    connection = sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


def _state(database: str) -> _State:
    real = os.path.realpath(database)  # SQLite keeps its other files beside that
    return _State(_file_state(real), _file_state(f"{real}-wal"), os.path.exists(f"{real}-shm"))


def _file_state(path: str) -> _FileState | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return _FileState(status.st_size, status.st_mtime_ns)


def _end(connection: sqlite3.Connection, session: str) -> int | None:
    ends: dict[str, int] = dict(connection.execute(f"{_ENDS} WHERE id = ?", [session]))
    return ends.get(session)


def _batch(connection: sqlite3.Connection, session: str, after: int) -> list[Row]:
    """The messages of one millisecond share a row, as they share a position."""
    end = _end(connection, session)
    if end is None:
        return []
    fields = ("id", "root", "directory", "title", "created")
    about = dict(zip(fields, connection.execute(_LINEAGE, [session]).fetchone(), strict=True))
    rows = []
    size = 0
    for (created,) in connection.execute(_TIMES, [session, after, end]).fetchall():
        messages = list(_messages(connection, session, created))
        rows.append(Row(msgspec.json.encode({"session": about, "messages": messages}), created))
        size += len(rows[-1].content)
        if size > _BATCH_BYTES:
            break
    return rows


def _messages(connection: sqlite3.Connection, session: str, created: int) -> Iterator[dict[str, Any]]:
    for id, data in connection.execute(_MESSAGES, [session, created]).fetchall():
        parts = [
            {"id": part, "data": msgspec.Raw(content)} for part, content in connection.execute(_PARTS, [id])
        ]
        yield {"id": id, "data": msgspec.Raw(data), "parts": parts}
