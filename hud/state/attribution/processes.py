"""What was learned of one process of the client doesn't hold for the next, which may be started otherwise."""

from hud import events
from hud.state.model import Session

_NEW_PROCESS = ("resume", "fork")  # or the same one, whose log then tells of it again at once


def follow(session: Session, event: events.Event) -> None:
    attribution = session.attribution
    if isinstance(event, events.SessionStarted) and event.source in _NEW_PROCESS:
        _forget(session, event.at)
    elif isinstance(event, events.FactsLearned) and event.pid:
        if attribution.pid not in (None, event.pid):
            _forget(session, event.at)
        attribution.pid = event.pid


def _forget(session: Session, at: float) -> None:
    attribution = session.attribution
    if session.turns > attribution.earlier_turns and not attribution.exact_timing:
        attribution.had_no_log = True
    attribution.earlier_turns = session.turns
    attribution.process_since = at
    attribution.exact_timing = False
    attribution.watched = False
    attribution.skills = []
    attribution.tells_going_on = False
    attribution.awaited = None
