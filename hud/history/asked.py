"""The calls for which a client asked its user's permission."""

from collections.abc import Iterator
from typing import NamedTuple

from hud.base.text import storable
from hud.history.store import History
from hud.state.model import Call

_SESSIONS = """
    SELECT key, id, agent, project FROM sessions
    WHERE active_at >= ?1 AND (?2 IS NULL OR project = ?2) ORDER BY key
"""
# A damaged row is let through, as reading it has its session rebuilt.
_CALLS = """
    SELECT id, CASE WHEN json_valid(data) THEN json_extract(data, '$.asked_at') ELSE ?2 END AS asked_at
    FROM calls WHERE session = ?1 AND number > 0 AND asked_at >= ?2 ORDER BY asked_at
"""


class Asked(NamedTuple):
    session: str
    agent: str
    project: str
    call: Call


def since(history: History, start: float, project: str | None = None) -> Iterator[Asked]:
    """A session at a time, and in the order of asking. Only one call is held at once."""
    database = history.database
    for key, session, agent, folder in database.rows(_SESSIONS, [start, project and storable(project)]):
        for id, _ in database.rows(_CALLS, [key, start]):
            call = history.call(session, id)
            if call and call.asked_at and call.asked_at >= start and call.asked_for == "permission":
                yield Asked(session, agent, folder, call)
