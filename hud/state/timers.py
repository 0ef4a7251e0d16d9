"""Which of other people's hooks the agent is probably waiting for right now."""

from msgspec.structs import replace

from hud import events
from hud.agents.traits import traits_of
from hud.state import suspects
from hud.state.model import Call, Ledger, RunningHook, Session

KEY = "gap"

_QUICK_TOOLS = ("read", "write")
_SIGNS_OF_GOING_ON = (
    events.ToolEvent,
    events.TokensUsed,
    events.Compacted,
    events.TurnEnded,
    events.SessionEnded,
)


def follow(session: Session, ledger: Ledger, event: events.Event) -> None:
    _follow_turn(session, event)
    wait, call = session.awaited if session.tells_going_on and session.went_on_by is None else None, None
    if wait is None and session.recent_calls and traits_of(session.agent).reports_delivery:
        call = ledger.calls[session.recent_calls[-1]]
        wait = _wait_of(session, call)
    if wait and not session.ended and (hooks := _unfinished(session, wait, call)):
        session.running_hooks[KEY] = replace(wait, name=suspects.names(hooks), estimated=True)
    else:
        session.running_hooks.pop(KEY, None)


def _unfinished(session: Session, wait: RunningHook, call: Call | None) -> list[events.ConfiguredHook]:
    def has_run(hook: events.ConfiguredHook) -> bool:
        if call:
            return any(entry[:2] == (wait.event, hook.command) for entry in call.measured)
        return any(run.at >= wait.since - suspects.SAME_MOMENT for run in suspects.runs_of(session, hook))

    return [hook for hook in suspects.matching(session, wait.event, call) if not has_run(hook)]


def _follow_turn(session: Session, event: events.Event) -> None:
    """`session.status` is still that before the event."""
    traits = traits_of(session.agent)
    if isinstance(event, events.PromptSubmitted):
        # A prompt typed in mid-turn waits in a queue, for no hook's fault.
        queued = session.status in ("working", "waiting")
        refused = session.turn and session.turn.ended_at
        session.awaited = None if queued or refused else RunningHook("", traits.prompt, event.at)
        session.went_on_by = None
    elif isinstance(event, events.TurnEnded) and not event.from_transcript:
        if event.outcome == "done" and not traits.records_failures:  # else its stop hooks have records
            session.awaited, session.went_on_by = RunningHook("", traits.stop, event.at), None
        else:
            session.went_on_by = session.went_on_by or event.at
    elif session.awaited and isinstance(event, _SIGNS_OF_GOING_ON) and event.at > session.awaited.since:
        session.went_on_by = min(event.at, session.went_on_by or event.at)  # records come out of order


def _wait_of(session: Session, call: Call) -> RunningHook | None:
    traits = traits_of(session.agent)
    if call.confounded or call.settled or call.recorded_at or call.delivered_at:
        return None
    if call.finished_at is not None:
        event = traits.after_failure if call.status == "failed" else traits.after_tool
        return RunningHook("", event, call.finished_at, call.id)
    # Only the log tells when a slow tool begins to run. Until a quick one ends, it has hardly begun.
    can_tell = session.exact_timing or (call.kind in _QUICK_TOOLS and not call.screened)
    if can_tell and call.status == "running" and call.started_at and not (call.asked_at or call.approved_at):
        return RunningHook("", traits.before_tool, call.started_at, call.id)
    return None
