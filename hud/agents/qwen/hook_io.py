"""Qwen Code, as a hook must know it. It runs inside hooks: keep it light."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hud.agents.claude_style.hook_io import ClaudeStyleIO
from hud.agents.gemini_style import tools
from hud.agents.hook_protocol import Answer
from hud.agents.payload import Payload, added_context, file_tool, search_tool, settings_paths, table, text
from hud.base.request import Reply, Request, ToolRequest, TurnFacts

if TYPE_CHECKING:
    from hud.base.actions import Action, SubagentFile

MAIN_PROMPT_MARK = "########"  # in the id of a prompt to the main agent
_HOOK_SETTINGS = ("settings.json", "trustedFolders.json", "extensions/extension-enablement.json")


class QwenIO(ClaudeStyleIO):
    session_variables = ("QWEN_CODE_SESSION_ID",)
    script_markers = ("empty-prompts",)  # not "claude-style": a CLAUDE_PID can only be inherited
    events = ClaudeStyleIO.events._replace(turn_ends=("Stop", "StopFailure"))

    def recognises(self, payload: Payload) -> bool:
        return super().recognises(payload) or MAIN_PROMPT_MARK in text(payload, "prompt_id")

    def hook_settings(self) -> list[str]:
        return settings_paths(self.settings_folder, self.home_variable, _HOOK_SETTINGS)

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        fields = table(tool_input)
        if name == "monitor":
            return self.tool_request("run_shell_command", fields)._replace(name=name)
        if name == "grep_search":
            return search_tool(name, text(fields, "path"), text(fields, "glob"))
        if name in ("agent", "task"):
            return ToolRequest(name, "agent")
        if name in ("zoom_image", "display_image", "artifact"):
            return file_tool(name, "read", fields)
        if name in ("edit", "notebook_edit"):
            return file_tool(name, "write", fields)
        return tools.tool_request(name, fields, mcp_prefix="mcp__")

    def request(self, payload: Payload) -> Request:
        """Its transcript knows a call by the model's id alone."""
        request = super().request(payload)
        return request._replace(call=text(payload, "tool_call_id") or request.call)

    def turn_facts(self, payload: Payload) -> TurnFacts:
        facts = TurnFacts(transcript=text(payload, "transcript_path"))
        if text(payload, "hook_event_name") == self.events.prompt:
            return facts._replace(by_machine=_is_by_machine(payload))
        listed = payload.get("background_tasks")
        if not isinstance(listed, list):
            return facts
        running = [text(task, "id") for task in map(table, listed) if task.get("status") == "running"]
        return facts._replace(subagents=tuple(running))

    def subagent_files(self, session: str, transcript: str, since: float) -> "list[SubagentFile]":
        from hud.agents.claude_style import actions  # only a checkpoint asks

        return actions.subagent_files_in(subagents_folder(transcript, session), since)

    def actions(self, transcript: str) -> "list[Action] | None":
        from hud.agents.qwen import rows

        return rows.actions(self, transcript)

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "block" and request.moment == "after_tool":
            return added_context(request.event, reply.reason)  # it ignores a block there
        return super().answer(request, reply)

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        from hud.agents.qwen import command_line  # few hooks ask

        return on_terminal and not command_line.is_headless(command_line.after_script(arguments))


def subagents_folder(transcript: str, session: str) -> str:
    """It lies beside the folder of the main transcripts."""
    project = transcript.rpartition("/chats/")[0]
    return os.path.join(project, "subagents", session)


def _is_by_machine(payload: Payload) -> bool:
    """It submits a prompt after each batch of calls, mostly empty, and a Stop hook's reason to go on."""
    if text(payload, "submitted_prompt"):
        return False
    if not text(payload, "prompt"):
        return True
    from hud.agents.qwen import rows

    return rows.was_answered(payload)  # a person's prompt from the history, or in Vim mode, looks the same


HOOK_IO = QwenIO(
    name="qwen",
    settings_folder=".qwen",
    home_variable="QWEN_HOME",
    project_variable="QWEN_PROJECT_DIR",
)
