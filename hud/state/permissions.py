"""Whether a call may run: the client's questions, the answers, and refusals by hooks."""

from hud import agents, events
from hud.state import calls, pairing
from hud.state.attribution import gap_estimates
from hud.state.changes import RowChanges
from hud.state.model import Call, Session


def ask(session: Session, changes: RowChanges, event: events.PermissionAsked) -> None:
    running = calls.open_calls(session, changes)
    is_reminder = not event.name and any(calls.is_waiting(call) for call in running)
    if is_reminder:
        return
    if call := _asked_about(running, event):
        _note_asked(session, call, event)
    elif session.turn is None or session.turn.is_open:
        session.question = None if _is_refused_already(session, changes, event) else event


def ask_again(session: Session, changes: RowChanges, question: events.PermissionAsked) -> None:
    """No one waits for the hook that tells of a call's start, so the question about it may come first."""
    for call in calls.open_calls(session, changes):
        if call.asked_at is None and call.name == question.name and call.summary == question.summary:
            _note_asked(session, call, question)
            return


def approve(session: Session, changes: RowChanges, event: events.ToolApproved) -> None:
    changes.call_or_new(event.call).approved_at = event.at


def note_guard(session: Session, changes: RowChanges, event: events.GuardDecided) -> None:
    call = changes.call_or_new(event.call) if event.call else _only_unjudged(session, changes)
    if call is None:
        return
    call.guard = event
    if event.decision == "deny":
        calls.close(session, call, "denied", calls.RECORDED, event.at)


def note_unsigned_refusal(session: Session, changes: RowChanges, run: events.HookRan) -> None:
    """A refusal that names neither hook nor call is the only news of the one call that is open."""
    if run.command or run.call or len(session.open_calls) != 1:
        return
    if run.event == agents.client(session.agent).events.before_tool:
        call = changes.call(session.open_calls[0])
        call.timing.recorded_at = run.at
        calls.close(session, call, "denied", calls.RECORDED, run.at)
        gap_estimates.update(session, changes, call)


def _note_asked(session: Session, call: Call, question: events.PermissionAsked) -> None:
    call.asked_at = question.at
    if question.name and agents.client(session.agent).traits.asks_at_once:
        call.timing.cleared_at = question.at


def _asked_about(running: list[Call], event: events.PermissionAsked) -> Call | None:
    """Permission events carry no call id, so go by name and summary, then by the latest call."""
    unasked = [call for call in running if call.asked_at is None and event.name in ("", call.name)]
    for call in unasked:
        if call.summary == event.summary:
            return call
    return unasked[-1] if unasked else None


def _is_refused_already(session: Session, changes: RowChanges, event: events.PermissionAsked) -> bool:
    if not session.recent_calls:
        return False
    latest = pairing.latest_first(session, changes)[0]
    return latest.status == "denied" and latest.summary == event.summary


def _only_unjudged(session: Session, changes: RowChanges) -> Call | None:
    running = calls.open_calls(session, changes)
    unjudged = [call for call in running if call.guard is None and call.kind != "agent"]
    return unjudged[0] if len(unjudged) == 1 else None
