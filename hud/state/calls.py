"""Tool calls. Hooks and the transcript each tell part of a call's story, and in either order."""

from hud import agents, events
from hud.events import CallStatus
from hud.state import lateness, pairing, repeats
from hud.state.attribution import gap_estimates
from hud.state.changes import RowChanges
from hud.state.model import Actor, Call, Session

# How sure a status is. A surer one replaces it; of two equally sure, the first stands.
INFERRED = 1  # from the end of its turn
GUESSED = 2  # from the words of its result
RECORDED = 3  # by the transcript
STATED = 4  # by the client, when the tool ended

RECENT_CALLS = 24
MAX_OPEN_CALLS = 500
MAX_QUEUED_CALLS = 100
_REFUSAL_DELAY = 1  # seconds from a "no" until the client tells that the call is over
_WENT_WRONG = ("failed", "denied", "interrupted")


def open_calls(session: Session, changes: RowChanges) -> list[Call]:
    return [changes.call(id) for id in session.open_calls]


def is_waiting(call: Call) -> bool:
    return call.asked_at is not None and call.approved_at is None and call.answered_at is None


def was_stopped_unrun(call: Call, at: float) -> bool:
    """Whether the user, who stopped it at that time, had been asked about it and had not let it run."""
    if call.asked_at is None or call.approved_at is not None:
        return False
    return call.answered_at is None or at - call.answered_at < _REFUSAL_DELAY


def is_last_result(call: Call, event: events.ToolFinished) -> bool:
    """Whether it tells of the end of the call's work, and not of a launch or a delivery."""
    if event.task or (call.task and call.spawned):
        return False
    return not (call.task and isinstance(event, events.ToolDelivered))


def request(session: Session, changes: RowChanges, event: events.ToolRequested) -> None:
    """Where hooks tell when a call begins, it waits for them. Elsewhere it begins now."""
    call = changes.call_or_new(event.call or event.key)
    if call.started_at is not None:
        return
    _describe(call, event)
    _take_input(call, event)
    if call.number:
        return
    turn = session.turn
    if turn is None or not turn.hooked:
        _list_unheard(session, changes, call, event)
    elif not event.call:
        pairing.announce(session, changes, call, event.at)
    elif not event.subagent:
        session.sources.queued_calls.append(call.id)
        del session.sources.queued_calls[:-MAX_QUEUED_CALLS]
        if turn.ended_at and event.at <= turn.ended_at:
            changes.out_of_order = True


def list_queued(session: Session, changes: RowChanges, at: float) -> None:
    """At a turn's end, list the calls that were asked for and never begun."""
    for id in list(session.sources.queued_calls):
        _list(session, changes, changes.call(id), at)


def list_if_queued(session: Session, changes: RowChanges, call: Call, at: float) -> None:
    """For one that has begun, though no hook has said so."""
    if call.name:
        _list(session, changes, call, at)


def start(session: Session, changes: RowChanges, event: events.ToolStarted) -> Call:
    call = changes.call_or_new(event.call) if event.call else pairing.for_start(session, changes, event)
    if call.hooked:
        return call
    others = [other for other in open_calls(session, changes) if other is not call]
    call.hooked = True
    call.timing.screened = event.screened
    if call.estimated and not call.task:  # from the transcript's times, which the hooks' will replace
        call.duration_ms = None
        call.estimated = False
    _describe(call, event)
    _take_input(call, event)
    for other in others:
        _relate(session, call, other)
    if not (event.call or call.number):
        pairing.settle_owner(session, changes, call)
    _list(session, changes, call, event.at)
    gap_estimates.update(session, changes, call)
    return call


def finish(session: Session, changes: RowChanges, event: events.ToolFinished) -> Call | None:
    """Returns the call, unless this is no news of it."""
    call = changes.call_or_new(event.call) if event.call else pairing.for_finish(session, changes, event)
    if event.from_transcript:
        if event.name and not call.name:
            _describe(call, event)
        _list_unheard(session, changes, call, event)
    else:
        if call.finished_at is not None:
            return None
        call.finished_at = event.at
        if not call.hooked:
            _describe(call, event)
        _list(session, changes, call, event.at)
    _take_duration(call, event, agents.client(session.agent).traits.hooks_in_turn)
    if call.output_chars is None:
        call.output_chars = event.output_chars
    _take_result(call, event)
    if is_last_result(call, event):
        close(session, call, event.status, STATED, event.at)
    else:
        call.task = call.task or event.task
    gap_estimates.update(session, changes, call)
    return call


def deliver(session: Session, changes: RowChanges, event: events.ToolDelivered) -> Call | None:
    call = changes.call_or_new(event.call) if event.call else pairing.for_record(session, changes, event)
    if call is None:
        return None
    if event.name and not call.name:
        _describe(call, event)
    if event.from_transcript:
        call.timing.recorded_at = event.at
        session.attribution.has_transcript = True
        _list_unheard(session, changes, call, event)
        _estimate_from_records(call, event)
    else:
        _list(session, changes, call, event.at)
    _take_size(call, event)
    _take_result(call, event)
    status = "denied" if event.by_user and was_stopped_unrun(call, event.at) else event.status
    if status != "running" and is_last_result(call, event):
        close(session, call, status, RECORDED if event.from_transcript else GUESSED, event.at)
    gap_estimates.update(session, changes, call)
    return call


def adds_text(call: Call, event: events.ToolFinished) -> bool:
    """After a hook has told of a result, the transcript's text is news only of what went wrong."""
    return not event.from_transcript or call.finished_at is None or event.status in _WENT_WRONG


def close(session: Session, call: Call, status: CallStatus, certainty: int, at: float) -> None:
    if status in ("unknown", "running"):
        status = "unknown"
        certainty = 0
    if certainty > call.certainty or call.status == "running":
        changed = status != call.status
        call.status = status
        call.certainty = certainty
        if changed and call.number:
            repeats.count(session, call)
    began = call.started_at or 0
    if call.ended_at is None or call.ended_at < began or began <= at < call.ended_at:
        call.ended_at = at
    if call.id in session.open_calls:
        session.open_calls.remove(call.id)


def _describe(call: Call, event: events.ToolEvent) -> None:
    call.name = event.name
    call.label = event.label
    call.kind = event.kind
    call.summary = event.summary
    call.subagent = event.subagent


def _take_input(call: Call, event: events.ToolStarted) -> None:
    call.started_at = event.at
    call.description = event.description
    call.detail = event.detail
    call.files = event.files
    call.secret = call.secret or event.secret


def _list_unheard(session: Session, changes: RowChanges, call: Call, event: events.ToolEvent) -> None:
    if call.number or not call.name:  # a result alone doesn't say what was called
        return
    lateness.check_addition(session, changes, event.at)
    if not event.call:
        pairing.await_hooks(session, call)
    _list(session, changes, call, event.at)


def _list(session: Session, changes: RowChanges, call: Call, at: float) -> None:
    """Give a call its place in the session."""
    if call.number:
        return
    sources = session.sources
    session.calls += 1
    call.number = session.calls
    call.turn = sources.heard_turn if sources.hooks_lag and call.hooked else session.turn_number
    if call.subagent:
        _credit_subagent(session, changes, call)
    session.recent_calls.append(call.id)
    del session.recent_calls[:-RECENT_CALLS]
    if call.id in sources.queued_calls:
        sources.queued_calls.remove(call.id)
    if call.status != "running":
        repeats.count(session, call)
        return
    session.open_calls.append(call.id)
    if len(session.open_calls) > MAX_OPEN_CALLS:
        close(session, changes.call(session.open_calls[0]), "unknown", INFERRED, at)


def _credit_subagent(session: Session, changes: RowChanges, call: Call) -> None:
    actor = changes.find_actor(session, call.subagent) or changes.save_actor(Actor(call.subagent))
    actor.calls += 1
    actor.latest_call = call.id
    call.turn = actor.turn or call.turn
    call.role = actor.role or call.role


def _relate(session: Session, call: Call, other: Call) -> None:
    """A call that begins while another runs either runs beside it, or is its subagent's."""
    if other.kind != "agent":
        other.timing.overlapped = True
        call.timing.overlapped = True
    elif call.kind != "agent" and not agents.client(session.agent).traits.tags_subagents:
        call.subagent = other.spawned or other.id
        call.role = other.summary.partition(":")[0]


def _take_duration(call: Call, event: events.ToolFinished, hooks_in_turn: bool) -> None:
    call.ran_from = event.ran_from or call.ran_from
    if event.duration_ms is not None:
        call.ran_from = event.at - event.duration_ms / 1000
    if not is_last_result(call, event):
        return
    if event.duration_ms is not None:
        call.duration_ms = event.duration_ms
        call.estimated = False
        call.timed = bool(call.task)
    elif call.hooked and call.finished_at:
        began = call.ran_from if hooks_in_turn else None  # else their time would pass for the tool's
        _estimate_duration(call, began or call.started_at, call.finished_at)


def _estimate_from_records(call: Call, event: events.ToolDelivered) -> None:
    has_run = event.status in ("ok", "failed") and is_last_result(call, event)
    if has_run and not call.hooked and call.finished_at is None:
        _estimate_duration(call, call.started_at, event.at)


def _estimate_duration(call: Call, start: float | None, end: float) -> None:
    if call.duration_ms is None and call.asked_at is None and start:
        call.duration_ms = max(end - start, 0) * 1000
        call.estimated = True


def _take_size(call: Call, event: events.ToolDelivered) -> None:
    """An event that tells of the delivery itself knows best what the model got."""
    if event.batch:
        call.timing.batch = event.batch
        call.delivered_at = event.at
    knows_best = event.batch or not call.timing.batch
    if event.output_chars is not None and (knows_best or call.output_chars is None):
        call.output_chars = event.output_chars


def _take_result(call: Call, event: events.ToolFinished) -> None:
    if type(event) is events.ToolFinished and not event.from_transcript:
        call.preview = event.preview
        call.diff = event.diff
    elif adds_text(call, event):
        call.preview = event.preview or call.preview
        call.diff = event.diff or call.diff
    call.cut = call.cut or event.cut
    call.full_chars = event.full_chars or call.full_chars
    call.verdict = call.verdict or event.verdict
    if call.added is None:
        call.added = event.added
        call.removed = event.removed
