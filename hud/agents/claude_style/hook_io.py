"""Reads a request to a hook and words the reply. It runs inside hooks: keep it light."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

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
from hud.base.request import Reply, Request, ToolRequest, TurnFacts

if TYPE_CHECKING:
    from hud.base.actions import Action, SubagentFile

_HOOK_SETTINGS = ("settings.json", "settings.local.json", "plugins/installed_plugins.json")
# How the prompts begin that the client writes in the user's name.
BY_MACHINE = (
    "<task-notification>",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<channel ",
    "<system-reminder>",
    "<tick>",
    "<bash-notification>",
    "<agent-notification>",
    "Another Claude session sent a message",
    "[SYSTEM NOTIFICATION",
)


class ClaudeStyleIO(HookIO):
    asks = "always"  # headless, it takes "ask" for a refusal
    session_variables: tuple[str, ...] = ("CLAUDE_CODE_SESSION_ID",)
    script_markers: tuple[str, ...] = ("claude-style",)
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

    def turn_facts(self, payload: Payload) -> TurnFacts:
        facts = TurnFacts(text(payload, "prompt_id"), text(payload, "transcript_path"))
        prompt = text(payload, "prompt").lstrip()
        if prompt.startswith(BY_MACHINE):
            return _with_notifications(facts._replace(by_machine=True), prompt)
        listed = payload.get("background_tasks")
        if not isinstance(listed, list):
            return facts
        types = {text(task, "id"): text(task, "type") for task in map(table, listed)}
        subagents = tuple(id for id, type in types.items() if type == "subagent")
        return facts._replace(subagents=subagents, commands=tuple(id for id in types if id not in subagents))

    def subagent_files(self, session: str, transcript: str, since: float) -> "list[SubagentFile]":
        from hud.agents.claude_style import actions  # only a checkpoint asks

        return actions.subagent_files(transcript, since)

    def actions(self, transcript: str) -> "list[Action] | None":
        from hud.agents.claude_style import actions

        return actions.actions(self, transcript)

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "none":
            return None
        if reply.decision == "block":
            return {"decision": "block", "reason": reply.reason}
        return permission(reply.decision, reply.reason)

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        """The client says so itself. It stays interactive when its input is a pipe."""
        from hud.agents.arguments import has_option  # few hooks ask
        from hud.agents.claude_style.command_line import is_headless

        return (
            os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
            and os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"
            and not is_headless(arguments)
            and not has_option(arguments, "--agent-id", "--team-name")  # a teammate works for its lead
        )


def _with_notifications(facts: TurnFacts, prompt: str) -> TurnFacts:
    """One prompt may hold several. One without a status tells of work that goes on."""
    statuses: dict[str, str] = {}
    for notification in prompt.split("<task-notification>")[1:]:
        statuses.setdefault(_tagged(notification, "task-id"), _tagged(notification, "status"))
    return facts._replace(
        reports=tuple(statuses),
        ended=tuple(id for id, status in statuses.items() if status not in ("", "running")),
        finished=tuple(id for id, status in statuses.items() if status in ("completed", "failed")),
    )


def _tagged(notification: str, tag: str) -> str:
    _, _, rest = notification.partition(f"<{tag}>")
    return rest.partition("<")[0].strip()
