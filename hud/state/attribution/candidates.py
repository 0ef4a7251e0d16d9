"""Which of the configured hooks the client runs at an event."""

import re
from functools import lru_cache

from hud import agents, events
from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.state.attribution import hook_names
from hud.state.attribution.model import HookRun
from hud.state.model import Call, Session

SAME_MOMENT = 0.3  # seconds between the starts of one event's hooks


def matching(session: Session, event: str, call: Call | None, waited: bool = True) -> list[ConfiguredHook]:
    """Other people's hooks that the client runs at this event of this call, and with `waited` waits for."""
    tool = call.name if call else ""
    hooks = _matching(session.agent, session.configured, event, tool, waited)
    return list({hook.command: hook for hook in hooks if _is_in_play(session, hook, call)}.values())


def note_skills(session: Session, event: events.Event) -> None:
    """A skill's hooks run from when the agent or the user has called on it."""
    if isinstance(event, events.PromptSubmitted) and event.text.startswith("/"):
        said = event.text.split(maxsplit=1)[0]
    elif (
        isinstance(event, events.ToolStarted) and event.name == agents.client(session.agent).traits.skill_tool
    ):
        said = event.summary
    else:
        return
    names = re.findall(r"[\w.-]+", said)
    for hook in session.configured:
        if hook.skill in names and hook.skill not in session.attribution.skills:
            session.attribution.skills.append(hook.skill)


def enabled(session: Session, event: str) -> list[ConfiguredHook]:
    """Ours too."""
    return [hook for hook in session.configured if hook.event == event and not hook.disabled]


def recent_runs(session: Session, hook: ConfiguredHook) -> list[HookRun]:
    known = session.hooks.get(hook_names.key_for(hook.event, hook.command))
    return known.recent if known else []


def _is_in_play(session: Session, hook: ConfiguredHook, call: Call | None) -> bool:
    if hook.skill and hook.skill not in session.attribution.skills:
        return False
    if hook.subagent and not (call and call.role == hook.subagent):
        return False
    if not hook.condition:
        return True
    if call is None:  # on other events, a hook with a condition never runs
        return hook.event in agents.client(session.agent).events.tool_events
    return not _is_ruled_out(session.agent, hook.condition, call.name, call.detail, call.files)


@lru_cache(maxsize=128)  # it may parse the command
def _is_ruled_out(agent: str, condition: str, tool: str, command: str, files: tuple[str, ...]) -> bool:
    return agents.client(agent).rules.rules_out(condition, tool, command, files)


@lru_cache(maxsize=128)  # every event asks
def _matching(
    agent: str, configured: tuple[ConfiguredHook, ...], event: str, tool: str, waited: bool
) -> tuple[ConfiguredHook, ...]:
    rules = agents.client(agent).rules
    found = []
    for hook in configured:
        if hook.event != event or hook.disabled or own_hooks.name_of(hook.command):
            continue
        if waited and hook.background:
            continue
        if not tool or rules.matches(hook.matcher, tool):
            found.append(hook)
    return tuple(found)
