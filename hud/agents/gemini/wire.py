"""Reads Gemini CLI's request to a hook and words the reply. It runs inside hooks: keep it light."""

from hud.agents.payload import (
    Payload,
    added_context,
    file_tool,
    read_request,
    search_tool,
    table,
    text,
    texts,
)
from hud.base.request import Moment, Reply, Request, ToolKind, ToolRequest

ASKS = "attended"  # headless, it waits for ever for an answer
PROJECT_VARIABLE = "GEMINI_PROJECT_DIR"
MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
_FILE_TOOLS: dict[str, ToolKind] = {"read_file": "read", "write_file": "write", "replace": "write"}


def recognises(payload: Payload) -> bool:
    return text(payload, "hook_event_name").startswith(("Before", "After"))


def hook_settings() -> list[str]:
    """How the paths of the files that can switch hooks off end."""
    return ["/.gemini/settings.json", "/.gemini/trustedFolders.json"]


def request(payload: Payload) -> Request:
    return read_request("gemini", payload, MOMENTS, tool_request)


def tool_request(name: str, tool_input: object) -> ToolRequest:
    fields = table(tool_input)
    folder = text(fields, "dir_path", "directory", "path")
    if name == "run_shell_command":
        command = fields.get("command")
        return ToolRequest(name, "shell", command if isinstance(command, str) else "", folder)
    if name in ("grep_search", "search_file_content"):
        return search_tool(name, folder, text(fields, "include_pattern", "include"))
    if name in ("glob", "list_directory"):
        return search_tool(name, folder, text(fields, "pattern"), names_only=True)
    if name == "read_many_files":
        return ToolRequest(name, "read", paths=texts(fields, "include", "paths"))
    if name == "invoke_agent":
        return ToolRequest(name, "agent")
    return file_tool(name, _FILE_TOOLS.get(name, "mcp" if name.startswith("mcp_") else "other"), fields)


def answer(request: Request, reply: Reply) -> dict[str, object] | None:
    if reply.decision == "none":
        return None
    if reply.decision == "block" and request.moment == "after_tool":
        return added_context(request.event, reply.reason)  # a denial would replace the tool's result
    if reply.decision == "ask":  # the prompt shows systemMessage, not the reason
        return {"decision": "ask", "reason": reply.reason, "systemMessage": reply.reason}
    return {"decision": "deny", "reason": reply.reason}
