"""What `hud install` registers with Claude Code, and where."""

import os

TITLE = "Claude Code"
ALLOWS_COMMENTS = False
HAS_STATUS_LINE = True
PROJECT_FILES = {"project": ".claude/settings.json", "local": ".claude/settings.local.json"}
READ_FROM_SUBFOLDERS = ("local",)

# Never Worktree*: a hook there replaces the built-in behaviour.
CAPTURED = (
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionRequest",
    "PermissionDenied",
    "Notification",
    "Interrupt",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
)
TURN_EDGES = ("UserPromptSubmit", "Stop", "StopFailure", "Interrupt")
BEFORE_TOOL, AFTER_TOOL, TURN_END = "PreToolUse", "PostToolUse", "Stop"
EDIT_TOOLS = "Write|Edit|MultiEdit|NotebookEdit"

NEXT_STEP = "Claude Code runs hooks only in a folder that you have trusted. Restart open sessions."


def user_file() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return os.path.join(folder, "settings.json")


def options(name: str, event: str, seconds: int) -> dict[str, object]:
    return {"timeout": seconds}


def pinned_groups(path: str, event: str) -> set[int]:
    return set()
