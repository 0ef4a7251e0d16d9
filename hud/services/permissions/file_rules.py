"""The narrowest rules for reading and editing files."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from hud import agents
from hud.agents.allow_protocol import Files, NoRule, Rule
from hud.base.request import ToolRequest
from hud.services.permissions import vetting

MOST_RULES = 8
# With the wildcard's suffix, these stand for the files of that kind that the guard protects by name.
_SENSITIVE_STEMS = ("credentials", "secrets", "settings", "service-account", "token", "auth")


def cover(agent: str, project: str, files: Iterable[str], writes: bool) -> list[Rule]:
    """The files of one folder and one suffix share a wildcard, unless it would take in a guarded file."""
    alike: dict[Files, list[str]] = defaultdict(list)
    for file in sorted(set(files)):
        vetting.require_whole(file)
        vetting.require_printable(file)
        path = os.path.normpath(os.path.join(project, file))
        alike[Files(os.path.dirname(path), suffix=os.path.splitext(path)[1])].append(path)
    _judge(agent, project, [path for paths in alike.values() for path in paths], writes)
    chosen = []
    for pattern, paths in alike.items():
        if len(paths) > 1 and _is_safe(agent, project, pattern, writes):
            chosen.append(pattern)
        else:
            chosen += [Files(pattern.folder, name=os.path.basename(path)) for path in paths]
    if len(chosen) > MOST_RULES:
        raise NoRule("they were many files, and the whole folder would allow too much")
    syntax = agents.client(agent).allow_rules
    return [syntax.for_files(project, each, writes) for each in chosen]


def _is_safe(agent: str, project: str, pattern: Files, writes: bool) -> bool:
    inside = os.path.relpath(pattern.folder, project)
    is_hidden_or_outside = inside != "." and any(part.startswith(".") for part in inside.split("/"))
    if is_hidden_or_outside or not pattern.suffix:
        return False
    names = [stem + pattern.suffix for stem in _SENSITIVE_STEMS]
    with suppress(OSError):
        names += [name for name in os.listdir(pattern.folder) if name.endswith(pattern.suffix)]
    try:
        _judge(agent, project, [os.path.join(pattern.folder, name) for name in names], writes)
    except NoRule:
        return False
    return True


def _judge(agent: str, project: str, paths: list[str], writes: bool) -> None:
    tool = ToolRequest("", "write" if writes else "read", paths=tuple(paths))
    vetting.require_guards_consent(agent, project, [tool])
