"""Every hook that a client would find, and which of a project's are new since someone last looked."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from hud.agents import NAMES, part
from hud.agents.documents import Dialect, read_json, table
from hud.agents.hook_tables import Found, Hook
from hud.agents.traits import traits_of
from hud.base import files, own_hooks, paths
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import storable
from hud.events import ConfiguredHook

# Each keeps its own record, so that a session which nobody watched can't use up doctor's warning.
Viewer = Literal["session", "doctor"]

_VERSION = 1
_PROJECT_SCOPES = ("project", "local")
_EACH_USERS_FOLDER = '"${XDG_DATA_HOME:-$HOME/.local/share}/hud/hooks"'


def find(agent: str, directory: str) -> Found:
    """All that `agent` would load if it were started in `directory`."""
    found: Found = part(agent, "settings").find(os.path.realpath(directory))
    return found


def starting_folder(agent: str, directory: str) -> str:
    """Where a person in `directory` most likely starts `agent`: the nearest folder with settings for it."""
    root, folder = paths.project_root(directory), os.path.realpath(directory)
    while folder != root and not os.path.isdir(os.path.join(folder, part(agent, "settings").FOLDER)):
        folder = os.path.dirname(folder)
    return folder


def configured_hooks(agent: str, project: str) -> list[ConfiguredHook]:
    """The hooks of a session started in the folder `project`, fit to be stored. Never raises."""
    try:
        hooks = find(agent, project).hooks if agent in NAMES else []
        return [replace(summarise(hook), obstacle=_kept(_obstacle(hook, project))) for hook in hooks]
    except (OSError, ValueError):  # such as a NUL in a path that some file names
        return []


def summarise(hook: Hook) -> ConfiguredHook:
    return ConfiguredHook(
        event=_kept(hook.event),
        command=_kept(hook.command),
        source=_kept(hook.source),
        matcher=_kept(hook.matcher),
        name=_kept(hook.name),
        description=_kept(hook.text("description")),
        timeout_ms=hook.timeout_ms,
        disabled=bool(hook.disabled),
        background=hook.background,
        scope=hook.scope,
    )


def note_seen(
    project: str, hooks: Sequence[ConfiguredHook], viewer: Viewer = "session", record: bool = True
) -> list[ConfiguredHook]:
    """`hooks` with their novelty filled in. The first look at a project only learns what is there."""
    path = _record_path(project)
    stored = read_json(path, Dialect()).content
    if stored.get("version", _VERSION) != _VERSION:
        return list(hooks)
    if not stored:
        everything = [*hooks, *(hook for agent in NAMES for hook in configured_hooks(agent, project))]
        stored = {"version": _VERSION, **dict.fromkeys(("session", "doctor"), _marks(everything))}
    before, now = table(stored, viewer), _marks(hooks)
    if record:
        with suppress(OSError, HudError):
            files.private_dir(os.path.dirname(path))
            files.replace_file(path, json.dumps({**stored, viewer: before | now}).encode())
    return [replace(hook, novelty=_novelty(hook, before, now)) for hook in hooks]


def was_seen(project: str) -> bool:
    return os.path.exists(_record_path(project))


def is_ours(command: str) -> bool:
    """Whether a command is exactly one that `hud install` writes; a look-alike is someone else's."""
    name = own_hooks.name_of(command)
    if name is None:
        return False
    plain = re.sub(r" hud_origin=\w+;", ";", command, count=1)
    plain = plain.replace(_EACH_USERS_FOLDER, shlex.quote(paths.installed_hooks()), 1)
    return any(plain == own_hooks.command(paths.installed_hooks(), agent, name) for agent in NAMES)


def _obstacle(hook: Hook, directory: str) -> str:
    """Where a client keeps quiet about a hook that can't start, the disk has to tell."""
    if traits_of(hook.agent).records_failures or hook.disabled or own_hooks.name_of(hook.command):
        return ""
    from hud.agents import starting  # loads the shell parser

    found = starting.obstacle_on_disk(hook, directory) if hook.is_command else None
    return f"{found.text}; {found.fix}" if found else ""


def _kept(text: str) -> str:
    return redact(storable(text))


def _record_path(project: str) -> str:
    return paths.state("seen", f"{_digest(paths.project_root(project))}.json")


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _marks(hooks: Sequence[ConfiguredHook]) -> dict[str, dict[str, list[str]]]:
    """By settings file and identity, the traits by which an edited hook can be recognised."""
    marks: dict[str, dict[str, list[str]]] = {}
    for hook in hooks:
        if hook.scope in _PROJECT_SCOPES:
            marks.setdefault(_digest(hook.source), {})[_digest(hook.name, hook.command)] = _traits(hook)
    return marks


def _traits(hook: ConfiguredHook) -> list[str]:
    return [_digest(hook.command), _digest(hook.name) if hook.name else _digest(hook.event, hook.matcher)]


def _novelty(hook: ConfiguredHook, before: object, now: object) -> Literal["", "new", "changed"]:
    known, present = table(before, _digest(hook.source)), table(now, _digest(hook.source))
    if (
        hook.scope not in _PROJECT_SCOPES
        or _digest(hook.name, hook.command) in known
        or is_ours(hook.command)
    ):
        return ""
    gone = [str(traits) for identity, traits in known.items() if identity not in present]
    return "changed" if any(trait in traits for traits in gone for trait in _traits(hook)) else "new"
