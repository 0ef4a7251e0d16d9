"""How pi is started."""

import re
from collections.abc import Sequence

from hud.agents.pi import command_line
from hud.agents.plugin_style import loader
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.hookconfig.hook_tables import HooksTable

_SESSION_ID = re.compile(r"[A-Za-z0-9][\w.-]*(?<!\.jsonl)")  # anything else it takes for a path or an option


class PiLauncher(Launcher):
    def __init__(self) -> None:
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        return True  # so may its settings, or distrust of the project; and a second copy does nothing

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        return Additions()

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        return None

    def resume(self, session: str) -> tuple[str, ...] | None:
        return ("--session", session) if _SESSION_ID.fullmatch(session) else None

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return None  # it would make a fork, under another id


def launch_hooks(arguments: Sequence[str], table: HooksTable) -> Additions:
    return Additions(arguments=("--extension", loader.launch_file("pi")))
