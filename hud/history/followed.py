"""The files that are read for each session, and how far, and the processes that are watched."""

import time
from collections.abc import Collection
from typing import Literal, NamedTuple

import msgspec

from hud.history.database import Database

Kind = Literal["transcript", "log"]

LINGER = 600  # seconds for which an ended session's transcript is still watched

_COLUMNS = "path, kind, subagent, offset, CAST(memory AS BLOB), rests_after, key, id, agent, project"
_WATCHED = f"""
    SELECT {_COLUMNS} FROM sessions JOIN tails INDEXED BY tails_watched ON session = key
    WHERE resting = 0 AND key IN (
        SELECT key FROM sessions WHERE status != 'ended'
        UNION SELECT key FROM sessions WHERE active_at > ?
        UNION SELECT value FROM json_each(?)
    )
"""
# A field at its default is not stored, and "running" is the default status.
_RUNNING_ACTORS = """
    SELECT actors.id, sessions.id, agent FROM sessions JOIN actors ON session = key
    WHERE status != 'ended' AND actors.id >= ?1 AND actors.id < ?1 || ':' AND number > 0
    AND CASE WHEN json_valid(data) THEN
        json_extract(data, '$.status') IS NULL AND json_extract(data, '$.started_at') < ?2
    END
"""


class Tail(msgspec.Struct):
    path: str
    kind: Kind
    subagent: str
    offset: int
    memory: bytes  # what its reader must carry from one record to a later one
    rests_after: float | None  # when it is expected to have stopped growing
    key: int  # its session's, as are the rest
    session: str
    agent: str
    project: str


class LogOwner(NamedTuple):
    agent: str
    pid: int | None
    ended: bool


class RunningActor(NamedTuple):
    id: str
    session: str
    agent: str


def running_actors(database: Database, prefix: str, began_before: float) -> list[RunningActor]:
    """Those of live sessions whose id is that prefix and a number."""
    return [RunningActor(*row) for row in database.rows(_RUNNING_ACTORS, [prefix, began_before])]


class LiveProcess(NamedTuple):
    session: str
    agent: str
    pid: int
    transcript: str  # the main agent's
    status_told_at: float


def live_processes(database: Database) -> list[LiveProcess]:
    query = (
        "SELECT id, agent, pid, min(path),"
        " coalesce(CASE WHEN json_valid(glance) THEN json_extract(glance, '$.status_told_at') END, 0)"
        " FROM sessions JOIN tails INDEXED BY tails_watched ON session = key"
        " WHERE status != 'ended' AND pid > 0 AND resting = 0 AND kind = 'transcript' AND subagent = ''"
        " GROUP BY key"
    )
    return [LiveProcess(*row) for row in database.rows(query)]


def watched(database: Database, also: Collection[int] = ()) -> list[Tail]:
    """Those of live and lately active sessions, and of the sessions with these keys."""
    return [Tail(*row) for row in database.rows(_WATCHED, [time.time() - LINGER, str(list(also))])]


def transcripts(database: Database, session: str) -> list[Tail]:
    """All of a session's, in the order in which they became known."""
    query = (
        f"SELECT {_COLUMNS} FROM sessions JOIN tails ON session = key WHERE id = ? AND kind = 'transcript'"
    )
    return [Tail(*row) for row in database.rows(f"{query} ORDER BY tails.rowid", [session])]


def main_paths(database: Database, key: int) -> list[str]:
    query = "SELECT path FROM tails WHERE session = ? AND kind = 'transcript' AND subagent = ''"
    return [path for (path,) in database.rows(query, [key])]


def watch(database: Database, key: int, path: str, subagent: str, rests_after: float | None) -> None:
    """Also wakes one that rests."""
    database.rows(
        "INSERT INTO tails (path, session, kind, subagent, offset, rests_after)"
        " VALUES (?1, ?2, 'transcript', ?3, 0, ?4) ON CONFLICT (session, path)"
        " DO UPDATE SET rests_after = ?4, resting = 0 WHERE resting OR rests_after IS NOT ?4",
        [path, key, subagent, rests_after],
    )


def add_if_new(
    database: Database, key: int, path: str, subagent: str, rests_after: float | None
) -> Tail | None:
    """Of one that is known, only the news that it will rest is taken."""
    query = f"SELECT {_COLUMNS} FROM sessions JOIN tails ON session = key WHERE key = ? AND path = ?"
    if database.rows(query, [key, path]):
        if rests_after:
            update = "UPDATE tails SET rests_after = ? WHERE session = ? AND path = ? AND rests_after IS NULL"
            database.rows(update, [rests_after, key, path])
        return None
    watch(database, key, path, subagent, rests_after)
    return Tail(*database.rows(query, [key, path])[0])


def hand_log_to(database: Database, key: int, path: str) -> None:
    database.rows(
        "UPDATE tails SET session = ?1 WHERE kind = 'log' AND path = ?2 AND session != ?1", [key, path]
    )
    database.rows(
        "INSERT OR IGNORE INTO tails (path, session, kind, subagent, offset) VALUES (?, ?, 'log', '', 0)",
        [path, key],
    )


def log_owners(database: Database, path: str) -> list[LogOwner]:
    query = (
        "SELECT agent, pid, status = 'ended' FROM tails JOIN sessions ON session = key"
        " WHERE kind = 'log' AND path = ?"
    )
    return [LogOwner(agent, pid, bool(ended)) for agent, pid, ended in database.rows(query, [path])]


def save_progress(database: Database, tail: Tail) -> None:
    database.rows(
        "UPDATE tails SET offset = ?, memory = ?, reads = reads + 1 WHERE session = ? AND path = ?",
        [tail.offset, tail.memory.decode(errors="replace"), tail.key, tail.path],
    )


def put_to_rest(database: Database, tail: Tail) -> None:
    """It is not looked at again until a hook names it."""
    database.rows("UPDATE tails SET resting = 1 WHERE session = ? AND path = ?", [tail.key, tail.path])


def put_all_to_rest(database: Database, key: int) -> None:
    database.rows("UPDATE tails SET resting = 1 WHERE session = ? AND resting = 0 AND kind != 'log'", [key])


def wake_all(database: Database, key: int, subagents_rest_after: float) -> None:
    database.rows("UPDATE tails SET resting = 0 WHERE session = ?", [key])
    update = "UPDATE tails SET rests_after = ? WHERE session = ? AND subagent != ''"
    database.rows(update, [subagents_rest_after, key])
