"""The hooks that a project shares with its team, or that one plugin or settings file holds."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from hud.agents import NAMES, client, discovery, hook_io
from hud.base import paths
from hud.base.errors import HudError
from hud.hookconfig.hook_tables import Found


class Source(NamedTuple):
    agent: str
    directory: str  # where its client starts
    found: Found


def at(path: str, agents: Sequence[str]) -> list[Source]:
    """`path` is a project, a plugin, a marketplace of plugins, or a file of one of those."""
    folder, name = os.path.split(os.path.abspath(path))
    path = os.path.join(os.path.realpath(folder), name)  # a linked file belongs where the link is
    if os.path.isdir(path):
        return [_in_folder(os.path.realpath(path), agent, borrowed=len(agents) == 1) for agent in agents]
    if not os.path.isfile(path):
        raise HudError(f"{path} is not a file or a folder; name a project, a plugin or a settings file")
    return _in_plugin_file(path, agents) or [_in_settings_file(path, agents)]


def around(directory: str, agents: Sequence[str]) -> list[Source]:
    """Those of the project that holds `directory`."""
    is_chosen = len(agents) == 1
    return [_in_folder(discovery.starting_folder(agent, directory), agent, is_chosen) for agent in agents]


def _in_folder(folder: str, agent: str, borrowed: bool) -> Source:
    """A client answers for another's plugin only where the user has asked for that client."""
    settings = client(agent).settings
    start = folder
    if os.path.basename(folder) == hook_io(agent).settings_folder:
        start = os.path.dirname(folder)
    found = settings.find_shared(start)
    for root in settings.plugins_in(folder, borrowed):
        of_plugin = settings.find_in_plugin(root)
        found.hooks.extend(of_plugin.hooks)
        found.problems.extend(of_plugin.problems)
    return Source(agent, start, found)


def _in_plugin_file(path: str, agents: Sequence[str]) -> list[Source]:
    """A plugin's manifest and its hooks file lie at its top or one folder down."""
    folder = os.path.dirname(path)
    if _owner_by_folder(path):
        return []
    for root in (folder, os.path.dirname(folder)):
        sources = []
        for agent in agents:
            settings = client(agent).settings
            if root in settings.plugins_in(root, borrowed=len(agents) == 1):
                found = settings.find_in_plugin(root)
                if _is_part_of(found, path):
                    sources.append(Source(agent, root, found))
        if sources:
            return sources
    return []


def _is_part_of(plugin: Found, path: str) -> bool:
    is_manifest = path.endswith(("plugin.json", "extension.json"))
    holds_hooks = any(hook.source == path for hook in plugin.hooks)
    return is_manifest or holds_hooks or any(problem.path == path for problem in plugin.problems)


def _in_settings_file(path: str, agents: Sequence[str]) -> Source:
    folder = os.path.dirname(path)
    owner = _owner_by_folder(path)
    directory = os.path.dirname(folder) if owner else paths.project_root(folder)
    if len(agents) == 1:
        owner = agents[0]
    agent = owner or _likeliest_reader(path, agents)
    return Source(agent, directory, client(agent).settings.find_in_file(path, _scope(path, agent, directory)))


def _owner_by_folder(path: str) -> str:
    folder = os.path.basename(os.path.dirname(path))
    return next((agent for agent in NAMES if hook_io(agent).settings_folder == folder), "")


def _scope(path: str, agent: str, directory: str) -> str:
    setup = client(agent).setup
    if os.path.realpath(path) == os.path.realpath(setup.user_file()):
        return "user"
    scopes = {os.path.join(directory, name): scope for scope, name in setup.project_files.items()}
    return scopes.get(path, "project")


def _likeliest_reader(path: str, agents: Sequence[str]) -> str:
    """The client that can use most of its hooks; of equals, the first."""

    def usable(agent: str) -> int:
        hooks = client(agent).settings.find_in_file(path, "project").hooks
        return len([hook for hook in hooks if hook.event in hook.rules.events])

    return max(agents, key=usable)
