"""What was probably meant by an event that a client doesn't know."""

from difflib import get_close_matches

from hud.agents import NAMES, hook_io
from hud.diagnose.findings import Finding
from hud.hookconfig.hook_tables import Hook

_LEAST_SIMILARITY = 0.75  # stricter than difflib's default, since many events share a word


def unknown_event(hook: Hook) -> Finding:
    what = f"{hook.event} is an unknown event to {hook.rules.title}: it never runs"
    if meant := _translation(hook) or _respelling(hook):
        fix = f"write {meant}"
    else:
        usual = (hook_io(hook.agent).events.session_start, *_turn_events(hook.agent))
        fix = f"use one of its events, such as {', '.join(usual)}"
    return Finding("error", "unknown_event", what, fix)


def _translation(hook: Hook) -> str:
    """Its client's name for an event that it names as another client would."""
    for agent in NAMES:
        for ours, theirs in zip(_turn_events(hook.agent), _turn_events(agent), strict=True):
            if theirs == hook.event:
                return ours
    return ""


def _respelling(hook: Hook) -> str:
    by_lower_case = {event.lower(): event for event in hook.rules.events}
    close = get_close_matches(hook.event.lower(), by_lower_case, n=1, cutoff=_LEAST_SIMILARITY)
    return by_lower_case[close[0]] if close else ""


def _turn_events(agent: str) -> tuple[str, ...]:
    events = hook_io(agent).events
    return (events.prompt, events.before_tool, events.after_tool, events.stop)
