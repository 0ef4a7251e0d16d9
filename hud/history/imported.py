"""Sessions that are read from a client's logs, with no hook to say whether they go on.

Such a session counts as ended. Its `origin` says how far the reading got, until a hook takes it over.
"""

import time
from typing import NamedTuple

import msgspec

from hud.events import Event, SessionEnded
from hud.history import followed, journal, retention
from hud.history.database import Database
from hud.history.journal import Journal
from hud.history.schema import IS_IMPORTED, PARTLY_READ
from hud.state.model import Session

# No hook's origin has a space.
_UNSORTED = f"{PARTLY_READ}, out of order"
_READ = "import done"

_AT_REST = "log ends"
_AT_WORK = "log ends in mid-work"
_LONGEST_END = 200  # bytes of a row of events that holds only that
_ENDS = msgspec.json.Decoder(tuple[SessionEnded])


class Stored(NamedTuple):
    key: int
    revision: int
    agent: str
    project: str
    started_at: float
    active_at: float
    origin: str
    has_ended: bool
    is_imported: bool  # no hook has ever told of it

    @property
    def is_partly_read(self) -> bool:
        return self.origin.startswith(PARTLY_READ)


def stored(database: Database, id: str) -> Stored | None:
    query = (
        "SELECT key, revision, agent, project, ifnull(started_at, active_at), active_at, origin,"
        f" status = 'ended', {IS_IMPORTED} FROM sessions WHERE id = ?"
    )
    return next(map(Stored._make, database.rows(query, [id])), None)


def recorded_ids(database: Database) -> list[str]:
    return [id for (id,) in database.rows(f"SELECT id FROM sessions WHERE NOT {IS_IMPORTED}")]


def every_id(database: Database) -> list[str]:
    return [id for (id,) in database.rows("SELECT id FROM sessions")]


def go_on(database: Database, session: Stored) -> None:
    """What was running where the log ended was given up for lost, and the log has gone on after all."""
    _take_back_end(database, session, reasons=[_AT_WORK])


def pause(database: Database, opened: Journal, before: Stored | None) -> None:
    """Call at the end of each transaction but the last: the reader may be killed before the next."""
    origin = PARTLY_READ
    if opened.is_out_of_order or _is_unsorted(before):
        origin = _UNSORTED
    _mark(database, opened, origin)


def finish(database: Database, opened: Journal, before: Stored | None) -> None:
    if _is_unsorted(before):
        opened.is_out_of_order = True
    opened.restore_order()
    if end := _end_of(opened.session):
        opened.append([end])
    _mark(database, opened, _READ)


def note_activity(database: Database, key: int, at: float) -> None:
    database.rows("UPDATE sessions SET active_at = max(active_at, ?) WHERE key = ?", [at, key])


def hand_to_hooks(database: Database, id: str, transcript: str) -> None:
    """If a hook tells of a session that was read from its log, the live feed goes on from there.

    It begins anew if the hook names another main transcript, which repeats the one that was read.
    """
    session = stored(database, id)
    if session is None or not (session.origin == _READ or session.is_partly_read):
        return
    known = followed.main_paths(database, session.key)
    if session.is_imported and not (known and transcript in ("", *known)):
        retention.delete_rows(database, id)
        return
    _take_back_end(database, session, reasons=[_AT_REST, _AT_WORK])
    database.rows("UPDATE sessions SET origin = '' WHERE key = ?", [session.key])
    followed.wake_all(database, session.key, subagents_rest_after=time.time())


def _mark(database: Database, opened: Journal, origin: str) -> None:
    database.rows("UPDATE sessions SET origin = ?, status = 'ended' WHERE key = ?", [origin, opened.key])
    note_activity(database, opened.key, opened.session.active_at)
    followed.put_all_to_rest(database, opened.key)


def _is_unsorted(session: Stored | None) -> bool:
    return session is not None and session.origin == _UNSORTED


def _end_of(session: Session) -> Event | None:
    at = max(session.started_at, session.active_at, session.sources.recorded_until)
    is_in_a_turn = session.turn is not None and session.turn.is_open
    if is_in_a_turn or session.open_calls or session.running:
        return SessionEnded(at=at, reason=_AT_WORK)
    if session.ended:
        return None
    return SessionEnded(at=at, reason=_AT_REST)


def _take_back_end(database: Database, session: Stored, reasons: list[str]) -> None:
    """A very long session would hold up the screen while it is made again, so there the end stays."""
    if session.origin != _READ:
        return
    last_row = (
        "SELECT number, substr(CAST(batch AS BLOB), 1, ?) FROM events WHERE session = ?"
        " ORDER BY number DESC LIMIT 1"
    )
    for number, data in database.rows(last_row, [_LONGEST_END, session.key]):
        if _reason_in(data) in reasons and _count_events(database, session.key) <= journal.MOST_SORTED:
            database.rows("DELETE FROM events WHERE number = ?", [number])
            journal.rebuild(database, session.key)


def _reason_in(row: bytes) -> str | None:
    try:
        (end,) = _ENDS.decode(row)
    except (msgspec.DecodeError, UnicodeError):
        return None
    return end.reason


def _count_events(database: Database, key: int) -> int:
    query = "SELECT CASE WHEN json_valid(state) THEN json_extract(state, '$.events') END FROM sessions"
    return int(database.value(f"{query} WHERE key = ?", [key]) or 0)
