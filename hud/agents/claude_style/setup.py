"""What `hud install` registers with the client, and where."""

import os

from hud.agents.claude_style.identity import Identity
from hud.agents.protocol import Setup


class ClaudeStyleSetup(Setup):
    allows_comments = False
    read_from_subfolders = ("local",)
    # Never Worktree*: a hook there replaces the built-in behaviour.
    captured_events = (
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PermissionRequest",
        "PermissionDenied",
        "Notification",
        "Interrupt",
        "Stop",
        "StopFailure",
        "SubagentStart",
        "SubagentStop",
        "PreCompact",
        "Elicitation",
    )
    edit_matcher = "Write|Edit|MultiEdit|NotebookEdit"

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        folder = identity.hook_io.settings_folder
        self.project_files = {"project": f"{folder}/settings.json", "local": f"{folder}/settings.local.json"}
        self.next_step = (
            f"{identity.title} runs hooks only in a folder that you have trusted. Restart open sessions."
        )
        plugin = f"{identity.name} plugin"
        self.plugin_update = f"{plugin} marketplace update hookhud && {plugin} update hud@hookhud"

    def user_file(self) -> str:
        return os.path.join(self._identity.home(), "settings.json")

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        # One wait a call is enough to keep calls in order, and this is the dearer of the two.
        if name == "capture-event" and event == "PreToolUse":
            return {"timeout": seconds, "async": True}
        return {"timeout": seconds}

    def pinned_groups(self, path: str, event: str) -> set[int]:
        return set()
