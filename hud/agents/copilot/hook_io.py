"""Reads Copilot CLI's request to a hook and words the reply. It runs inside hooks: keep it light.

hud's hooks go by Claude Code's names for events. They then get Claude Code's names for fields and tools, but
each tool's input is Copilot's own.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hud.agents.copilot import home
from hud.agents.hook_protocol import Answer, EventNames, HookIO
from hud.agents.payload import (
    Payload,
    file_tool,
    search_tool,
    settings_paths,
    shell_command,
    table,
    text,
    texts,
)
from hud.base.request import Reply, Request, ToolRequest, TurnFacts

if TYPE_CHECKING:
    from hud.base.actions import Action, SubagentFile

BY_MACHINE = "<system_notification>"  # begins the prompts that tell of background work

_SAME_IN_COPIES = ("session_id", "hook_event_name", "timestamp", "tool_name", "tool_input")
_USERS_SETTINGS = ("hooks", "hooks/hud.json", "settings.json", "config.json", "installed-plugins")
_PROJECTS_SETTINGS = ("hooks/hud.json", "copilot/settings.json", "copilot/settings.local.json")


class CopilotIO(HookIO):
    name = "copilot"
    asks = "always"  # with nobody to ask, it takes "ask" for a refusal
    settings_folder = home.FOLDER
    home_variable = home.VARIABLE
    project_variable = "COPILOT_PROJECT_DIR"
    session_variables = ("COPILOT_AGENT_SESSION_ID",)
    events = EventNames(
        session_start="SessionStart",
        prompt="UserPromptSubmit",
        before_tool="PreToolUse",
        after_tool="PostToolUse",
        after_failure="PostToolUseFailure",
        stop="Stop",
        turn_ends=("Stop",),
        subagent_stop="SubagentStop",
        session_end="SessionEnd",
    )

    def recognises(self, payload: Payload) -> bool:
        return False  # VS Code sends the same fields for other tools, so only hooks/common.sh can tell

    def hook_settings(self) -> list[str]:
        users = settings_paths(self.settings_folder, self.home_variable, _USERS_SETTINGS)
        return [*users, *(f"/.github/{name}" for name in _PROJECTS_SETTINGS)]

    def request(self, payload: Payload) -> Request:
        request = super().request(payload)
        parent = text(payload, "parent_agent_id")
        if not parent:
            return request
        from hud.agents.copilot import lookups

        return request._replace(session=lookups.root_session(parent))

    def event_key(self, payload: Payload) -> str:
        """Without the tool's result, to which a hook's text is added before the next hook runs."""
        if "timestamp" not in payload:
            return ""
        return ascii([payload.get(field) for field in _SAME_IN_COPIES])

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        fields = table(tool_input)
        if name == "Bash":
            return ToolRequest(name, "shell", shell_command(fields))
        if name in ("Grep", "Glob"):
            return _search(name, fields)
        if name == "Agent":
            return ToolRequest(name, "agent")
        if name == "Read" or (name == "Edit" and fields.get("command") == "view"):
            return file_tool(name, "read", fields)
        if name in ("Edit", "Write"):
            return _edit(name, tool_input)
        return file_tool(name, "mcp" if "-" in name else "other", fields)

    def turn_facts(self, payload: Payload) -> TurnFacts:
        from hud.agents.copilot import lookups

        transcript = text(payload, "transcript_path") or home.transcript_of(text(payload, "session_id"))
        if text(payload, "hook_event_name") != self.events.prompt:
            subagents = self.subagent_files("", transcript, since=0)
            return TurnFacts(
                transcript=transcript, subagents=tuple(one.id for one in subagents if one.running)
            )
        prompt = text(payload, "prompt")
        by_machine = prompt.startswith(BY_MACHINE) or lookups.repeats_blocked_stop(transcript, prompt)
        return TurnFacts(transcript=transcript, by_machine=by_machine)

    def subagent_files(self, session: str, transcript: str, since: float) -> "list[SubagentFile]":
        from hud.agents.copilot import actions  # only a checkpoint asks

        return actions.subagent_files(transcript, since)

    def actions(self, transcript: str) -> "list[Action] | None":
        from hud.agents.copilot import actions

        return actions.actions(self, transcript)

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "none":
            return None
        if reply.decision != "block":
            return {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
        if request.moment == "after_tool":
            return {"additionalContext": reply.reason}  # a block would replace the tool's result
        return {"decision": "block", "reason": reply.reason}

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        from hud.agents.copilot.command_line import is_headless  # few hooks ask

        return on_terminal and not is_headless(arguments)

    def outlasts_session(self, reason: str) -> bool:
        return True  # /clear gives the same reason as /exit


def patch_in(tool_input: object) -> str:
    """GPT models edit by patch, and then the whole input is that text."""
    if isinstance(tool_input, str):
        return tool_input
    return text(table(tool_input), "input", "patch")


def _search(name: str, fields: Payload) -> ToolRequest:
    names_only = name == "Glob"
    pattern = text(fields, "pattern" if names_only else "glob")
    folders = texts(fields, "paths", "path") or ("",)
    searches = [search_tool(name, folder, pattern, names_only) for folder in folders]
    return searches[0]._replace(paths=tuple(path for search in searches for path in search.paths))


def _edit(name: str, tool_input: object) -> ToolRequest:
    fields = table(tool_input)
    if "path" not in fields:
        from hud.base.patch import read_patch

        return read_patch(name, patch_in(tool_input))
    own_names = {"content": fields.get("file_text"), "new_string": fields.get("new_str")}
    return file_tool(name, "write", {**fields, **own_names, "old_string": fields.get("old_str")})


HOOK_IO: HookIO = CopilotIO()
