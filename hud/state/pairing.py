"""Which call an event is about, for a client whose hooks give no ids: name and summary must tell."""

from hud import events
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

MAX_UNPAIRED = 200
_RECORDING_DELAY = 1  # seconds from the end of a call until its record, if the same agent made it


def latest_first(session: Session, changes: RowChanges) -> list[Call]:
    """The calls that are open or recent."""
    ids = {*session.open_calls, *session.recent_calls}
    return sorted(map(changes.call, ids), key=lambda call: call.number, reverse=True)


def await_hooks(session: Session, call: Call) -> None:
    call.key = call.id
    session.sources.unheard_calls.append(call.id)
    del session.sources.unheard_calls[:-MAX_UNPAIRED]


def for_start(session: Session, changes: RowChanges, event: events.ToolStarted) -> Call:
    unheard = session.sources.unheard_calls
    for call in map(changes.call, unheard):
        if _looks_like(call, event) and _may_be_heard_yet(session, call):
            unheard.remove(call.id)
            return call
    return _new_call(session, changes)


def for_finish(session: Session, changes: RowChanges, event: events.ToolFinished) -> Call:
    """The oldest open call that looks the same; a hook may have changed its input, or the turn closed it."""
    running = [call for call in map(changes.call, session.open_calls) if call.name == event.name]
    for call in running:
        if call.summary == event.summary:
            return call
    for call in latest_first(session, changes):
        if call.finished_at is None and call.status != "denied" and _looks_like(call, event):
            return call
    return running[0] if running else _new_call(session, changes)


def for_record(session: Session, changes: RowChanges, event: events.ToolDelivered) -> Call | None:
    """The call that a transcript's result is of. None if it is no news."""
    recorded = changes.call_or_new(event.key)
    if recorded.timing.recorded_at is not None:
        return None  # the transcript repeats a message whenever it adds to it
    if recorded.number:
        return recorded
    recorded.timing.recorded_at = event.at
    call = _heard_call(session, changes, event)
    if call is None:
        is_heard_elsewhere = event.subagent and session.turn and session.turn.hooked
        return None if is_heard_elsewhere else recorded
    session.sources.unrecorded_calls.remove(call.id)
    call.key = event.key
    if not event.subagent:  # it ran beside a subagent, not under it
        call.subagent = ""
        call.role = ""
    return call


def _new_call(session: Session, changes: RowChanges) -> Call:
    call = changes.call_or_new(f"#{session.calls + 1}")
    session.sources.unrecorded_calls.append(call.id)
    del session.sources.unrecorded_calls[:-MAX_UNPAIRED]
    return call


def _may_be_heard_yet(session: Session, call: Call) -> bool:
    """Whether it is of the turn that the hooks are telling of, and can have had hooks."""
    return call.turn == session.sources.heard_turn and not call.timing.batch and not call.hooked


def _heard_call(session: Session, changes: RowChanges, event: events.ToolDelivered) -> Call | None:
    unrecorded = map(changes.call, session.sources.unrecorded_calls)
    possible = [call for call in unrecorded if _may_be_recorded_by(call, event)]
    for call in possible:
        if call.summary == event.summary:
            return call
    # A call that ran has had its hooks, and one of those may have changed its input.
    return possible[0] if possible and event.status == "ok" else None


def _may_be_recorded_by(call: Call, event: events.ToolDelivered) -> bool:
    began = call.started_at or call.finished_at or 0
    delay = event.at - (call.ended_at or event.at)
    # A subagent's calls are recorded in its own transcript, before the main one moves on.
    is_recorded_elsewhere = call.subagent and not event.subagent and delay > _RECORDING_DELAY
    return call.name == event.name and began <= event.at and not is_recorded_elsewhere


def _looks_like(call: Call, event: events.ToolEvent) -> bool:
    return call.name == event.name and call.summary == event.summary
