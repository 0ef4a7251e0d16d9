"""What `hud install` registers with Gemini CLI, and where."""

import os

from hud.agents.gemini.home import home
from hud.agents.protocol import Setup

_PROJECT_FILES = {"project": ".gemini/settings.json"}
_CAPTURE_MATCHERS = {"PreCompress": "manual"}  # "auto" fires before every request


class GeminiSetup(Setup):
    allows_comments = True
    project_files = _PROJECT_FILES
    read_from_subfolders = ()
    # Never AfterModel, which fires for every streamed chunk.
    captured_events = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "Notification", "PreCompress")
    capture_matchers = _CAPTURE_MATCHERS
    edit_matcher = "^(write_file|replace)$"
    next_step = (
        "Gemini CLI runs no hooks, not even your own, in a folder that you haven't trusted. "
        "Answer its question at start, or use /permissions there. Restart open sessions."
    )
    plugin_update = None

    def user_file(self) -> str:
        return os.path.join(home(), "settings.json")

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        # Without a name, Gemini shows the whole command while a hook runs.
        return {"name": f"hud-{name}", "timeout": seconds * 1000}

    def pinned_groups(self, path: str, event: str) -> set[int]:
        return set()
