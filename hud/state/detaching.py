"""Commands that go on in the background, where the client doesn't say which: those that have not ended."""

from hud import events
from hud.state import actors, calls, launches, pairing
from hud.state.changes import RowChanges
from hud.state.model import Call, Session


def leave_running(session: Session, changes: RowChanges, event: events.CommandsLeftRunning) -> None:
    begun = [call for call in reversed(pairing.latest_first(session, changes)) if _had_begun(call, event)]
    if begun and event.outcome in ("failed", "denied") and _had_not_ended(session, begun[-1], event):
        calls.close(session, begun[-1], event.outcome, calls.GUESSED, event.at)
    for call in begun:
        # A wait that ended well was not held up by a question, so that was answered.
        was_allowed = event.outcome == "ok" or not calls.is_waiting(call)
        if call.kind == "shell" and was_allowed and _had_not_ended(session, call, event):
            _detach(session, changes, call, event)


def _had_begun(call: Call, event: events.CommandsLeftRunning) -> bool:
    return call.hooked and call.subagent == event.subagent and (call.started_at or 0) <= event.at


def _had_not_ended(session: Session, call: Call, event: events.CommandsLeftRunning) -> bool:
    """The hook that ends a turn, and its calls with it, may have been heard before this record."""
    has_result = call.finished_at is not None or call.timing.recorded_at is not None
    if call.task or call.spawned or has_result or call.certainty > calls.INFERRED:
        return False
    if call.ended_at is None or event.at <= call.ended_at:
        return True
    is_of_this_turn = call.turn == session.turn_number and not session.ended
    return is_of_this_turn and call.status == event.outcome == "unknown"


def _detach(session: Session, changes: RowChanges, call: Call, event: events.CommandsLeftRunning) -> None:
    call.delivered_at = event.at
    if event.outcome == "interrupted":
        actor = actors.find_or_new(session, changes, call.id)
        actor.cut_short = True
        actor.estimated = True
    launch = events.ToolDelivered(at=event.at, call=call.id, task=call.id)
    launches.note_result(session, changes, call, launch)
