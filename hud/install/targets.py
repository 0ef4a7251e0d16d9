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
    """The agent's file for that scope, or None where it has none."""
    setup = agents.part(agent, "setup")
    user_file = os.path.abspath(setup.user_file())
    if scope == "user":
        return Target(agent, scope, user_file)
    home, root = os.path.realpath(os.path.expanduser("~")), paths.project_root(directory)
    if root == home:  # a home folder kept in git doesn't make one project of all below it
        root = os.path.realpath(directory)
    if root == home or scope not in setup.PROJECT_FILES:
        return None
    return Target(agent, scope, os.path.join(root, setup.PROJECT_FILES[scope]))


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
    for scope in SCOPES:
        with suppress(HudError):  # the agent can't read such a file either
            if (target := find(agent, scope, directory)) and (names := contents(target.read())):
                found[target] = names
    return found
