"""What was probably meant by an event that a client doesn't know."""

from difflib import get_close_matches

from hud.agents import NAMES, hook_io
from hud.diagnose.findings import Finding
from hud.hookconfig.documents import Flaw
from hud.hookconfig.hook_tables import Hook, Problem
from hud.hookconfig.rules import HookRules

_LEAST_SIMILARITY = 0.75  # stricter than difflib's default, since many events share a word


def unknown_event(hook: Hook) -> Finding:
    what = f"{hook.event} is an unknown event to {hook.rules.title}: it never runs"
    return Finding("error", "unknown_event", what, _fix(hook.rules, hook.event))


def as_unknown_event(rules: HookRules, problem: Problem) -> Problem:
    """Where an entry's event is unknown, putting its shape right would not help."""
    if problem.event in ("", "hooks", *rules.events):
        return problem
    cause = f"{problem.event} is an unknown event"
    return problem._replace(flaw=Flaw(cause, _fix(rules, problem.event), problem.flaw.line, "unknown_event"))


def _fix(rules: HookRules, event: str) -> str:
    if meant := _translation(rules, event) or _respelling(rules, event):
        return f"write {meant}"
    usual = (hook_io(rules.agent).events.session_start, *_turn_events(rules.agent))
    return f"use one of its events, such as {', '.join(usual)}"


def _translation(rules: HookRules, event: str) -> str:
    """The client's name for an event that is named as another client would."""
    for agent in NAMES:
        for ours, theirs in zip(_turn_events(rules.agent), _turn_events(agent), strict=True):
            if theirs == event:
                return ours
    return ""


def _respelling(rules: HookRules, event: str) -> str:
    by_lower_case = {known.lower(): known for known in rules.events}
    close = get_close_matches(event.lower(), by_lower_case, n=1, cutoff=_LEAST_SIMILARITY)
    return by_lower_case[close[0]] if close else ""


def _turn_events(agent: str) -> tuple[str, ...]:
    events = hook_io(agent).events
    return (events.prompt, events.before_tool, events.after_tool, events.stop)
