"""Which events came too late to count as they should.

A transcript is written a little after the hooks have told the same, and the reducer gives the same result in
either order. Where it could not, it says so, and history makes the session again in the order of time.
"""

from hud import events
from hud.state.changes import RowChanges
from hud.state.model import Session

_MAY_BE_RECORDED = (
    events.ToolEvent,
    events.PromptSubmitted,
    events.TurnEnded,
    events.PermissionAsked,
    events.SubagentStarted,
    events.SubagentStopped,
)
_HOOKS_ALONE = (events.SessionStarted, events.SessionEnded)


def check(session: Session, changes: RowChanges, event: events.Event) -> None:
    """Call before the event is applied."""
    sources = session.sources
    if isinstance(event, _MAY_BE_RECORDED) and event.from_transcript:
        if _is_record_late(session, event):
            changes.out_of_order = True
        sources.recorded_until = max(event.at, sources.recorded_until)
    elif isinstance(event, (_MAY_BE_RECORDED, _HOOKS_ALONE)):
        if event.at < sources.recorded_until:
            changes.out_of_order = True
        sources.heard_until = max(event.at, sources.heard_until)


def check_addition(session: Session, changes: RowChanges, at: float) -> None:
    """For a turn or a call that only the transcript tells of: it takes the next number."""
    if at < session.sources.heard_until or at < session.sources.recorded_until:
        changes.out_of_order = True


def _is_record_late(session: Session, event: events.Event) -> bool:
    turn = session.turn
    if isinstance(event, events.TurnEnded) and not event.tentative:
        return event.at < session.sources.heard_until
    if isinstance(event, events.PromptSubmitted) or turn is None:
        return False  # only adding a turn can be late
    if turn.hooked:
        return event.at < turn.started_at
    return session.ended and event.at < session.sources.heard_until
