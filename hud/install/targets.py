"""Which settings files a command means."""

import os
import shutil
from contextlib import suppress
from typing import Any, NamedTuple

from hud import agents
from hud.base import paths
from hud.base.errors import HudError
from hud.install import hook_edits, status_line
from hud.install.settings_file import SettingsFile

SCOPES = ("user", "project", "local")


class Target(NamedTuple):
    agent: str
    scope: str
    path: str

    @property
    def setup(self) -> Any:
        return agents.part(self.agent, "setup")

    def read(self) -> SettingsFile:
        return SettingsFile(self.path, self.setup.ALLOWS_COMMENTS)


def find(agent: str, scope: str, directory: str) -> Target | None:
    """The file to edit, or None where the agent has no such scope.

    That is the one at the project's top, unless `directory` has a settings folder of its own.
    """
    nearest_first = _candidates(agent, scope, directory)
    in_use = (target for target in nearest_first if os.path.isdir(os.path.dirname(target.path)))
    return next(in_use, nearest_first[-1]) if nearest_first else None


def read_from(agent: str, directory: str) -> list[Target]:
    """The files that the agent reads when it is started in `directory`."""
    upwards = agents.part(agent, "setup").READ_FROM_SUBFOLDERS
    return [
        target
        for scope in SCOPES
        for target in _candidates(agent, scope, directory)[: None if scope in upwards else 1]
    ]


def found_agents() -> list[str]:
    """The agents that are on PATH or have left their settings folder."""
    return [
        agent
        for agent in agents.NAMES
        if shutil.which(agent) or os.path.isdir(os.path.dirname(agents.part(agent, "setup").user_file()))
    ]


def contents(file: SettingsFile) -> set[str]:
    """The names of hud's hooks in a file, and "statusline" if it has that."""
    names = {entry.name for entry in hook_edits.own_entries(file.document)}
    return names | {status_line.NAME} if status_line.is_present(file.document) else names


def installed(agent: str, directory: str) -> dict[Target, set[str]]:
    """The files with something of hud's that this agent reads when started in `directory`, and what."""
    found = {}
    for target in read_from(agent, directory):
        with suppress(HudError):  # the agent can't read such a file either
            if names := contents(target.read()):
                found[target] = names
    return found


def _candidates(agent: str, scope: str, directory: str) -> list[Target]:
    setup = agents.part(agent, "setup")
    if scope == "user":
        return [Target(agent, scope, os.path.abspath(setup.user_file()))]
    if scope not in setup.PROJECT_FILES:
        return []
    # A home folder, even one kept in git, is no project: its settings are the user's own.
    home = os.path.realpath(os.path.expanduser("~"))
    folders = dict.fromkeys((os.path.realpath(directory), paths.project_root(directory)))
    name = setup.PROJECT_FILES[scope]
    return [Target(agent, scope, os.path.join(folder, name)) for folder in folders if folder != home]
