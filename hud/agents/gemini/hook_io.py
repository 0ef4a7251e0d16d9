"""Reads Gemini CLI's request to a hook and words the reply. It runs inside hooks: keep it light."""

from collections.abc import Sequence

from hud.agents.gemini_style import tools
from hud.agents.hook_protocol import Answer, EventNames, HookIO
from hud.agents.payload import Payload, added_context, table, text
from hud.base.request import Reply, Request, ToolRequest, TurnFacts

# How the prompts begin that the client writes in the user's name.
_BY_MACHINE = ("System: Potential loop detected", "[System: You ", "System: Please continue.")
_STEERING = "User steering update:\n<user_input>"  # around a person's hints, and reports of commands
_UNNAMED_COMMAND = "?"


class GeminiIO(HookIO):
    name = "gemini"
    asks = "attended"  # headless, it waits for ever for an answer
    settings_folder = ".gemini"
    home_variable = "GEMINI_CLI_HOME"
    project_variable = "GEMINI_PROJECT_DIR"
    session_variables = ("GEMINI_SESSION_ID",)
    events = EventNames(
        session_start="SessionStart",
        prompt="BeforeAgent",
        before_tool="BeforeTool",
        after_tool="AfterTool",
        after_failure="AfterTool",
        stop="AfterAgent",
        turn_ends=("AfterAgent",),
        subagent_stop=None,
        session_end="SessionEnd",
    )

    def recognises(self, payload: Payload) -> bool:
        if "/.gemini/tmp/" in text(payload, "transcript_path") and "timestamp" in payload:
            return True
        return text(payload, "hook_event_name").startswith(("Before", "After"))

    def hook_settings(self) -> list[str]:
        return ["/.gemini/settings.json", "/.gemini/trustedFolders.json"]

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        if name == "invoke_agent":
            return ToolRequest(name, "agent")
        return tools.tool_request(name, table(tool_input), mcp_prefix="mcp_")

    def turn_facts(self, payload: Payload) -> TurnFacts:
        facts = TurnFacts(transcript=text(payload, "transcript_path"))
        prompt = text(payload, "prompt")
        if text(payload, "hook_event_name") != self.events.prompt:
            return facts
        if prompt.startswith(_STEERING) and "<output>" in prompt:
            return facts._replace(by_machine=not self.typed_prompt(prompt), finished=(_UNNAMED_COMMAND,))
        return facts._replace(by_machine=prompt.startswith(_BY_MACHINE))

    def typed_prompt(self, prompt: str) -> str:
        if prompt.startswith("<hook_context>"):  # what a session-start hook added
            return prompt.rpartition("</hook_context>")[2].lstrip()
        if prompt.startswith(_STEERING):
            return _without_reports(prompt.removeprefix(_STEERING).rpartition("</user_input>")[0])
        return prompt

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        if reply.decision == "none":
            return None
        if reply.decision == "block" and request.moment == "after_tool":
            return added_context(request.event, reply.reason)  # a denial would replace the tool's result
        if reply.decision == "ask":  # the prompt shows systemMessage, not the reason
            return {"decision": "ask", "reason": reply.reason, "systemMessage": reply.reason}
        return {"decision": "deny", "reason": reply.reason}

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        from hud.agents.gemini.command_line import is_headless  # few hooks ask

        return on_terminal and not is_headless(arguments)


def _without_reports(hints: str) -> str:
    before, *reports = hints.split("<output>")
    after = [report.partition("</output>")[2] for report in reports]
    return "".join([before, *after]).strip()


HOOK_IO: HookIO = GeminiIO()
