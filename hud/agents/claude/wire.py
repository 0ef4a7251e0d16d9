"""Reads Claude Code's request to a hook and words the reply. It runs inside hooks: keep it light."""

from hud.agents.payload import (
    Payload,
    file_tool,
    permission,
    read_request,
    search_tool,
    settings_paths,
    table,
    text,
)
from hud.base.request import Moment, Reply, Request, ToolKind, ToolRequest

ASKS = "always"  # headless, it takes "ask" for a refusal
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "StopFailure": "stop",
    "Interrupt": "stop",
    "SessionEnd": "end",
}
_FILE_TOOLS: dict[str, ToolKind] = {
    "Read": "read",
    "NotebookRead": "read",
    "Write": "write",
    "Edit": "write",
    "MultiEdit": "write",
    "NotebookEdit": "write",
}


def hook_settings() -> list[str]:
    """How the paths of the files that can switch hooks off end."""
    names = ("settings.json", "settings.local.json", "plugins/installed_plugins.json")
    return settings_paths(".claude", "CLAUDE_CONFIG_DIR", names)


def request(payload: Payload) -> Request:
    return read_request("claude", payload, MOMENTS, tool_request)


def tool_request(name: str, tool_input: object) -> ToolRequest:
    fields = table(tool_input)
    if name == "Bash" or (name in ("Monitor", "PowerShell") and "command" in fields):
        command = fields.get("command")
        return ToolRequest(name, "shell", command=command if isinstance(command, str) else "")
    if name == "Grep":
        return search_tool(name, text(fields, "path"), text(fields, "glob"))
    if name in ("Glob", "LS"):
        return search_tool(name, text(fields, "path"), text(fields, "pattern"), names_only=True)
    if name in ("Agent", "Task"):
        return ToolRequest(name, "agent")
    return file_tool(name, _FILE_TOOLS.get(name, "mcp" if name.startswith("mcp__") else "other"), fields)


def answer(request: Request, reply: Reply) -> dict[str, object] | None:
    if reply.decision == "none":
        return None
    if reply.decision == "block":
        return {"decision": "block", "reason": reply.reason}
    return permission(reply.decision, reply.reason)
