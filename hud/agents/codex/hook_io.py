"""Reads Codex's request to a hook and words the reply. It runs inside hooks: keep it light."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hud.agents.hook_protocol import Answer, EventNames, HookIO
from hud.agents.payload import (
    Payload,
    added_context,
    file_tool,
    permission,
    settings_paths,
    table,
    text,
    texts,
    unknown_tool,
)
from hud.base.patch import read_patch
from hud.base.request import Reply, Request, ToolRequest, TurnFacts

if TYPE_CHECKING:
    from hud.base.actions import Action, SubagentFile

# How the prompts begin that the client writes in the user's name.
_BY_MACHINE = (
    "<subagent_notification>",
    "<hook_prompt",
    "<codex_internal_context",
    "<goal_context>",
    "<heartbeat>",
    "<turn_aborted>",
    "<send_user_message_question_reply>",
)


class CodexIO(HookIO):
    name = "codex"
    asks = "never"  # it ignores "ask" and runs the tool
    settings_folder = ".codex"
    home_variable = "CODEX_HOME"
    project_variable = ""
    session_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")
    events = EventNames(
        session_start="SessionStart",
        prompt="UserPromptSubmit",
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        after_failure="PostToolUse",
        stop="Stop",
        turn_ends=("Stop", "Interrupt"),
        subagent_stop="SubagentStop",
        session_end="SessionEnd",
    )

    def recognises(self, payload: Payload) -> bool:
        _, _, transcript = text(payload, "transcript_path").rpartition("/")
        if transcript.startswith("rollout-") or payload.get("tool_name") == "apply_patch":
            return True
        return "turn_id" in payload and "message_id" not in payload  # Claude's MessageDisplay has both

    def hook_settings(self) -> list[str]:
        return settings_paths(self.settings_folder, self.home_variable, ("hooks.json", "config.toml"))

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        fields = table(tool_input)
        if name in ("Bash", "shell", "shell_command", "exec_command"):
            return ToolRequest(name, "shell", _command(fields), text(fields, "workdir"))
        if name == "apply_patch":
            return read_patch(name, text(fields, "command", "input", "patch"))
        if name.endswith("spawn_agent"):
            return ToolRequest(name, "agent")
        if name == "view_image":
            return file_tool(name, "read", fields)
        return unknown_tool(name, "mcp__", fields)

    def turn_facts(self, payload: Payload) -> TurnFacts:
        by_machine = text(payload, "prompt").lstrip().startswith(_BY_MACHINE)
        return TurnFacts(text(payload, "turn_id"), text(payload, "transcript_path"), by_machine)

    def subagent_files(self, session: str, transcript: str, since: float) -> "list[SubagentFile]":
        from hud.agents.codex import actions  # only a checkpoint asks

        return actions.subagent_files(session, transcript, since)

    def actions(self, transcript: str) -> "list[Action] | None":
        from hud.agents.codex import actions

        return actions.actions(self, transcript)

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "none":
            return None
        if reply.decision != "block":
            return permission("deny", reply.reason)
        if request.moment == "after_tool":
            return added_context(request.event, reply.reason)  # a block would replace the tool's result
        return {"decision": "block", "reason": reply.reason}

    def is_daemon(self, arguments: Sequence[str]) -> bool:
        return "app-server" in arguments

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        from hud.agents.codex.command_line import is_headless, starts_session  # few hooks ask

        return on_terminal and starts_session(arguments) and not is_headless(arguments)


def _command(fields: Payload) -> str:
    if isinstance(fields.get("command"), list):
        import shlex

        return shlex.join(texts(fields, "command"))
    return text(fields, "command", "cmd")


HOOK_IO: HookIO = CodexIO()
