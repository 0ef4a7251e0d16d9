"""How the client is started, and what it takes for one launch."""

import os
from collections.abc import Sequence

from hud.agents import launch_plugin
from hud.agents.arguments import has_option
from hud.agents.claude_style import command_line
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.hookconfig import plugins
from hud.hookconfig.hook_tables import HooksTable

_TMUX_VARIABLES = {"CLAUDE_CODE_TMUX_TRUECOLOR": "1"}  # or it drops to 256 colours there


class ClaudeStyleLauncher(Launcher):
    tmux_variables = _TMUX_VARIABLES

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        return has_option(arguments, "--setting-sources")

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        return Additions()

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        if _user_has_debug_log(arguments):
            return None
        return Additions(("--debug-file", path))

    def resume(self, session: str) -> tuple[str, ...] | None:
        return ("--resume", session)

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return self.resume(session)


def add_hooks(agent: str, arguments: Sequence[str], table: HooksTable) -> Additions:
    folder = launch_plugin.write(agent, table)
    if not has_option(arguments, "--settings"):
        return Additions(("--settings", os.path.join(folder, plugins.DEFAULT_FILE)))
    # Only one --settings counts, and a merged copy would move the paths in the user's permission rules.
    return Additions(("--plugin-dir", folder))


def _user_has_debug_log(arguments: Sequence[str]) -> bool:
    if os.environ.get("DEBUG") in ("1", "true") or os.environ.get("CLAUDE_CODE_DEBUG_LOGS_DIR"):
        return True
    return has_option(arguments, "-d", "--debug", "--debug-file")
