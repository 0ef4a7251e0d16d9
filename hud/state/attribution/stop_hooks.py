"""When the Stop hooks are over. The session is at work until then, so none may be left running."""

from hud import agents, events
from hud.state.model import Session


def follow(session: Session, event: events.Event) -> None:
    attribution = session.attribution
    stop = agents.client(session.agent).events.stop
    if isinstance(event, events.HooksPassed) and event.event == stop:
        attribution.stop_passed_at = max(event.at, attribution.stop_passed_at)
    elif isinstance(event, events.TokensUsed) and not event.subagent:
        attribution.responded_at = max(event.at, attribution.responded_at)
    if attribution.running and (over_at := _over_at(event, stop)):
        # One of ours that was killed never reports its end.
        for key, hook in list(attribution.running.items()):
            if hook.event == stop and hook.since <= over_at:
                del attribution.running[key]


def will_be_told_over(session: Session) -> bool:
    """Whether the client is sure to say when the Stop hooks that have just begun are over."""
    attribution = session.attribution
    if not agents.client(session.agent).traits.records_failures:
        return attribution.tells_going_on
    # Their record follows the last response. Both times are the transcript's, so they can be compared
    # even where our own hook, which nobody waits for, tells of the stop after that record.
    turn = session.turn
    is_being_read = turn is not None and attribution.responded_at >= (turn.resumed_at or turn.started_at)
    return is_being_read and attribution.responded_at > attribution.stop_passed_at


def shows_going_on(event: events.Event) -> bool:
    """Whether the main agent can't be waiting for hooks any more. Background work goes on regardless."""
    if isinstance(event, events.ToolStarted | events.TokensUsed | events.Compacted):
        return not event.subagent
    if isinstance(event, events.StatusSeen):
        return event.status == "idle"
    if isinstance(event, events.TurnEnded):
        return event.outcome != "done"
    return isinstance(event, events.CompactionStarted | events.SessionEnded)


def _over_at(event: events.Event, stop: str) -> float | None:
    has_passed = isinstance(event, events.HooksPassed) and event.event == stop
    if has_passed or isinstance(event, events.PromptSubmitted) or shows_going_on(event):
        return event.at
    return None
