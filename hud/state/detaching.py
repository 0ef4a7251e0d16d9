"""Commands that go on in the background, where the client doesn't say which: those that have not ended."""

from hud import events
from hud.state import actors, calls, launches, pairing
from hud.state.changes import RowChanges
from hud.state.model import Call, Session


def leave_running(session: Session, changes: RowChanges, event: events.CommandsLeftRunning) -> None:
    begun = [call for call in reversed(pairing.latest_first(session, changes)) if _had_begun(call, event)]
    if begun and event.outcome in ("failed", "denied") and _had_not_ended(begun[-1], event.at):
        calls.close(session, begun[-1], event.outcome, calls.GUESSED, event.at)
    for call in begun:
        # A wait that ended well was not held up by a question, so that was answered.
        was_allowed = event.outcome == "ok" or not calls.is_waiting(call)
        if call.kind == "shell" and was_allowed and _had_not_ended(call, event.at):
            _detach(session, changes, call, event)


def _had_begun(call: Call, event: events.CommandsLeftRunning) -> bool:
    return call.hooked and call.subagent == event.subagent and (call.started_at or 0) <= event.at


def _had_not_ended(call: Call, at: float) -> bool:
    """The hook that ends a turn, and its calls with it, may have been heard before this record."""
    if call.task or call.spawned or call.finished_at is not None:
        return False
    return call.certainty <= calls.INFERRED and at <= (call.ended_at or at)


def _detach(session: Session, changes: RowChanges, call: Call, event: events.CommandsLeftRunning) -> None:
    call.delivered_at = event.at
    if event.outcome == "interrupted":
        actor = actors.find_or_new(session, changes, call.id)
        actor.cut_short = True
        actor.estimated = True
    launch = events.ToolDelivered(at=event.at, call=call.id, task=call.id)
    launches.note_result(session, changes, call, launch)
