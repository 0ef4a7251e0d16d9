"""The session's record of each hook that has run."""

import glob
import re
from fnmatch import fnmatchcase

from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.state.attribution import candidates, hook_names
from hud.state.attribution.model import Hook
from hud.state.changes import RowChanges
from hud.state.model import Session

MAX_HOOKS = 200
UNNAMED = "unnamed hook"
OVERFLOW = "other hooks"

_FOLDER_VARIABLE = re.compile(r"\$\{\w*(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR|SKILL_DIR)\}")


def for_command(session: Session, changes: RowChanges, command: str, event: str) -> Hook:
    """That of a hook which a source calls `command`. This may be just its name."""
    if known := session.hooks.get(hook_names.key_for(event, command)):
        return known
    configured = _configured(session, command, event)
    if configured:
        command = configured.command
    elif met := _met_in_other_form(session, command, event):
        return met
    if own_name := own_hooks.name_of(command):
        return for_own(session, changes, own_name, event)
    if len(session.hooks) >= MAX_HOOKS:
        return _known_or_added(session, changes, Hook(OVERFLOW, "", OVERFLOW))
    hook = Hook(command or UNNAMED, event, hook_names.short_name(command) or UNNAMED)
    if configured:
        hook.name = hook_names.name_of(configured) or hook.name
        hook.source_file = configured.source
    return _known_or_added(session, changes, hook)


def for_own(session: Session, changes: RowChanges, name: str, event: str) -> Hook:
    if known := session.hooks.get(name):
        return known
    files = (hook.source for hook in session.configured if own_hooks.name_of(hook.command) == name)
    return _known_or_added(session, changes, Hook(name, event, name, next(files, ""), own=True))


def for_any_of(session: Session, changes: RowChanges, event: str, hooks: list[ConfiguredHook]) -> Hook:
    """One hook's record, or that of a group where several may be meant."""
    commands = tuple(hook.command for hook in hooks)
    group = for_command(session, changes, " or ".join(commands), event)
    if len(hooks) > 1 and group.command != OVERFLOW:
        group.candidates = commands
        group.name = hook_names.group_name(hooks)
        group.source_file = ", ".join(dict.fromkeys(hook.source for hook in hooks))
        changes.save_hook(group)
    return group


def forget_if_unused(session: Session, changes: RowChanges, hook: Hook) -> None:
    if not hook.recent and not hook.older.runs:
        del session.hooks[hook_names.key_of(hook)]
        changes.hooks[hook.number] = None


def _known_or_added(session: Session, changes: RowChanges, hook: Hook) -> Hook:
    key = hook_names.key_of(hook)
    if key not in session.hooks:
        session.attribution.hooks_met += 1
        hook.number = session.attribution.hooks_met
        session.hooks[key] = hook
        changes.save_hook(hook)
    return session.hooks[key]


def _configured(session: Session, said: str, event: str) -> ConfiguredHook | None:
    said = said.replace("␤", "\n")  # as Claude Code writes a command of several lines
    for hook in candidates.enabled(session, event):
        if said and said in (hook.command, hook.name, hook.command.removeprefix(f"{hook.type}: ")):
            return hook
    return next(
        (hook for hook in candidates.enabled(session, event) if _expands_to(hook.command, said)), None
    )


def _met_in_other_form(session: Session, command: str, event: str) -> Hook | None:
    """For a plugin that was given on the client's command line."""
    for hook in session.hooks.values():
        if hook.event != event or hook.source_file:
            continue
        if _expands_to(hook.command, command) or _expands_to(command, hook.command):
            return hook
    return None


def _expands_to(written: str, logged: str) -> bool:
    """A log has a plugin's folder where its settings and the transcript have a variable."""
    pieces = _FOLDER_VARIABLE.split(written)
    return len(pieces) > 1 and fnmatchcase(logged, "/*".join(map(glob.escape, pieces)))
