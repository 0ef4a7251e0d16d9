"""Which of other people's hooks the agent is probably waiting for right now."""

from msgspec.structs import replace

from hud import agents, events
from hud.state.attribution import candidates, gap_estimates, hook_names
from hud.state.attribution.model import RunningHook
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

KEY = "gap"  # in `Attribution.running`

_QUICK_TOOLS = ("read", "write")
_SIGNS_OF_GOING_ON = (
    events.ToolEvent,
    events.TokensUsed,
    events.Compacted,
    events.TurnEnded,
    events.SessionEnded,
)


def follow(session: Session, changes: RowChanges, event: events.Event, was_busy: bool) -> None:
    """`was_busy`: a turn was under way before this event."""
    if isinstance(event, events.PromptSubmitted) and not event.from_transcript:
        _await_prompt_hooks(session, event, was_busy)
    elif isinstance(event, events.TurnEnded) and not event.from_transcript:
        _await_stop_hooks(session, event)
    elif isinstance(event, _SIGNS_OF_GOING_ON):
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
    client = agents.client(session.agent)
    if event.outcome == "done" and not client.traits.records_failures:  # else its stop hooks have records
        attribution.awaited = RunningHook("", client.events.stop, event.at)
        attribution.went_on_by = None
    else:
        attribution.went_on_by = attribution.went_on_by or event.at


def _note_going_on(session: Session, at: float) -> None:
    attribution = session.attribution
    if attribution.awaited and at > attribution.awaited.since:
        attribution.went_on_by = min(at, attribution.went_on_by or at)  # records come out of order


def _timer(session: Session, changes: RowChanges) -> RunningHook | None:
    attribution = session.attribution
    if session.ended:
        return None
    if attribution.awaited and attribution.tells_going_on and attribution.went_on_by is None:
        return _named(attribution.awaited, _unfinished_around_turn(session, attribution.awaited))
    if session.recent_calls and agents.client(session.agent).traits.reports_delivery:
        call = changes.call(session.recent_calls[-1])
        if wait := _wait_of(session, call):
            recorded = call.timing.measured.get(wait.event, {})
            hooks = candidates.matching(session, wait.event, call)
            return _named(wait, [hook for hook in hooks if hook.command not in recorded])
    return None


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
    if call.finished_at is not None:
        return RunningHook("", gap_estimates.after_event(session, call), call.finished_at, call.id)
    if call.started_at and _is_held_before_running(session, call):
        return RunningHook("", agents.client(session.agent).events.before_tool, call.started_at, call.id)
    return None


def _is_held_before_running(session: Session, call: Call) -> bool:
    if not call.hooked or call.status != "running" or call.asked_at or call.approved_at:
        return False
    # Only the log tells when a slow tool begins to run. Until a quick one ends, it has hardly begun.
    return session.attribution.exact_timing or (call.kind in _QUICK_TOOLS and not call.timing.screened)
