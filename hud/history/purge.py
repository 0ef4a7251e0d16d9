"""Removing sessions by the user's wish. It reads no settings, and works on a full disk."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from hud.base import paths
from hud.history import relocation, retention, tombstones
from hud.history.database import Database
from hud.history.ledger import Ledger
from hud.history.ledger import schema as ledger_schema
from hud.history.relocation import NoRoom
from hud.history.schema import OF_SESSION
from hud.history.store import History
from hud.history.tombstones import Tombstone

Result = TypeVar("Result")
Store = TypeVar("Store", History, Ledger)

_SESSIONS = """
    SELECT id, project, status, (SELECT count(*) FROM calls WHERE session = key AND number > 0)
    FROM sessions ORDER BY active_at DESC
"""


class Recorded(NamedTuple):
    """A session that is in history, the spool or the usage ledger."""

    id: str
    project: str
    heard_at: float
    files: frozenset[str] = frozenset()  # its transcripts and logs
    calls: int = 0
    is_live: bool = False


def stored_sessions() -> list[Recorded]:
    """Call with the ingest lock held, as for all here."""
    return _with_room(paths.state("history.db"), History, _list, changes=False)


def past_sessions() -> list[Recorded]:
    """Those in the usage ledger."""
    if not os.path.exists(ledger_schema.path()):
        return []
    return _with_room(ledger_schema.path(), Ledger, _list_past, changes=False)


def remove_usage(sessions: Sequence[Recorded], is_everything: bool) -> None:
    """Call with the ledger's lock held too, after `remove`: its tombstones keep the rows from returning."""
    path = ledger_schema.path()
    relocation.remove_abandoned(path)
    if not os.path.exists(path):
        return
    if is_everything:
        relocation.discard(path)
        return

    def work(ledger: Ledger) -> None:
        ledger.remove([session.id for session in sessions])
        retention.scrub(ledger.database)

    _with_room(path, Ledger, work, changes=True)


def remove(sessions: Sequence[Recorded], scope: str | None) -> None:
    """`scope` is the subject of one more tombstone, which covers the sessions that hud doesn't know of."""
    path = paths.state("history.db")
    relocation.remove_abandoned(path)

    def work(history: History) -> None:
        _bury(history.database, sessions, scope)
        retention.scrub(history.database)

    try:
        _with_room(path, History, work, changes=True)
    except NoRoom:
        if scope != tombstones.EVERYTHING:
            raise
        relocation.discard(path)
        _with_room(path, History, work, changes=True)


def _with_room(
    path: str, open_at: Callable[[str], Store], work: Callable[[Store], Result], changes: bool
) -> Result:
    try:
        with open_at(path) as store:
            return work(store)
    except NoRoom:
        pass
    with relocation.copy_of(path) as copy:
        with open_at(copy) as store:
            store.database.rows("PRAGMA temp_store = MEMORY")
            result = work(store)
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


def _list_past(ledger: Ledger) -> list[Recorded]:
    sessions = []
    for past in ledger.sessions():
        files = frozenset(filter(None, [past.transcript]))
        sessions.append(Recorded(past.id, past.project, past.active_at, files))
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
