"""Reads Codex's request to a hook and words the reply. It runs inside hooks: keep it light."""

from hud.agents.payload import (
    Payload,
    added_context,
    file_tool,
    permission,
    read_request,
    settings_paths,
    table,
    text,
    texts,
)
from hud.base.patch import read_patch
from hud.base.request import Moment, Reply, Request, ToolRequest

ASKS = "never"  # it ignores "ask" and runs the tool
PROJECT_VARIABLE = ""  # it sets none
MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "stop",
    "Interrupt": "stop",
    "SessionEnd": "end",
}


def recognises(payload: Payload) -> bool:
    return "turn_id" in payload or payload.get("tool_name") == "apply_patch"


def hook_settings() -> list[str]:
    """How the paths of the files that can switch hooks off end."""
    return settings_paths(".codex", "CODEX_HOME", ("hooks.json", "config.toml"))


def request(payload: Payload) -> Request:
    return read_request("codex", payload, MOMENTS, tool_request)


def tool_request(name: str, tool_input: object) -> ToolRequest:
    fields = table(tool_input)
    if name in ("Bash", "shell", "shell_command", "exec_command"):
        command = text(fields, "command", "cmd")
        if isinstance(fields.get("command"), list):
            import shlex

            command = shlex.join(texts(fields, "command"))
        return ToolRequest(name, "shell", command, text(fields, "workdir"))
    if name == "apply_patch":
        return read_patch(name, text(fields, "command", "input", "patch"))
    if name.endswith("spawn_agent"):
        return ToolRequest(name, "agent")
    if name == "view_image":
        return file_tool(name, "read", fields)
    return file_tool(name, "mcp" if name.startswith("mcp__") else "other", fields)


def answer(request: Request, reply: Reply) -> dict[str, object] | None:
    if reply.decision == "none":
        return None
    if reply.decision != "block":
        return permission("deny", reply.reason)
    if request.moment == "after_tool":
        return added_context(request.event, reply.reason)  # a block would replace the tool's result
    return {"decision": "block", "reason": reply.reason}
