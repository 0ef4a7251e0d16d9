"""The one reducer behind the live view, replay and reports."""

from collections.abc import Callable, Iterable
from typing import Any

from hud import events
from hud.state import calls, gaps, hook_runs, timers, turns, usage
from hud.state.model import Check, Ledger, Session, Status

KEPT_CHECKPOINTS = 200
KEPT_SIZES = 5


def rows_needed(session: Session, batch: Iterable[events.Event]) -> tuple[set[str], set[str]]:
    """The ids of the calls, and the keys of the responses, that the ledger must hold for `batch`."""
    call_ids, response_keys = {*session.open_calls, *session.recent_calls}, set()
    for event in batch:
        if isinstance(event, events.TokensUsed):
            response_keys.add(event.key)
        elif call := getattr(event, "call", ""):
            call_ids.add(call)
    return call_ids, response_keys


def apply(session: Session, ledger: Ledger, event: events.Event) -> None:
    session.events += 1
    if event.at > session.updated_at:
        session.updated_at = event.at
    if handler := _HANDLERS.get(type(event)):
        handler(session, ledger, event)
    if session.reported_end:
        turns.apply_reported_end(session, ledger)
    if session.configured:
        timers.follow(session, ledger, event)
    if (status := _status(session, ledger)) != session.status or not session.status_since:
        resumed = status == "working" and session.turn
        session.status = status
        session.status_since = session.turn.started_at if resumed and session.turn else event.at


def _status(session: Session, ledger: Ledger) -> Status:
    if session.ended:
        return "ended"
    if session.asking:
        return "waiting"
    for id in session.open_calls:
        if calls.is_waiting(ledger.calls[id]):
            return "waiting"
    if session.turn is None:
        return "idle"
    if session.turn.ended_at is None:
        return "working"
    return "interrupted" if session.turn.outcome in ("interrupted", "refused") else "idle"


def _learn(session: Session, ledger: Ledger, event: events.FactsLearned) -> None:
    for fact in ("pid", "project", "branch", "model", "window"):
        if (value := getattr(event, fact)) is not None:
            setattr(session, fact, value)


def _start(session: Session, ledger: Ledger, event: events.SessionStarted) -> None:
    if event.source == "resume":  # the last process may have been killed in mid-turn
        turns.abandon(session, ledger, event.at)
    session.ended = False


def _end(session: Session, ledger: Ledger, event: events.SessionEnded) -> None:
    turns.abandon(session, ledger, event.at)
    session.ended = True


def _start_call(session: Session, ledger: Ledger, event: events.ToolStarted) -> None:
    if event.call in ledger.calls and ledger.calls[event.call].number:
        calls.start(session, ledger, event)  # repeated or overtaken, so no sign of life
        return
    turns.carry_on(session, ledger, event)
    session.asking = False
    calls.start(session, ledger, event)


def _finish_call(session: Session, ledger: Ledger, event: events.ToolFinished) -> None:
    calls.finish(session, ledger, event)
    if event.from_transcript:
        return
    session.asking = False
    if event.kind == "write" and event.status != "failed":
        _mark_stale(session)


def _note_hook_run(session: Session, ledger: Ledger, event: events.HookRan) -> None:
    calls.note_hook_run(session, ledger, event)
    turns.note_blocked_stop(session, ledger, event)


def _mark_stale(session: Session) -> None:
    for check in session.checks.values():
        check.stale = check.result.status != "running"


def _configure(session: Session, ledger: Ledger, event: events.HooksConfigured) -> None:
    session.configured, session.folder = event.hooks, event.folder


def _take_checkpoint(session: Session, ledger: Ledger, event: events.CheckpointTaken) -> None:
    if event.id not in session.checkpoints:
        session.checkpoints.append(event.id)
        del session.checkpoints[:-KEPT_CHECKPOINTS]
    if turn := session.turn:
        if event.moment == "prompt":
            turn.checkpoint_before = event.id
            if event.new:  # the user changed files between turns
                _mark_stale(session)
        elif event.moment == "stop":
            turn.checkpoint_after = event.id
        ledger.turns[turn.number] = turn


def _check(session: Session, ledger: Ledger, event: events.CheckRan) -> None:
    known = session.checks.get(event.check)
    # A skip (an edit to a README, say) must not hide the last real result.
    if event.status != "skipped" or known is None or known.result.status in ("running", "skipped"):
        session.checks[event.check] = Check(event)


def _notice(session: Session, ledger: Ledger, event: events.Noticed) -> None:
    if event.text:
        session.notices[event.kind] = event.text
    else:
        session.notices.pop(event.kind, None)


def _count_unread(session: Session, ledger: Ledger, event: events.Unread) -> None:
    session.unread[event.why] = session.unread.get(event.why, 0) + event.count
    if event.why == "oversized":
        session.oversized = [*session.oversized, event.size][-KEPT_SIZES:]


_HANDLERS: dict[type[events.Event], Callable[[Session, Ledger, Any], None]] = {
    events.FactsLearned: _learn,
    events.SessionStarted: _start,
    events.SessionEnded: _end,
    events.PromptSubmitted: turns.submit,
    events.TurnEnded: turns.end,
    events.PermissionAsked: calls.ask,
    events.ToolStarted: _start_call,
    events.ToolApproved: calls.approve,
    events.ToolFinished: _finish_call,
    events.ToolDelivered: calls.deliver,
    events.GuardDecided: calls.judge,
    events.SubagentStarted: calls.start_subagent,
    events.SubagentStopped: calls.stop_subagent,
    events.TokensUsed: usage.count_tokens,
    events.Compacted: usage.compact,
    events.UsageReported: usage.report,
    events.TasksChanged: usage.change_tasks,
    events.HooksConfigured: _configure,
    events.HooksPassed: gaps.end_wait,
    events.HookStarted: hook_runs.start,
    events.HookRan: _note_hook_run,
    events.HookTextDelivered: hook_runs.note_delivery,
    events.CheckpointTaken: _take_checkpoint,
    events.CheckRan: _check,
    events.Noticed: _notice,
    events.Unread: _count_unread,
}
