"""Removing sessions by the user's wish. It reads no settings, and works on a full disk."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from hud.base import paths
from hud.history import relocation, retention, tombstones
from hud.history.database import Database
from hud.history.relocation import NoRoom
from hud.history.schema import OF_SESSION
from hud.history.store import History
from hud.history.tombstones import Tombstone

Result = TypeVar("Result")

_SESSIONS = """
    SELECT id, project, status, (SELECT count(*) FROM calls WHERE session = key AND number > 0)
    FROM sessions ORDER BY active_at DESC
"""


class Recorded(NamedTuple):
    """A session that is stored, or still waits in the spool, or both."""

    id: str
    project: str
    heard_at: float
    files: frozenset[str] = frozenset()  # its transcripts and logs
    calls: int = 0
    is_live: bool = False


def stored_sessions() -> list[Recorded]:
    """Call with the ingest lock held, as for all here."""
    return _with_room(_list, changes=False)


def remove(sessions: Sequence[Recorded], scope: str | None) -> None:
    """`scope` is the subject of one more tombstone, which covers the sessions that hud doesn't know of."""
    path = paths.state("history.db")
    relocation.remove_abandoned(path)

    def work(history: History) -> None:
        _bury(history.database, sessions, scope)
        retention.scrub(history.database)

    try:
        _with_room(work, changes=True)
    except NoRoom:
        if scope != tombstones.EVERYTHING:
            raise
        relocation.discard(path)
        _with_room(work, changes=True)


def _with_room(work: Callable[[History], Result], changes: bool) -> Result:
    path = paths.state("history.db")
    try:
        with History() as history:
            return work(history)
    except NoRoom:
        pass
    with relocation.copy_of(path) as copy:
        with History(copy) as history:
            history.database.rows("PRAGMA temp_store = MEMORY")
            result = work(history)
        if changes:
            relocation.keep(copy, path)
    return result


def _list(history: History) -> list[Recorded]:
    """From plain columns, so that no damaged row stands in the way."""
    database = history.database
    sessions = []
    for id, project, status, calls in database.rows(_SESSIONS):
        tails = database.rows(f"SELECT path FROM tails WHERE {OF_SESSION}", [id])
        files = frozenset(path for (path,) in tails)
        heard_at = retention.last_heard(database, id)
        sessions.append(Recorded(id, project, heard_at, files, calls, is_live=status != "ended"))
    return sessions


def _bury(database: Database, sessions: Iterable[Recorded], scope: str | None) -> None:
    now = time.time()
    with database.transaction():
        if scope == tombstones.EVERYTHING:
            database.rows("DELETE FROM tombstones")  # the new one covers them all
        if scope:
            tombstones.put(database, scope, Tombstone(now, now))
    for session in sessions:
        with database.transaction():
            tombstones.put(database, tombstones.of_session(session.id), Tombstone(now, now))
            for path in session.files:
                at_its_end = Tombstone(now, session.heard_at, _end(path))
                tombstones.put(database, tombstones.of_file(path), at_its_end)
            retention.delete_rows(database, session.id)


def _end(path: str) -> int:
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0
