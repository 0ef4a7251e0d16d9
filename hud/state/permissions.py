"""What the client asks its user, the answers, and refusals by hooks."""

from hud import agents, events
from hud.state import calls, pairing
from hud.state.attribution import gap_estimates
from hud.state.changes import RowChanges
from hud.state.model import Call, Session, Want

_RECORDING_DELAY = 1  # seconds from a refusal until the client records it


def ask(session: Session, changes: RowChanges, event: events.PermissionAsked) -> None:
    is_known = session.wants and session.wants != session.dialog  # which doesn't say what call waits
    is_reminder = is_known and not (event.name or event.summary or event.text or event.call)
    if is_reminder or _is_answered_by_model(session, event):
        return
    if event.call:
        call = changes.call_or_new(event.call)
        calls.list_if_queued(session, changes, call, event.at)
        _forget_earlier_answer(call, event)
        _note_asked(session, call, event)
    elif asked := _asked_about(_may_be_asked_about(session, changes, event), event):
        _note_asked(session, asked, event)
    elif _may_be_open(session, event):
        session.question = None if _is_refused_already(session, changes, event) else event


def oldest_want(session: Session, changes: RowChanges) -> Want | None:
    if session.ended:
        return None
    wants = [_want_of(call) for call in calls.open_calls(session, changes) if calls.is_waiting(call)]
    if asked := session.question:
        wants.append(Want(asked.kind, asked.text or asked.summary, asked.at, subagent=asked.subagent))
    return min(wants, key=lambda want: want.since, default=session.dialog)


def end_wait(session: Session, changes: RowChanges, event: events.WaitEnded) -> None:
    for call in _waiting_before(session, changes, event.at):
        if call.subagent == event.subagent:
            call.answered_at = event.at
            break
    asked = session.question
    if asked and asked.subagent == event.subagent and asked.at <= event.at:
        session.question = None


def follow_client(session: Session, changes: RowChanges, event: events.StatusSeen) -> None:
    if event.status == "waiting":
        session.dialog = Want("input", event.text, event.at)
        return
    session.dialog = None
    for call in _waiting_before(session, changes, event.at):
        call.answered_at = event.at
    if session.question and session.question.at <= event.at:
        session.question = None


def ask_again(session: Session, changes: RowChanges, question: events.PermissionAsked) -> None:
    """No one waits for the hook that tells of a call's start, so the question about it may come first."""
    for call in calls.open_calls(session, changes):
        if call.asked_at is None and call.name == question.name and call.summary == question.summary:
            _note_asked(session, call, question)
            if agents.client(session.agent).traits.asks_first:
                call.answered_at = call.started_at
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
    """A refusal that names neither hook nor call is the only news of the one call that was open then."""
    if run.command or run.call or run.place is not None:
        return
    if run.event != agents.client(session.agent).events.before_tool or _is_the_guards(session, changes, run):
        return
    # A transcript may be read after hooks have told of the next call.
    begun = [call for call in calls.open_calls(session, changes) if (call.started_at or 0) <= run.at]
    if len(begun) == 1:
        [call] = begun
        call.timing.recorded_at = run.at
        calls.close(session, call, "denied", calls.RECORDED, run.at)
        gap_estimates.update(session, changes, call)


def _is_the_guards(session: Session, changes: RowChanges, refusal: events.HookRan) -> bool:
    """Our guard has told of its own refusal already, and so closed that call."""
    for call in map(changes.call, session.recent_calls):
        if call.guard is None or call.guard.decision != "deny" or call.timing.recorded_at is not None:
            continue
        if 0 <= refusal.at - call.guard.at < _RECORDING_DELAY:
            return True
    return False


def _is_answered_by_model(session: Session, event: events.PermissionAsked) -> bool:
    return event.kind == "permission" and session.mode in agents.client(session.agent).traits.reviewed_modes


def _want_of(call: Call) -> Want:
    text = call.question or call.summary
    if not call.question and call.kind != "shell" and call.asked_for != "question":
        text = f"{call.label} {text}"
    return Want(call.asked_for, text, call.asked_at or 0, call.id, call.subagent)


def _waiting_before(session: Session, changes: RowChanges, at: float) -> list[Call]:
    waiting = filter(calls.is_waiting, calls.open_calls(session, changes))
    return [call for call in waiting if (call.asked_at or 0) <= at]


def _may_be_open(session: Session, event: events.PermissionAsked) -> bool:
    """News of a question may come after the end of the work that asked it."""
    turn = session.turn
    if turn is None:
        return True
    if event.subagent:
        return event.subagent in session.running or turn.is_open
    if event.from_transcript and event.at < turn.started_at:
        return False
    return turn.is_open or event.after_turn


def _forget_earlier_answer(call: Call, question: events.PermissionAsked) -> None:
    """A client may ask twice about one call: whether it may leave the project, and whether it may run."""
    if call.approved_at is not None and call.approved_at <= question.at and not question.from_transcript:
        call.approved_at = None
        call.asked_at = None
        call.question = ""


def _note_asked(session: Session, call: Call, question: events.PermissionAsked) -> None:
    call.asked_at = min(question.at, call.asked_at or question.at)
    call.asked_for = question.kind
    call.question = question.text or call.question
    if question.name and agents.client(session.agent).traits.asks_at_once:
        call.timing.cleared_at = question.at


def _may_be_asked_about(session: Session, changes: RowChanges, event: events.PermissionAsked) -> list[Call]:
    """Where the question comes first, only a hook's is about a call that has begun."""
    running = calls.open_calls(session, changes)
    if event.name and agents.client(session.agent).traits.asks_first:
        return [call for call in running if call.summary == event.summary]
    return running


def _asked_about(running: list[Call], event: events.PermissionAsked) -> Call | None:
    """Permission events carry no call id, so go by name and summary, then by the latest call."""
    if event.after_turn:
        return None
    unasked = [call for call in running if call.asked_at is None and event.name in ("", call.name)]
    its_own_first = sorted(unasked, key=lambda call: call.subagent != event.subagent)
    for call in its_own_first:
        if call.summary == event.summary:
            return call
    # A call that hasn't been told of yet may be the one, and a launcher only waits for its subagent.
    possible = [call for call in unasked if event.subagent in ("", call.subagent) and not call.spawned]
    return possible[-1] if possible else None


def _is_refused_already(session: Session, changes: RowChanges, event: events.PermissionAsked) -> bool:
    if not session.recent_calls:
        return False
    latest = pairing.latest_first(session, changes)[0]
    return latest.status == "denied" and latest.summary == event.summary


def _only_unjudged(session: Session, changes: RowChanges) -> Call | None:
    running = calls.open_calls(session, changes)
    unjudged = [call for call in running if call.guard is None and call.kind != "agent"]
    return unjudged[0] if len(unjudged) == 1 else None
