"""Live sessions that wait, work or have commands running, whose next news may come from no file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from hud.events import ConfiguredHook, SessionStarted
from hud.history import event_log, projection
from hud.history.database import Database
from hud.state import actors
from hud.state.changes import DamagedRow
from hud.state.model import Call, Session

_OPENING_EVENTS = 50  # a session's start is among them
_UNSETTLED = """
    SELECT key, agent FROM sessions WHERE status != 'ended' AND pid > 0 AND (
        status IN ('waiting', 'working')
        OR CASE WHEN json_valid(glance) THEN json_extract(glance, '$.background') END
    )
"""
_LATER = "SELECT key FROM sessions WHERE status != 'ended' AND pid = ? AND project = ? AND started_at > ?"


class Unsettled(NamedTuple):
    session: Session
    open_calls: list[Call]
    in_background: list[Call]  # the calls whose commands still run


def sessions(database: Database, is_wanted: Callable[[str], bool]) -> Iterator[Unsettled]:
    """Those of the clients that are wanted."""
    for key, agent in database.rows(_UNSETTLED):
        if is_wanted(agent):
            with suppress(DamagedRow):  # its next event has it made again
                yield _load(database, key)


def configured_hooks(database: Database) -> Iterator[ConfiguredHook]:
    """Those of all live sessions."""
    for (key,) in database.rows("SELECT key FROM sessions WHERE status != 'ended' AND pid > 0"):
        with suppress(DamagedRow):
            yield from projection.load(database, key).configured


def cleared_at(database: Database, session: Session, since: float) -> float | None:
    """When its process began afresh with another session, if it has since then."""
    for (key,) in database.rows(_LATER, [session.pid, session.project, since]):
        for event in islice(event_log.read(database, key), _OPENING_EVENTS):
            if isinstance(event, SessionStarted) and event.source == "clear":
                return event.at
    return None


def _load(database: Database, key: int) -> Unsettled:
    session = projection.load(database, key)
    rows = projection.SessionRows(database, key, session)
    open_calls = [rows.call(id) for id in session.open_calls]
    launchers = [rows.call(actor.call) for actor in actors.running_of_kind(session, "command")]
    return Unsettled(session, list(filter(None, open_calls)), list(filter(None, launchers)))
