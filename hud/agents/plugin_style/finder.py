"""Finds hud's own hooks in its loaders. Other plugins are programs, of which nothing can be told."""

import os

from hud.agents.plugin_style import loader
from hud.agents.protocol import Client, SettingsFinder
from hud.agents.registrations import registrations
from hud.base import own_hooks, paths
from hud.hookconfig.documents import MAX_BYTES, Flaw
from hud.hookconfig.hook_tables import Found, Hook, Problem


class LoaderFinder(SettingsFinder):
    needs_trust = ("project",)
    managed_folder = ""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.trust_step = f"start `{client.name}` anew, and trust the project if it asks"

    def find(self, directory: str) -> Found:
        found = self.find_in_file(self._client.setup.user_file(), "user")
        shared = self.find_shared(directory)
        return Found(found.hooks + shared.hooks, found.problems + shared.problems, [])

    def find_shared(self, directory: str) -> Found:
        setup = self._client.setup
        found = Found([], [], [])
        for scope, name in setup.project_files.items():
            folders = [directory]
            if scope in setup.read_from_subfolders:
                folders.append(paths.project_root(directory))
            for folder in dict.fromkeys(folders):
                in_file = self.find_in_file(os.path.join(folder, name), scope)
                found.hooks.extend(in_file.hooks)
                found.problems.extend(in_file.problems)
        return found

    def find_in_file(self, path: str, scope: str) -> Found:
        content = _read(path)
        wanted = loader.hooks_in(content)
        if wanted is None:
            return Found([], [], [])
        found = Found(self._hooks(wanted, path, scope), [], [])
        if not loader.is_unedited(self._client.name, content):
            fix = f"run: hud install --agent {self._client.name} --scope {scope}"
            flaw = Flaw("hud's plugin file was edited, or is another release's", fix, kind="install_foreign")
            found.problems.append(Problem(path, flaw, "it may not work"))
        return found

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        return []

    def find_in_plugin(self, root: str) -> Found:
        return Found([], [], [])

    def _hooks(self, wanted: loader.Hooks, path: str, scope: str) -> list[Hook]:
        """Each with the command that does what the plugin does."""
        origin = "project" if scope == "project" else ""
        hooks = []
        for name, event, matcher in registrations(self._client):
            if name in wanted:
                command = own_hooks.portable_command(self._client.name, name, origin)
                handler = {"type": "command", "command": command, "timeout": wanted[name]}
                is_awaited = name not in own_hooks.SCRIPTS
                hook = Hook(self._client.rules, event, matcher, handler, path, scope)
                hooks.append(hook._replace(background=not is_awaited))
        return hooks


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_BYTES)
    except OSError:
        return ""
