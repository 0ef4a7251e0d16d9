"""How OpenCode is started."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from hud.agents.arguments import has_option
from hud.agents.opencode import command_line
from hud.agents.opencode.hook_io import HOOK_IO
from hud.agents.plugin_style import loader
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.base.errors import HudError
from hud.hookconfig.documents import as_list, blank_comments
from hud.hookconfig.hook_tables import HooksTable

_SETTINGS = "OPENCODE_CONFIG_CONTENT"  # it adds these to the user's files


class OpenCodeLauncher(Launcher):
    def __init__(self) -> None:
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        return False  # where it does, it ignores those of one launch too

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        if has_option(arguments, "--pure") or os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
            return Additions(notice="in pure mode OpenCode loads no plugin, so there is no HUD and no guard")
        return Additions()

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        return None

    def resume(self, session: str) -> tuple[str, ...] | None:
        return ("--session", session) if re.fullmatch(r"\w[\w-]*", session) else None

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return None  # it goes on working in the session's own folder


def launch_hooks(arguments: Sequence[str], table: HooksTable) -> Additions:
    """The agent's commands inherit the variable, so an OpenCode that one starts is recorded too."""
    settings = _users_settings()
    ours = Path(loader.launch_file(HOOK_IO.name)).as_uri()
    others = [plugin for plugin in as_list(settings.get("plugin", [])) if plugin != ours]
    settings["plugin"] = [*others, ours]
    return Additions(variables=((_SETTINGS, json.dumps(settings, ensure_ascii=False)),))


def _users_settings() -> dict[str, object]:
    try:
        settings = json.loads(blank_comments(os.environ.get(_SETTINGS) or "{}"))
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise HudError(
            f"hud can add nothing to {_SETTINGS}, which is no plain JSON object; use `hud install`"
        )
    return settings
