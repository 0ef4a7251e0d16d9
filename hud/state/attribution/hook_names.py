"""What to call a hook."""

import re

from hud.events import ConfiguredHook
from hud.state.attribution.command_names import short_name as short_name
from hud.state.attribution.model import Hook, HookRun

NAMED_IN_A_GROUP = 3
_SEARCHED_CHARS = 1000
_SCRIPT = re.compile(r"[\w.@+-]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1)\b")


def key_of(hook: Hook) -> str:
    return hook.command if hook.own else key_for(hook.event, hook.command)


def key_for(event: str, command: str) -> str:
    return f"{event} {command}"


def name_of(hook: ConfiguredHook) -> str:
    return hook.label or hook.name or short_name(hook.command)


def unrun(configured: ConfiguredHook) -> Hook:
    """A hook that is known only from the settings."""
    return Hook(configured.command, configured.event, name_of(configured), configured.source)


def of_run(run: HookRun) -> str:
    return run.name or short_name(run.command)


def all_names(hook: Hook) -> list[str]:
    """What a user may have called it: its name can gain a word when a sibling is added."""
    names = [hook.command, hook.name]
    if not hook.candidates and not hook.own:
        names += [
            hook.name.removesuffix(f" ({hook.event})"),
            short_name(hook.command),
            script_of(hook.command),
        ]
    return [name for name in names if name]


def with_event(name: str, event: str) -> str:
    """A name may hold its event already."""
    return f"{name.removesuffix(f' ({event})')} on {event}"


def group_name(hooks: list[ConfiguredHook]) -> str:
    """For something that any of these may have done."""
    if len(hooks) <= NAMED_IN_A_GROUP:
        return " or ".join(map(name_of, hooks))
    named = [name_of(hook) for hook in hooks[: NAMED_IN_A_GROUP - 1]]
    return " or ".join([*named, f"{len(hooks) - len(named)} more"])


def is_mentioned(hook: ConfiguredHook, text: str) -> bool:
    return script_of(hook.command) in _scripts_in(text)


def script_of(command: str) -> str:
    return next(iter(_scripts_in(command)), "")


def _scripts_in(text: str) -> list[str]:
    return _SCRIPT.findall(text[:_SEARCHED_CHARS])
