"""What `hud install` registers with Gemini CLI, and where."""

import os

TITLE = "Gemini CLI"
ALLOWS_COMMENTS = True
HAS_STATUS_LINE = False
PROJECT_FILES = {"project": ".gemini/settings.json"}
READ_FROM_SUBFOLDERS = ()

# Never AfterModel, which fires for every streamed chunk.
CAPTURED = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "Notification")
TURN_EDGES = ("BeforeAgent", "AfterAgent")
BEFORE_TOOL, AFTER_TOOL, TURN_END = "BeforeTool", "AfterTool", "AfterAgent"
EDIT_TOOLS = "^(write_file|replace)$"

NEXT_STEP = (
    "Gemini CLI runs no hooks, not even your own, in a folder that you haven't trusted. "
    "Answer its question at start, or use /permissions there. Restart open sessions."
)


def user_file() -> str:
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    return os.path.join(home, ".gemini", "settings.json")


def options(name: str, event: str, seconds: int) -> dict[str, object]:
    # Without a name, Gemini shows the whole command while a hook runs.
    return {"name": f"hud-{name}", "timeout": seconds * 1000}


def pinned_groups(path: str, event: str) -> set[int]:
    return set()
