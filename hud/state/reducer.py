"""The one reducer behind the live view, replay and reports."""

from collections.abc import Callable
from typing import Any

from hud import agents, events
from hud.state import actors, calls, detaching, growth, lateness, launches, permissions, status, turns, usage
from hud.state.attribution import gap_estimates, hook_runs, timers
from hud.state.changes import RowChanges
from hud.state.model import Check, Session

# Raise it with any change to what the reducer makes of events: stored sessions are then made again.
VERSION = 5

FACTS = ("pid", "project", "branch", "model", "window", "limit", "compacts_at", "mode", "parent", "name")
KEPT_CHECKPOINTS = 200
KEPT_SIZES = 5
_FRESH_STARTS = ("startup", "clear")
_CONTINUED_STARTS = ("resume", "fork")


def apply(session: Session, changes: RowChanges, event: events.Event) -> None:
    session.events += 1
    if event.at > session.updated_at:
        session.updated_at = event.at
    lateness.check(session, changes, event)
    was_heard_at_work = session.turn is not None and session.turn.hooked and session.turn.is_open
    if handler := _HANDLERS.get(type(event)):
        handler(session, changes, event)
    if session.sources.reported_end:
        turns.apply_reported_end(session, changes)
    if session.running:
        actors.end_with_launchers(session, changes, event.at)
    timers.follow(session, changes, event, was_heard_at_work or session.status == "waiting")
    status.update(session, changes, event)


def _learn(session: Session, changes: RowChanges, event: events.FactsLearned) -> None:
    known_model = session.model
    for fact in FACTS:
        value = getattr(event, fact)
        if value is not None:
            setattr(session, fact, value)
    is_from_hook = event.pid is not None
    if is_from_hook and session.sources.records_model:  # a hook may call the same model by another name
        session.model = known_model


def _start(session: Session, changes: RowChanges, event: events.SessionStarted) -> None:
    if event.source in _FRESH_STARTS:
        session.sources.heard_from_start = True
    elif event.source in _CONTINUED_STARTS:  # the last process may have been killed in mid-turn
        session.sources.heard_from_start = False
        turns.abandon(session, changes, event.at)
        session.seen_at = event.at
    session.ended = False


def _end(session: Session, changes: RowChanges, event: events.SessionEnded) -> None:
    turns.abandon(session, changes, event.at)
    session.ended = True


def _submit_prompt(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> None:
    turns.submit(session, changes, event)
    growth.add_prompt(session, changes, event)


def _request_call(session: Session, changes: RowChanges, event: events.ToolRequested) -> None:
    if changes.find_call(event.call or event.key) is None:  # else it is a repeat, or the hooks were quicker
        turns.carry_on_unheard(session, changes, event)
    calls.request(session, changes, event)


def _start_call(session: Session, changes: RowChanges, event: events.ToolStarted) -> None:
    known = changes.find_call(event.call) if event.call else None
    is_over = known is not None and known.number > 0 and known.status != "running"
    is_sign_of_life = not (is_over or (known and (known.hooked or known.task)))  # else repeated or overtaken
    question = session.question
    if is_sign_of_life:
        turns.carry_on(session, changes, event)
        _drop_question(session, event)
    call = calls.start(session, changes, event)
    launches.note_start(session, changes, call)
    if is_sign_of_life and event.subagent:
        actors.note_call(session, changes, call, event.at)
    if question and not session.question:
        permissions.ask_again(session, changes, question)


def _finish_call(session: Session, changes: RowChanges, event: events.ToolFinished) -> None:
    if call := calls.finish(session, changes, event):
        launches.note_result(session, changes, call, event)
    if event.indirect:
        growth.add_indirect_result(session, changes, event)
    if event.from_transcript:
        return
    _drop_question(session, event)
    if event.kind == "write" and event.status != "failed":
        _mark_checks_stale(session)


def _deliver_call(session: Session, changes: RowChanges, event: events.ToolDelivered) -> None:
    is_new_to_the_model = growth.is_new_result(changes, event)
    if call := calls.deliver(session, changes, event):
        launches.note_result(session, changes, call, event)
    if is_new_to_the_model:
        growth.add_result(session, changes, call, event)


def _drop_question(session: Session, event: events.ToolEvent) -> None:
    """An actor that goes on waits no longer. Another may, unless the question doesn't say whose it is."""
    asked = session.question
    if asked is None or asked.meanwhile:
        return
    may_be_its_call = asked.name == event.name and not asked.subagent
    if agents.client(session.agent).traits.asks_first:
        may_be_its_call = may_be_its_call and asked.summary == event.summary
    if asked.subagent == event.subagent or may_be_its_call:
        session.question = None


def _follow_client(session: Session, changes: RowChanges, event: events.StatusSeen) -> None:
    session.sources.status_told_at = max(event.at, session.sources.status_told_at)
    session.sources.told_busy = event.status == "busy"
    permissions.follow_client(session, changes, event)
    if event.status == "idle":
        turns.note_rest(session, changes, event.at)


def _note_hook_run(session: Session, changes: RowChanges, event: events.HookRan) -> None:
    gap_estimates.record_run(session, changes, event)
    permissions.note_unsigned_refusal(session, changes, event)
    turns.note_stop_hook(session, changes, event)
    growth.add_hook_text(session, changes, event)


def _note_cut_hook_text(session: Session, changes: RowChanges, event: events.HookTextDelivered) -> None:
    hook_runs.note_delivery(session, changes, event)
    growth.add_cut_hook_text(session, changes, event)


def _mark_checks_stale(session: Session) -> None:
    for check in session.checks.values():
        check.stale = check.result.status != "running"


def _configure(session: Session, changes: RowChanges, event: events.HooksConfigured) -> None:
    session.attribution.configured = event.hooks
    session.attribution.folder = event.folder


def _take_checkpoint(session: Session, changes: RowChanges, event: events.CheckpointTaken) -> None:
    if event.id not in session.checkpoints:
        session.checkpoints.append(event.id)
        del session.checkpoints[:-KEPT_CHECKPOINTS]
    turn = turns.being_heard(session, changes)
    if turn is None:
        return
    if event.moment == "prompt":
        if not turn.resumed_at:  # else the prompt was the client's
            turn.checkpoint_before = event.id
        if event.new:  # the user changed files between turns
            _mark_checks_stale(session)
    elif event.moment == "stop":
        turn.checkpoint_after = event.id
    changes.save_turn(turn)


def _check(session: Session, changes: RowChanges, event: events.CheckRan) -> None:
    known = session.checks.get(event.check)
    has_result = known is not None and known.result.status not in ("running", "skipped")
    # A skip (an edit to a README, say) must not hide the last real result.
    if not (event.status == "skipped" and has_result):
        session.checks[event.check] = Check(event)


def _notice(session: Session, changes: RowChanges, event: events.Noticed) -> None:
    if event.text:
        session.notices[event.kind] = event.text
    else:
        session.notices.pop(event.kind, None)


def _count_unread(session: Session, changes: RowChanges, event: events.Unread) -> None:
    session.unread[event.why] = session.unread.get(event.why, 0) + event.count
    if event.why == "oversized":
        session.oversized.append(event.size)
        del session.oversized[:-KEPT_SIZES]


_HANDLERS: dict[type[events.Event], Callable[[Session, RowChanges, Any], None]] = {
    events.FactsLearned: _learn,
    events.SessionStarted: _start,
    events.SessionEnded: _end,
    events.PromptSubmitted: _submit_prompt,
    events.TurnEnded: turns.end,
    events.ReplySeen: status.note_seen,
    events.PermissionAsked: permissions.ask,
    events.WaitEnded: permissions.end_wait,
    events.StatusSeen: _follow_client,
    events.ToolRequested: _request_call,
    events.ToolStarted: _start_call,
    events.ToolApproved: permissions.approve,
    events.ToolFinished: _finish_call,
    events.ToolDelivered: _deliver_call,
    events.GuardDecided: permissions.note_guard,
    events.SubagentStarted: launches.start_subagent,
    events.SubagentStopped: actors.stop_subagent,
    events.AgentStarted: launches.start_agent,
    events.WorkEnded: actors.end_work,
    events.CommandsLeftRunning: detaching.leave_running,
    events.WorkListed: actors.follow_list,
    events.CompactionStarted: status.start_compaction,
    events.TokensUsed: usage.count_tokens,
    events.Compacted: usage.compact,
    events.UsageReported: usage.report,
    events.TasksChanged: usage.change_tasks,
    events.HooksConfigured: _configure,
    events.HooksPassed: gap_estimates.end_wait,
    events.HookStarted: hook_runs.start,
    events.HookRan: _note_hook_run,
    events.HookTextDelivered: _note_cut_hook_text,
    events.CheckpointTaken: _take_checkpoint,
    events.CheckRan: _check,
    events.Noticed: _notice,
    events.Unread: _count_unread,
}
