"""Which of other people's hooks the agent is probably waiting for right now."""

from msgspec.structs import replace

from hud import agents, events
from hud.state.attribution import candidates, gap_estimates, hook_names, processes, stop_hooks
from hud.state.attribution.model import RunningHook
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

KEY = "gap"  # in `Attribution.running`

_QUICK_TOOLS = ("read", "write")


def follow(session: Session, changes: RowChanges, event: events.Event, was_busy: bool) -> None:
    """`was_busy`: a turn was under way before this event."""
    processes.follow(session, event)
    stop_hooks.follow(session, event)
    if not session.configured:
        return
    candidates.note_skills(session, event)
    if isinstance(event, events.PromptSubmitted) and not event.from_transcript:
        _await_prompt_hooks(session, event, was_busy)
    elif isinstance(event, events.TurnEnded) and not event.from_transcript:
        _await_stop_hooks(session, event)
    elif stop_hooks.shows_going_on(event) or _is_recorded_progress(session, event):
        _note_going_on(session, event.at)
    if timer := _timer(session, changes):
        session.running_hooks[KEY] = timer
    else:
        session.running_hooks.pop(KEY, None)


def _await_prompt_hooks(session: Session, event: events.PromptSubmitted, was_busy: bool) -> None:
    attribution = session.attribution
    attribution.went_on_by = None
    is_refused = session.turn and session.turn.ended_at
    # A prompt typed in mid-turn waits in a queue, for no hook's fault.
    if was_busy or is_refused:
        attribution.awaited = None
    else:
        attribution.awaited = RunningHook("", agents.client(session.agent).events.prompt, event.at)


def _await_stop_hooks(session: Session, event: events.TurnEnded) -> None:
    attribution = session.attribution
    if event.outcome == "done":
        attribution.stopped_turn = max(session.turn_number, attribution.stopped_turn)
        attribution.awaited = RunningHook("", agents.client(session.agent).events.stop, event.at)
        attribution.went_on_by = None
    else:
        attribution.went_on_by = attribution.went_on_by or event.at


def _is_recorded_progress(session: Session, event: events.Event) -> bool:
    """The transcript's word of a turn's end follows its prompt hooks, and that of a prompt its Stop hooks."""
    awaited = session.attribution.awaited
    if awaited and awaited.event == agents.client(session.agent).events.stop:
        return isinstance(event, events.PromptSubmitted)
    return isinstance(event, events.TurnEnded)


def _note_going_on(session: Session, at: float) -> None:
    attribution = session.attribution
    if attribution.awaited and at > attribution.awaited.since:
        attribution.went_on_by = min(at, attribution.went_on_by or at)  # records come out of order


def _timer(session: Session, changes: RowChanges) -> RunningHook | None:
    if session.ended:
        return None
    if timer := _timer_around_turn(session):
        return timer
    if session.recent_calls and agents.client(session.agent).traits.reports_delivery:
        call = changes.call(session.recent_calls[-1])
        if wait := _wait_of(session, call):
            recorded = call.timing.measured.get(wait.event, {})
            hooks = candidates.matching(session, wait.event, call)
            return _named(wait, [hook for hook in hooks if hook.command not in recorded])
    return None


def _timer_around_turn(session: Session) -> RunningHook | None:
    awaited = session.attribution.awaited
    if awaited is None or session.attribution.went_on_by or not _will_be_told_over(session, awaited):
        return None
    return _named(awaited, _unfinished_around_turn(session, awaited))


def _will_be_told_over(session: Session, wait: RunningHook) -> bool:
    if wait.event == agents.client(session.agent).events.stop:
        return stop_hooks.will_be_told_over(session)
    return session.attribution.tells_going_on


def _named(wait: RunningHook, hooks: list[events.ConfiguredHook]) -> RunningHook | None:
    return replace(wait, name=hook_names.group_name(hooks), estimated=True) if hooks else None


def _unfinished_around_turn(session: Session, wait: RunningHook) -> list[events.ConfiguredHook]:
    def has_run(hook: events.ConfiguredHook) -> bool:
        runs = candidates.recent_runs(session, hook)
        return any(run.at >= wait.since - candidates.SAME_MOMENT for run in runs)

    return [hook for hook in candidates.matching(session, wait.event, None) if not has_run(hook)]


def _wait_of(session: Session, call: Call) -> RunningHook | None:
    timing = call.timing
    if timing.overlapped or timing.settled or timing.recorded_at or call.delivered_at:
        return None
    if call.subagent and call.subagent not in session.running:
        return None
    if call.finished_at is not None:
        return RunningHook("", gap_estimates.after_event(session, call), call.finished_at, call.id)
    if call.started_at and _is_held_before_running(session, call):
        return RunningHook("", agents.client(session.agent).events.before_tool, call.started_at, call.id)
    return None


def _is_held_before_running(session: Session, call: Call) -> bool:
    if not call.hooked or call.status != "running" or call.asked_at or call.approved_at or call.task:
        return False
    # Only the log tells when a slow tool begins to run. Until a quick one ends, it has hardly begun.
    return session.attribution.exact_timing or (call.kind in _QUICK_TOOLS and not call.timing.screened)
