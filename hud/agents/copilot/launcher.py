"""How Copilot CLI is started, and what it takes for one launch."""

import os
from collections.abc import Sequence

from hud.agents import launch_plugin
from hud.agents.arguments import option_value
from hud.agents.copilot import command_line
from hud.agents.protocol import Additions, Launcher, SettingsFinder
from hud.agents.releases import Version
from hud.base import own_hooks
from hud.hookconfig.hook_tables import HooksTable


class CopilotLauncher(Launcher):
    def __init__(self, settings: SettingsFinder) -> None:
        self._settings = settings
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        """It skips a project's hooks in a folder that isn't trusted. A copy too many does no harm."""
        folder = os.path.realpath(option_value(arguments, "-C") or os.curdir)
        hooks = self._settings.find(folder).hooks
        return all(hook.untrusted for hook in hooks if own_hooks.name_of(hook.command))

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        return Additions()

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        return None

    def resume(self, session: str) -> tuple[str, ...] | None:
        return (f"--resume={session}",)

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return self.resume(session)


def add_hooks(arguments: Sequence[str], table: HooksTable) -> Additions:
    return Additions(("--plugin-dir", launch_plugin.write("copilot", table)))
