"""What `hud install` registers with Codex, and where."""

import os
import tomllib

TITLE = "Codex"
ALLOWS_COMMENTS = False
HAS_STATUS_LINE = False
PROJECT_FILES = {"project": ".codex/hooks.json"}
READ_FROM_SUBFOLDERS = ("project",)

CAPTURED = (
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PermissionRequest",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "Interrupt",
)
TURN_EDGES = ("UserPromptSubmit", "Stop", "Interrupt")
BEFORE_TOOL, AFTER_TOOL, TURN_END = "PreToolUse", "PostToolUse", "Stop"
EDIT_TOOLS = "apply_patch"

NEXT_STEP = (
    "Codex skips new or changed hooks until you have reviewed them, and hud never does that for you. "
    "Start codex and answer its review prompt, or use /hooks there. For a pane, start it as `hud run codex`."
)


def user_file() -> str:
    return os.path.join(_home(), "hooks.json")


def options(name: str, event: str, seconds: int) -> dict[str, object]:
    # Codex warns at every start about a longer limit on these two.
    return {"timeout": min(seconds, 3) if event in ("SessionEnd", "Interrupt") else seconds}


def pinned_groups(path: str, event: str) -> set[int]:
    """The places in an event's list that hold a reviewed hook. Codex distrusts a hook that has moved."""
    try:
        with open(os.path.join(_home(), "config.toml"), encoding="utf-8-sig") as file:
            keys = [key.rsplit(":", 3) for key in tomllib.loads(file.read())["hooks"]["state"]]
        return {
            int(group)
            for source, name, group, _ in (key for key in keys if len(key) == 4)
            if name.replace("_", "") == event.lower() and os.path.realpath(source) == os.path.realpath(path)
        }
    except (OSError, ValueError, LookupError, TypeError):  # Codex can't read any review from it either
        return set()


def _home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
