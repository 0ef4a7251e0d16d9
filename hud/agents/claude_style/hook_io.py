"""Reads a request to a hook and words the reply. It runs inside hooks: keep it light."""

import os
from collections.abc import Sequence

from hud.agents.hook_protocol import Answer, EventNames, HookIO
from hud.agents.payload import (
    Payload,
    file_tool,
    permission,
    search_tool,
    settings_paths,
    shell_command,
    table,
    text,
    unknown_tool,
)
from hud.base.request import Reply, Request, ToolRequest

_HOOK_SETTINGS = ("settings.json", "settings.local.json", "plugins/installed_plugins.json")


class ClaudeStyleIO(HookIO):
    asks = "always"  # headless, it takes "ask" for a refusal
    events = EventNames(
        session_start="SessionStart",
        prompt="UserPromptSubmit",
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        after_failure="PostToolUseFailure",
        stop="Stop",
        turn_ends=("Stop", "StopFailure", "Interrupt"),
        subagent_stop="SubagentStop",
        session_end="SessionEnd",
    )

    def __init__(self, name: str, settings_folder: str, home_variable: str, project_variable: str) -> None:
        self.name = name
        self.settings_folder = settings_folder
        self.home_variable = home_variable
        self.project_variable = project_variable

    def recognises(self, payload: Payload) -> bool:
        return f"/{self.settings_folder}/projects/" in text(payload, "transcript_path")

    def hook_settings(self) -> list[str]:
        return settings_paths(self.settings_folder, self.home_variable, _HOOK_SETTINGS)

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        fields = table(tool_input)
        if name == "Bash" or (name in ("Monitor", "PowerShell") and "command" in fields):
            return ToolRequest(name, "shell", shell_command(fields))
        if name == "Grep":
            return search_tool(name, text(fields, "path"), text(fields, "glob"))
        if name in ("Glob", "LS"):
            return search_tool(name, text(fields, "path"), text(fields, "pattern"), names_only=True)
        if name in ("Agent", "Task"):
            return ToolRequest(name, "agent")
        if name in ("Read", "NotebookRead"):
            return file_tool(name, "read", fields)
        if name in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
            return file_tool(name, "write", fields)
        return unknown_tool(name, "mcp__", fields)

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "none":
            return None
        if reply.decision == "block":
            return {"decision": "block", "reason": reply.reason}
        return permission(reply.decision, reply.reason)

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        """The client says so itself. It stays interactive when its input is a pipe."""
        from hud.agents.claude_style.command_line import is_headless  # few hooks ask

        return (
            os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
            and os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"
            and not is_headless(arguments)
        )
