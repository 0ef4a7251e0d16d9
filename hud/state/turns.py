"""Turns: from a prompt until the agent stops, fails or is interrupted."""

from hud import events
from hud.agents.traits import traits_of
from hud.events import CallStatus
from hud.state import calls, gaps
from hud.state.model import Call, Ledger, Session, Turn

TITLE_LENGTH = 200
HEEDED_BLOCKS = 5  # in a row. Past some number a client may stop all the same, and tell no hook.
HOOK_START = 1.0  # seconds, on a busy machine


def submit(session: Session, ledger: Ledger, event: events.PromptSubmitted) -> None:
    if session.turn and session.turn.ended_at is None:
        if event.by_machine:
            return  # a notification that joins the turn under way
        end(session, ledger, events.TurnEnded(at=event.at))
    _begin(session, ledger, event.at, event.key)
    assert session.turn
    session.turn.prompt, session.turn.by_machine = event.text, event.by_machine
    session.title = session.title or event.text[:TITLE_LENGTH]
    session.notices.pop("api_error", None)
    session.failing_call, session.failing_times = "", 0


def carry_on(session: Session, ledger: Ledger, event: events.ToolStarted) -> None:
    """A call of the main agent shows that a turn is under way, whatever was heard before."""
    turn = session.turn
    if event.subagent:
        return
    session.ended = False
    if turn is None or (turn.ended_at is not None and event.turn and turn.key not in ("", event.turn)):
        _begin(session, ledger, event.at, event.turn)
    elif turn.ended_at is not None:
        _reopen(turn, ledger)


def note_blocked_stop(session: Session, ledger: Ledger, run: events.HookRan) -> None:
    """A hook that refuses the stop, with a reason for the model, sends it back to work."""
    traits, turn = traits_of(session.agent), session.turn
    if not (traits.resumes_turn and turn and turn.outcome == "done" and not session.ended):
        return
    refused = run.event == traits.stop and run.outcome == "blocked" and run.injected_chars
    if refused and run.at > session.stopped_at and session.blocked_stops < HEEDED_BLOCKS:
        _reopen(turn, ledger)


def end(session: Session, ledger: Ledger, event: events.TurnEnded) -> None:
    if event.from_transcript:
        session.reported_end = event
        return
    _finish(session, ledger, event)
    if event.outcome == "done":
        gaps.note_silent_turn(session)


def apply_reported_end(session: Session, ledger: Ledger) -> None:
    """The transcript is read at its own pace, so its word may come before or after the turn that it ends."""
    event, turn = session.reported_end, session.turn
    if event is None or turn is None or turn.outcome not in ("", "unknown"):
        return
    # A hook can refuse a prompt before our own has dated it.
    in_turn = event.at >= turn.started_at - HOOK_START * (event.outcome == "refused")
    if event.key == turn.key if event.key and turn.key else event.key or in_turn:
        _finish(session, ledger, event)
        if not (event.key and turn.key):
            session.reported_end = None


def abandon(session: Session, ledger: Ledger, at: float) -> None:
    """The process is gone, and with it whatever still ran."""
    if session.turn and session.turn.ended_at is None:
        session.turn.ended_at, session.turn.outcome = max(at, session.turn.started_at), "unknown"
        ledger.turns[session.turn.number] = session.turn
    for call in calls.open_calls(session, ledger):
        calls.close(session, call, "unknown", calls.INFERRED, at)
    gaps.settle_recent(session, ledger)
    session.subagents.clear()
    session.running_hooks.clear()
    session.asking = False


def _begin(session: Session, ledger: Ledger, at: float, key: str) -> None:
    session.turn = Turn(session.turn.number + 1 if session.turn else 1, at, key)
    ledger.turns[session.turn.number] = session.turn
    session.ended = session.asking = False
    # A hook that the client killed never reports its end.
    session.running_hooks = {key: hook for key, hook in session.running_hooks.items() if at - hook.since < 2}


def _reopen(turn: Turn, ledger: Ledger) -> None:
    turn.ended_at, turn.outcome = None, ""
    ledger.turns[turn.number] = turn


def _finish(session: Session, ledger: Ledger, event: events.TurnEnded) -> None:
    if session.turn is None:
        _begin(session, ledger, event.at, event.key)
    turn = session.turn
    assert turn
    turn.ended_at, turn.outcome = max(event.at, turn.started_at), event.outcome
    turn.blocked_stops += event.continuing
    session.stopped_at = event.at
    session.blocked_stops = session.blocked_stops + 1 if event.continuing else 0
    ledger.turns[turn.number] = turn
    session.asking = False
    if event.outcome == "error":
        session.notices["api_error"] = f"The turn failed: {event.message or 'the client gave no reason'}"
    running = calls.open_calls(session, ledger)
    launched = {call.spawned for call in running if call.spawned}
    for call in running:
        if not call.subagent or call.subagent in launched:  # a background subagent works on
            calls.close(session, call, _fate(session, call, event), calls.INFERRED, event.at)
    for subagent in launched:
        session.subagents.pop(subagent, None)
    if event.outcome != "done":
        session.running_hooks.clear()
    gaps.settle_recent(session, ledger)


def _fate(session: Session, call: Call, event: events.TurnEnded) -> CallStatus:
    if event.outcome == "refused" and calls.is_waiting(call):
        return "denied"
    if event.outcome in ("interrupted", "refused"):
        return "interrupted"
    return traits_of(session.agent).unanswered if event.outcome == "done" else "unknown"
