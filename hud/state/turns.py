"""Turns: from a person's prompt until the agent stops, fails or is interrupted."""

from msgspec.structs import replace

from hud import agents, events
from hud.events import CallStatus
from hud.state import actors, calls, lateness, pairing, repeats, turn_matching
from hud.state.attribution import gap_estimates, silence
from hud.state.changes import RowChanges
from hud.state.model import Call, Session, Turn

TITLE_LENGTH = 200
SAME_ENDING = 200  # characters, which a reply keeps however it is cut
HEEDED_BLOCKS = 5  # in a row. Past some number a client may stop all the same, and tell no hook.
HOOK_START = 1.0  # seconds, on a busy machine
PROMPT_HOOKS = 2.0  # seconds: a hook that began so shortly before a turn is one of its prompt's


def submit(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> None:
    if event.key == events.RETRY:
        _expect_retry(session, changes, event)
        return
    event = _as_typed(session, event)
    if event.by_machine or _is_expected_retry(session, event) or _continues(session.turn, event):
        _take_up(session, changes, event)
        return
    turn = turn_matching.find(session, changes, event)
    if turn:
        _join(session, changes, turn, event)
    elif pairing.is_subagents_task(session, event):
        return
    else:
        if event.from_transcript:
            lateness.check_addition(session, changes, event.at)
        turn = _begin_at_prompt(session, changes, event)
    if event.from_transcript:
        session.sources.recorded_turn = turn.number
    else:
        _hear_of(session, changes, turn)


def being_heard(session: Session, changes: RowChanges) -> Turn | None:
    """The turn that the hooks are telling of."""
    if session.sources.hooks_lag:
        return changes.turn(session, session.sources.heard_turn)
    return session.turn


def follows_hooks(session: Session) -> bool:
    """Whether the hooks' next word on a turn will stand: the transcript has told of none before them."""
    if session.turn is None:
        return True
    return session.turn.hooked and not session.sources.hooks_lag


def carry_on(session: Session, changes: RowChanges, event: events.ToolStarted) -> None:
    """A call of the main agent shows that a turn is under way, whatever was heard before."""
    if event.subagent or session.sources.hooks_lag:
        return
    turn = session.turn
    if turn is None or _is_of_a_later_turn(event, turn):
        turn = _begin(session, changes, event.at, event.turn)
    elif not turn.is_open:
        _reopen(turn, changes)
    if not turn.hooked:
        _hear_of(session, changes, turn)
    session.ended = False


def carry_on_unheard(session: Session, changes: RowChanges, event: events.ToolRequested) -> None:
    """The same from the transcript, for a turn that no hook tells of."""
    turn = session.turn
    if event.subagent or (turn and turn.hooked):
        return
    if turn is None:
        _begin(session, changes, event.at, event.turn)
    elif not turn.is_open:
        _reopen(turn, changes)


def note_stop_hook(session: Session, changes: RowChanges, run: events.HookRan) -> None:
    """One that refuses the stop, with a reason for the model, sends it back to work."""
    client = agents.client(session.agent)
    turn = session.turn
    if run.event != client.events.stop or run.at <= session.stopped_at or run.background:
        return
    if turn is None or turn.outcome != "done" or session.ended:
        return
    turn.hooks_until = max(run.at, turn.hooks_until)
    changes.save_turn(turn)
    refused = run.outcome == "blocked" and run.injected_chars
    if refused and client.traits.resumes_turn and session.blocked_stops < HEEDED_BLOCKS:
        _reopen(turn, changes)


def end(session: Session, changes: RowChanges, event: events.TurnEnded) -> None:
    if event.tentative:
        _end_unheard(session, changes, event)
    elif event.from_transcript:
        session.sources.reported_end = event
    elif session.sources.hooks_lag:
        _amend_past_turn(session, changes, event)
    elif not (_follows_error(session, event) or _stops_no_turn(session.turn, event)):
        turn = session.turn or _begin(session, changes, event.at, event.key)
        _finish(session, changes, turn, event)
        if event.outcome == "done":
            silence.note_turn(session, changes)


def apply_reported_end(session: Session, changes: RowChanges) -> None:
    """The transcript is read at its own pace, so its word may come before or after the turn that it ends."""
    event = session.sources.reported_end
    turn = session.turn
    if event is None or turn is None or not _may_end_otherwise(turn, event):
        return
    if event.key and turn.key:
        if event.key == turn.latest_key and event.at >= turn.resumed_at:
            _finish(session, changes, turn, event)
        return
    # A hook can refuse a prompt before our own has dated it.
    leeway = HOOK_START if event.outcome == "refused" else 0
    if event.at >= (turn.resumed_at or turn.started_at) - leeway:
        _finish(session, changes, turn, event)
        session.sources.reported_end = None


def abandon(session: Session, changes: RowChanges, at: float) -> None:
    """The process is gone, and with it whatever still ran."""
    turn = session.turn
    if turn and turn.is_open:
        turn.ended_at = max(at, turn.started_at)
        turn.outcome = "unknown"
        changes.save_turn(turn)
    calls.list_queued(session, changes, at)
    for call in calls.open_calls(session, changes):
        calls.close(session, call, "unknown", calls.INFERRED, at)
    gap_estimates.settle_recent(session, changes)
    actors.abandon(session, changes, at)
    session.attribution.running.clear()
    session.question = None
    session.dialog = None
    session.sources.told_busy = False


def note_rest(session: Session, changes: RowChanges, at: float) -> None:
    """The client says that no agent works. Esc before the first answer, for one, may leave no other trace."""
    turn = session.turn
    if turn and turn.is_open and (turn.resumed_at or turn.started_at) < at:
        turn.ended_at = at
        turn.outcome = "unknown"
        changes.save_turn(turn)
    for subagent in actors.running_of_kind(session, "subagent"):
        if (subagent.resumed_at or subagent.started_at or 0) < at:
            actors.end(session, changes, subagent, "unknown", calls.INFERRED, at)


def _as_typed(session: Session, event: events.PromptSubmitted) -> events.PromptSubmitted:
    if event.by_machine or not event.text:
        return event
    typed = agents.client(session.agent).typed_part(event.text)
    return replace(event, text=typed, by_machine=not typed)


def _expect_retry(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> None:
    if event.at < session.sources.heard_until:
        changes.out_of_order = True
    if session.turn and not session.turn.is_open:  # else it was the prompt that a hook refused
        session.sources.retry_at = event.at


def _is_expected_retry(session: Session, event: events.PromptSubmitted) -> bool:
    retry_at = session.sources.retry_at
    is_next = not event.from_transcript and retry_at >= session.stopped_at
    return is_next and 0 <= event.at - retry_at < PROMPT_HOOKS


def _continues(turn: Turn | None, event: events.PromptSubmitted) -> bool:
    if turn is None or not event.may_continue:
        return False
    return turn.is_open or turn.key == event.key


def _take_up(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> None:
    """A prompt that the client wrote carries on the turn whose work it reports, or joins one under way."""
    turn = session.turn
    if turn is None:
        turn = _begin(session, changes, event.at, event.key)
        turn.by_machine = True
    elif not turn.is_open and event.at >= session.stopped_at:
        # Where hooks tell of turns, theirs is the only sure sign that the agent has gone back to work.
        if event.unhooked or not (event.from_transcript and turn.hooked):
            turn = session.turn = _reported_turn(session, changes, event) or turn
            _resume(session, changes, turn, event.at)
        turn.resumed_key = event.key
        changes.save_turn(turn)
    if not (event.from_transcript or turn.hooked):
        _hear_of(session, changes, turn)


def _reported_turn(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> Turn | None:
    actor = changes.find_actor(session, event.reports) if event.reports else None
    turn = changes.turn(session, actor.turn) if actor else None
    if turn and turn.hooked and event.from_transcript:  # no record would end it again
        return None
    return turn


def _resume(session: Session, changes: RowChanges, turn: Turn, at: float) -> None:
    subagents = actors.running_of_kind(session, "subagent")
    if not any(actor.turn == turn.number for actor in subagents):
        idle_since = max(turn.ended_at or at, turn.worked_until, turn.hooks_until)
        turn.paused += max(at - idle_since, 0)
    turn.resumed_at = at
    _reopen(turn, changes)
    session.notices.pop("api_error", None)
    session.ended = False


def _begin_at_prompt(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> Turn:
    if session.turn and session.turn.is_open:
        _finish(session, changes, session.turn, events.TurnEnded(at=event.at))
        silence.note_turn(session, changes)
    turn = _begin(session, changes, event.at, event.key)
    turn.prompt = event.text
    session.title = session.title or event.text[:TITLE_LENGTH]
    session.notices.pop("api_error", None)
    repeats.forget(session)
    return turn


def _begin(session: Session, changes: RowChanges, at: float, key: str) -> Turn:
    session.turns += 1
    turn = session.turn = Turn(session.turns, at, key)
    changes.save_turn(turn)
    session.started_at = min(at, session.started_at)
    if session.question and not session.question.subagent:
        session.question = None
    session.sources.queued_calls.clear()
    session.sources.unrecorded_calls.clear()
    # A hook that the client killed never reports its end.
    running = session.attribution.running
    session.attribution.running = {
        name: hook for name, hook in running.items() if at - hook.since < PROMPT_HOOKS
    }
    return turn


def _join(session: Session, changes: RowChanges, turn: Turn, event: events.PromptSubmitted) -> None:
    """Add the second source's word on a prompt. A hook has it as it was typed."""
    turn.key = turn.key or event.key
    if not (event.from_transcript and turn.prompt):
        if session.title == turn.prompt[:TITLE_LENGTH]:
            session.title = event.text[:TITLE_LENGTH]
        turn.prompt = event.text
        turn.by_machine = False
    if event.at < turn.started_at:
        _begin_earlier(session, changes, turn, event.at)
    if not event.from_transcript and turn is session.turn and turn.outcome == "done":
        _reopen(turn, changes)  # from here on, the hooks say when it ends
    changes.save_turn(turn)


def _begin_earlier(session: Session, changes: RowChanges, turn: Turn, at: float) -> None:
    turn.started_at = at
    session.started_at = min(at, session.started_at)
    previous = changes.turn(session, turn.number - 1)
    if previous and previous.ended_at and previous.ended_at > at:
        changes.out_of_order = True


def _hear_of(session: Session, changes: RowChanges, turn: Turn) -> None:
    turn.hooked = True
    changes.save_turn(turn)
    session.sources.heard_turn = turn.number
    session.sources.hooks_lag = turn is not session.turn
    session.ended = False


def _is_of_a_later_turn(event: events.ToolStarted, turn: Turn) -> bool:
    return (
        not turn.is_open and bool(event.turn and turn.key) and event.turn not in (turn.key, turn.resumed_key)
    )


def _stops_no_turn(turn: Turn | None, event: events.TurnEnded) -> bool:
    """Esc also stops what a client does between turns, such as a compaction."""
    if turn is None or turn.is_open or event.outcome != "refused":
        return False
    return bool(event.key and turn.key) and event.key not in (turn.key, turn.resumed_key)


def _reopen(turn: Turn, changes: RowChanges) -> None:
    turn.ended_at = None
    turn.outcome = ""
    changes.save_turn(turn)


def _may_end_otherwise(turn: Turn, event: events.TurnEnded) -> bool:
    if turn.outcome in ("", "unknown"):
        return True
    if event.outcome == "error" and turn.outcome == "done" and _is_near(event.at, turn.ended_at):
        return True  # the Stop hook that `_follows_error` passes over, heard of first
    was_only_tentative = turn.outcome == "done" and not turn.hooked
    # A refusal with no key is of a prompt, which began no turn.
    return was_only_tentative and (event.outcome != "refused" or bool(event.key))


def _is_near(at: float, other: float | None) -> bool:
    return other is not None and abs(at - other) < HOOK_START


def _follows_error(session: Session, event: events.TurnEnded) -> bool:
    """A client may run its Stop hooks after a failed request too, and not tell them."""
    has_failed = session.turn is not None and session.turn.outcome == "error"
    return has_failed and event.outcome == "done" and event.at - session.stopped_at < HOOK_START


def _take_reply(turn: Turn, event: events.TurnEnded) -> None:
    """A hook may have all that was said in the turn, where the transcript has the last message."""
    is_known = turn.reply and event.reply.endswith(turn.reply[-SAME_ENDING:])
    if event.reply and (event.from_transcript or not is_known):
        turn.reply = event.reply


def _end_unheard(session: Session, changes: RowChanges, event: events.TurnEnded) -> None:
    turn = session.turn
    if turn is None or event.at < (turn.resumed_at or turn.started_at):
        return
    if not turn.hooked and turn.outcome in ("", "done"):
        _finish(session, changes, turn, event)
    elif event.at < (turn.ended_at or event.at) + HOOK_START or not turn.reply:
        _take_reply(turn, event)
        changes.save_turn(turn)


def _amend_past_turn(session: Session, changes: RowChanges, event: events.TurnEnded) -> None:
    if turn := being_heard(session, changes):
        turn.outcome = event.outcome
        turn.reply = event.reply or turn.reply
        if event.continuing:
            turn.blocked_stops += 1
        changes.save_turn(turn)


def _finish(session: Session, changes: RowChanges, turn: Turn, event: events.TurnEnded) -> None:
    turn.ended_at = max(event.at, turn.started_at)
    turn.outcome = event.outcome
    _take_reply(turn, event)
    changes.save_turn(turn)
    if event.continuing:
        turn.blocked_stops += 1
        session.blocked_stops += 1
    else:
        session.blocked_stops = 0
    session.stopped_at = event.at
    if session.question and not (session.question.subagent or session.question.after_turn):
        session.question = None
    if event.outcome == "error":
        turn.error = event.message
        session.notices["api_error"] = f"The turn failed: {event.message or 'the client gave no reason'}"
    _close_calls(session, changes, event)
    if event.outcome != "done":
        session.attribution.running.clear()
    gap_estimates.settle_recent(session, changes)


def _close_calls(session: Session, changes: RowChanges, event: events.TurnEnded) -> None:
    calls.list_queued(session, changes, event.at)
    running = calls.open_calls(session, changes)
    waited_for = {call.spawned for call in running if call.spawned}
    for call in running:
        if not call.subagent or call.subagent in waited_for:  # a background subagent works on
            calls.close(session, call, _fate(session, call, event), calls.INFERRED, event.at)


def _fate(session: Session, call: Call, event: events.TurnEnded) -> CallStatus:
    if event.outcome == "refused" and calls.was_stopped_unrun(call, event.at):
        return "denied"
    if event.outcome in ("interrupted", "refused"):
        return "interrupted"
    if event.outcome == "done" and call.hooked:
        return agents.client(session.agent).traits.unanswered
    return "unknown"
