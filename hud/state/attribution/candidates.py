"""Which of the configured hooks the client runs at an event."""

from functools import lru_cache

from hud import agents
from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.state.attribution import hook_names
from hud.state.attribution.model import HookRun
from hud.state.model import Call, Session

SAME_MOMENT = 0.3  # seconds between the starts of one event's hooks


def matching(session: Session, event: str, call: Call | None, waited: bool = True) -> list[ConfiguredHook]:
    """Other people's hooks that the client runs at this event of this call, and with `waited` waits for."""
    tool = call.name if call else ""
    return list(_matching(session.agent, session.configured, event, tool, waited))


def enabled(session: Session, event: str) -> list[ConfiguredHook]:
    """Ours too."""
    return [hook for hook in session.configured if hook.event == event and not hook.disabled]


def recent_runs(session: Session, hook: ConfiguredHook) -> list[HookRun]:
    known = session.hooks.get(hook_names.key_for(hook.event, hook.command))
    return known.recent if known else []


@lru_cache(maxsize=128)  # every event asks
def _matching(
    agent: str, configured: tuple[ConfiguredHook, ...], event: str, tool: str, waited: bool
) -> tuple[ConfiguredHook, ...]:
    rules = agents.client(agent).rules
    by_command = {}
    for hook in configured:
        if hook.event != event or hook.disabled or own_hooks.name_of(hook.command):
            continue
        if waited and hook.background:
            continue
        if not tool or rules.matches(hook.matcher, tool):
            by_command[hook.command] = hook
    return tuple(by_command.values())
