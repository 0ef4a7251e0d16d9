"""What `hud install` registers with Copilot CLI, and where."""

import os

from hud.agents.copilot.home import home
from hud.agents.protocol import Setup

_PROJECT_FILES = {"project": ".github/hooks/hud.json", "local": ".github/copilot/settings.local.json"}


class CopilotSetup(Setup):
    allows_comments = False
    project_files = _PROJECT_FILES
    read_from_subfolders = tuple(_PROJECT_FILES)
    # Never PermissionRequest, which fires for permitted calls too, and so would cost each of them a hook.
    captured_events = (
        *("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"),
        *("Notification", "SubagentStop", "Stop"),
    )
    edit_matcher = "Edit|Write"
    next_step = "Copilot CLI runs a project's hooks only in a folder that you trust. Restart open sessions."
    plugin_update = "copilot plugin update hud@hookhud"

    def user_file(self) -> str:
        return os.path.join(home(), "hooks", "hud.json")

    def own_folder(self) -> str:
        return home()

    def origin(self, scope: str) -> str:
        return "" if scope == "user" else scope

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        return {"timeout": seconds}

    def pinned_groups(self, path: str, event: str) -> set[int]:
        return set()
