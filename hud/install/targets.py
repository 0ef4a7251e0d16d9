"""Which settings files a command means."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from hud import agents
from hud.agents import versions
from hud.agents.plugin_style import loader
from hud.agents.protocol import Client
from hud.base import paths
from hud.base.errors import HudError
from hud.install import hook_edits, status_line
from hud.install.record import InstallRecord
from hud.install.settings_file import SettingsFile, TextFile

SCOPES = ("user", "project", "local")


class Target(NamedTuple):
    agent: str
    scope: str
    path: str

    @property
    def client(self) -> Client:
        return agents.client(self.agent)

    @property
    def is_loader(self) -> bool:
        """Whether the whole file is hud's, and loads its plugin."""
        return not self.client.rules.has_command_hooks

    def parts(self) -> set[str]:
        """What it has of hud's. Raises HudError."""
        if self.is_loader:
            return set(loader.hooks_in(TextFile(self.path).text) or ())
        return parts_in(self.read())

    def read(self) -> SettingsFile:
        return SettingsFile(self.path, self.client.setup.allows_comments)


def find(agent: str, scope: str, directory: str) -> Target | None:
    """The file to edit, or None where the agent has no such scope.

    That is the one at the project's top, unless `directory` has a settings folder of its own.
    """
    nearest_first = _candidates(agent, scope, directory)
    if not nearest_first:
        return None
    for target in nearest_first:
        if _has_folder(target.path):
            return target
    return nearest_first[-1]


def find_all(names: Sequence[str], scope: str, directory: str) -> list[Target]:
    """The file of each of these agents that has such a scope. Raises HudError if there is none."""
    found = []
    for name in dict.fromkeys(names):
        if target := find(name, scope, directory):
            found.append(target)
    if found:
        return found
    if any(scope in agents.client(name).setup.project_files for name in names):
        raise HudError("your home folder is not a project; change to one, or use --scope user")
    raise HudError(f"there are no {scope} settings for {' or '.join(names)}; use --scope project or user")


def recorded(installs: InstallRecord) -> list[Target]:
    return [Target(record.agent, record.scope, path) for path, record in installs.files.items()]


def read_from(agent: str, directory: str) -> list[Target]:
    """The files that the agent reads when it is started in `directory`."""
    found = []
    for scope in SCOPES:
        nearest_first = _candidates(agent, scope, directory)
        if scope in agents.client(agent).setup.read_from_subfolders:
            found += nearest_first
        else:
            found += nearest_first[:1]
    return found


def found_agents() -> list[str]:
    """The agents that are on PATH or have left their settings folder."""
    return [
        agent
        for agent in agents.NAMES
        if versions.is_on_path(agent) or os.path.isdir(agents.client(agent).setup.own_folder())
    ]


def parts_in(file: SettingsFile) -> set[str]:
    """The names of hud's hooks in a file, and "statusline" if it has that."""
    names = {entry.name for entry in hook_edits.own_entries(file.document)}
    if status_line.is_present(file.document):
        names.add(status_line.NAME)
    return names


def installed(agent: str, directory: str) -> dict[Target, set[str]]:
    """The files with something of hud's that this agent reads when started in `directory`, and what."""
    found = {}
    for target in read_from(agent, directory):
        with suppress(HudError):  # the agent can't read such a file either
            if names := target.parts():
                found[target] = names
    return found


def _has_folder(path: str) -> bool:
    return os.path.isdir(os.path.dirname(path))


def _candidates(agent: str, scope: str, directory: str) -> list[Target]:
    setup = agents.client(agent).setup
    if scope == "user":
        return [Target(agent, scope, os.path.abspath(setup.user_file()))]
    if scope not in setup.project_files:
        return []
    # A home folder, even one kept in git, is no project: its settings are the user's own.
    home = os.path.realpath(os.path.expanduser("~"))
    folders = dict.fromkeys((os.path.realpath(directory), paths.project_root(directory)))
    name = setup.project_files[scope]
    return [Target(agent, scope, os.path.join(folder, name)) for folder in folders if folder != home]
