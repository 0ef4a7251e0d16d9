"""Which of a project's hooks are new or changed since someone last looked. Only digests are recorded."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, get_args

from msgspec.structs import replace

from hud import agents
from hud.agents import discovery
from hud.base import files, paths
from hud.base.errors import HudError
from hud.events import ConfiguredHook
from hud.hookconfig.documents import Dialect, read_json, table
from hud.hookconfig.hook_tables import PROJECT_SCOPES

# Each keeps its own record, so that a session which nobody watched can't use up doctor's warning.
Viewer = Literal["session", "doctor"]
# By settings file and by a hook's identity, the marks by which it can be recognised once edited.
Seen = dict[str, dict[str, list[str]]]

_VERSION = 1


def note_seen(
    project: str, hooks: Sequence[ConfiguredHook], viewer: Viewer = "session", record: bool = True
) -> list[ConfiguredHook]:
    """`hooks` with their novelty filled in. The first look at a project only learns what is there."""
    path = _record_path(project)
    on_disk = read_json(path, Dialect()).content
    stored = on_disk or _first_record(project, hooks)
    if stored.get("version", _VERSION) != _VERSION:
        return list(hooks)
    before = table(stored, viewer)
    now = _seen(hooks)
    scripts_before = table(stored, _scripts_key(viewer))
    updated = {**stored, viewer: before | now, _scripts_key(viewer): scripts_before | _scripts(hooks)}
    if record and updated != on_disk:
        _save(path, updated)
    return [
        replace(hook, novelty=_novelty(hook, before, now) or _script_novelty(hook, scripts_before))
        for hook in hooks
    ]


def was_seen(project: str) -> bool:
    return os.path.exists(_record_path(project))


def _first_record(project: str, hooks: Sequence[ConfiguredHook]) -> dict[str, Any]:
    everything = list(hooks)
    for agent in agents.NAMES:
        everything += discovery.configured_hooks(agent, project)
    seen = _seen(everything)
    record: dict[str, Any] = {"version": _VERSION}
    for viewer in get_args(Viewer):
        record[viewer] = seen
        record[_scripts_key(viewer)] = _scripts(everything)
    return record


def _save(path: str, record: dict[str, Any]) -> None:
    with suppress(OSError, HudError):
        files.private_dir(os.path.dirname(path))
        files.replace_file(path, json.dumps(record).encode())


def _record_path(project: str) -> str:
    return paths.state("seen", f"{_digest(paths.project_root(project))}.json")


def _seen(hooks: Sequence[ConfiguredHook]) -> Seen:
    seen: Seen = {}
    for hook in hooks:
        if hook.scope in PROJECT_SCOPES:
            in_file = seen.setdefault(_digest(hook.source), {})
            in_file[_identity(hook)] = _marks(hook)
    return seen


def _novelty(hook: ConfiguredHook, before: dict[str, Any], now: Seen) -> Literal["", "new", "changed"]:
    known = table(before, _digest(hook.source))
    present = table(now, _digest(hook.source))
    if hook.scope not in PROJECT_SCOPES or _identity(hook) in known or discovery.is_ours(hook.command):
        return ""
    # As text, because a damaged record may hold anything there.
    gone = [str(marks) for identity, marks in known.items() if identity not in present]
    if any(mark in marks for marks in gone for mark in _marks(hook)):
        return "changed"
    return "new"


def _scripts_key(viewer: Viewer) -> str:
    return f"{viewer}_scripts"


def _scripts(hooks: Sequence[ConfiguredHook]) -> dict[str, dict[str, str]]:
    """By settings file and by a hook's identity, the digest of its scripts."""
    digests: dict[str, dict[str, str]] = {}
    for hook in hooks:
        if hook.scope in PROJECT_SCOPES:
            digests.setdefault(_digest(hook.source), {})[_identity(hook)] = hook.scripts_digest
    return digests


def _script_novelty(hook: ConfiguredHook, before: dict[str, Any]) -> Literal["", "changed"]:
    """A script that has gone has a finding of its own, and the record of an earlier hud has no scripts."""
    known = table(before, _digest(hook.source)).get(_identity(hook))
    if hook.scripts_digest and known not in (None, hook.scripts_digest):
        return "changed"
    return ""


def _identity(hook: ConfiguredHook) -> str:
    return _digest(hook.name, hook.command)


def _marks(hook: ConfiguredHook) -> list[str]:
    if hook.name:
        return [_digest(hook.command), _digest(hook.name)]
    return [_digest(hook.command), _digest(hook.event, hook.matcher)]


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
