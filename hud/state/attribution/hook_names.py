"""What to call a hook."""

import posixpath
import re

from hud.events import ConfiguredHook
from hud.state.attribution.model import Hook

NAMED_IN_A_GROUP = 3
_SEARCHED_CHARS = 1000
_SCRIPT = re.compile(r"[\w.@+-]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|ps1)\b")


def key_of(hook: Hook) -> str:
    return hook.command if hook.own else key_for(hook.event, hook.command)


def key_for(event: str, command: str) -> str:
    return f"{event} {command}"


def name_of(hook: ConfiguredHook) -> str:
    return hook.name or short_name(hook.command)


def unrun(configured: ConfiguredHook) -> Hook:
    """A hook that is known only from the settings."""
    return Hook(configured.command, configured.event, name_of(configured), configured.source)


def short_name(command: str) -> str:
    """A script's file name if the command runs one, else the command with its program's folder left off."""
    if script := script_of(command):
        return script
    program, _, arguments = command.strip().partition(" ")
    program = posixpath.basename(program).strip("\"'")
    return f"{program} {arguments}".strip()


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
