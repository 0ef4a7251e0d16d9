"""Tells a session when an agent that it started has ended."""

from collections.abc import Iterable
from typing import NamedTuple

from hud import events
from hud.state.model import Session

_STATUS: dict[str, events.CallStatus] = {
    "done": "ok",
    "error": "failed",
    "interrupted": "interrupted",
    "refused": "denied",
}


class End(NamedTuple):
    parent: str
    event: events.WorkEnded


def parent_of(session: Session, hooked: Iterable[events.Event]) -> str:
    """Once those events have been applied."""
    parent = session.parent or ""
    for event in hooked:
        if isinstance(event, events.FactsLearned) and event.parent is not None:
            parent = event.parent
    return parent


def ends(session: Session, hooked: list[events.Event]) -> list[End]:
    """What the events mean for the session's parent. Call before they are applied."""
    parent = session.parent or ""
    if not parent and not any(isinstance(event, events.FactsLearned) and event.parent for event in hooked):
        return []
    outcome = session.turn.outcome if session.turn else ""
    has_ended = session.ended and not any(isinstance(event, events.SessionStarted) for event in hooked)
    found = []
    for event in sorted(hooked, key=lambda event: event.at):
        if isinstance(event, events.PromptSubmitted):
            outcome = ""
        elif isinstance(event, events.TurnEnded):
            outcome = event.outcome
        elif isinstance(event, events.SessionEnded):
            found.append(_end(session, parent, outcome, event.at))
        elif isinstance(event, events.FactsLearned) and event.parent is not None:
            parent = event.parent
            if has_ended:  # it was over before its parent was known
                found.append(_end(session, parent, outcome, max(event.at, session.status_since)))
    return [end for end in found if end.parent]


def _end(session: Session, parent: str, outcome: str, at: float) -> End:
    return End(parent, events.WorkEnded(at=at, id=session.id, status=_STATUS.get(outcome, "unknown")))
