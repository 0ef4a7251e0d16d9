"""How Copilot CLI is started, and what it takes for one launch."""

from collections.abc import Sequence

from hud.agents import launch_plugin
from hud.agents.copilot import command_line
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.hookconfig.hook_tables import HooksTable


class CopilotLauncher(Launcher):
    def __init__(self) -> None:
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        return False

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
