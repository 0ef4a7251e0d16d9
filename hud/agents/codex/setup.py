"""What `hud install` registers with Codex, and where."""

import os

from hud.agents.codex import reviews
from hud.agents.codex.home import home
from hud.agents.codex.rules import HURRIED_EVENTS, HURRIED_LIMIT_SECONDS
from hud.agents.protocol import Setup

_PROJECT_FILES = {"project": ".codex/hooks.json"}


class CodexSetup(Setup):
    allows_comments = False
    project_files = _PROJECT_FILES
    read_from_subfolders = ("project",)
    captured_events = (
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PermissionRequest",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "Interrupt",
        "PreCompact",
    )
    minor_events = ("PreCompact",)
    edit_matcher = "apply_patch"
    next_step = (
        "Codex skips new or changed hooks until you have reviewed them, and hud never does that for you. "
        "Start codex and answer its review prompt, or use /hooks there. "
        "For a pane, start it as `hud run codex`."
    )
    plugin_update = None

    def user_file(self) -> str:
        return os.path.join(home(), "hooks.json")

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        if event in HURRIED_EVENTS:  # Codex warns of a longer limit at every start
            return {"timeout": min(seconds, HURRIED_LIMIT_SECONDS)}
        return {"timeout": seconds}

    def pinned_groups(self, path: str, event: str) -> set[int]:
        return reviews.reviewed_groups(path, event)
