"""What `hud install` registers with Qwen Code, and where."""

import os

from hud.agents.claude_style.setup import ClaudeStyleSetup
from hud.agents.protocol import Setup
from hud.agents.qwen.rules import MILLISECONDS_FROM, QwenRules
from hud.agents.qwen.settings import QwenSettings

_PROJECT_FILES = {"project": ".qwen/settings.json"}


class QwenSetup(Setup):
    allows_comments = True
    project_files = _PROJECT_FILES
    read_from_subfolders = ()
    captured_events = tuple(event for event in ClaudeStyleSetup.captured_events if event in QwenRules.events)
    edit_matcher = "^(write_file|edit|notebook_edit)$"
    next_step = "Restart open sessions of Qwen Code."
    plugin_update = None

    def __init__(self, settings: QwenSettings) -> None:
        self._settings = settings

    def user_file(self) -> str:
        return os.path.join(self._settings.home(), "settings.json")

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        """None is async: past ten at once, the client skips those."""
        timeout = seconds if seconds < MILLISECONDS_FROM else seconds * 1000
        return {"name": f"hud-{name}", "timeout": timeout}

    def pinned_groups(self, path: str, event: str) -> set[int]:
        return set()
