"""Which hooks Copilot CLI runs. Each event has two spellings, and hud goes by Claude Code's."""

from collections.abc import Sequence

from hud.agents.copilot import tool_names, verdicts
from hud.hookconfig import matchers
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.rules import TOOL_NAME, HookRules, Matched, is_number

CAMEL_CASE_EVENTS = {
    "sessionStart": "SessionStart",
    "sessionEnd": "SessionEnd",
    "userPromptSubmitted": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "permissionRequest": "PermissionRequest",
    "preMcpToolCall": "PreMcpToolCall",
    "notification": "Notification",
    "agentStop": "Stop",
    "subagentStart": "SubagentStart",
    "subagentStop": "SubagentStop",
    "preCompact": "PreCompact",
    "errorOccurred": "ErrorOccurred",
}
_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest")
_EVENTS: dict[str, Matched | None] = {
    **dict.fromkeys(CAMEL_CASE_EVENTS.values()),
    **dict.fromkeys(_TOOL_EVENTS, TOOL_NAME),
    "Notification": Matched("notification_type"),
    "PreCompact": Matched("trigger", ("manual", "auto")),
    "SubagentStart": Matched("agent_type"),
}
_DEFAULT_LIMIT_MS = 30_000


class CopilotRules(HookRules):
    agent = "copilot"
    title = "Copilot CLI"
    events = _EVENTS
    per_call_events = _TOOL_EVENTS
    per_chunk_events = ()
    cleanup_events = ("SessionEnd",)
    tools: Sequence[str] = (*dict.fromkeys(tool_names.CLAUDES.values()), *tool_names.OTHERS)
    mcp_prefix = ""
    mcp_separator = "-"
    handler_types = ("command", "http", "prompt")
    has_async = False
    has_exec_form = False
    timeout_unit_ms = 1000

    def types_run_on(self, event: str) -> Sequence[str]:
        return self.handler_types if event == "SessionStart" else ("command", "http")

    def takes_timeout(self, value: object) -> bool:
        return is_number(value) and value > 0

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        return _DEFAULT_LIMIT_MS if configured_ms is None else configured_ms

    def matches(self, matcher: str, tool_name: str) -> bool:
        """It must fit the whole of either name."""
        if matcher in matchers.EVERYTHING:
            return True
        if self.matcher_error(matcher) or tool_name.startswith("mcp__"):  # Claude Code's form, and no tool's
            return False
        return any(matchers.finds(f"^(?:{matcher})$", name) for name in self._names_of(tool_name))

    def matcher_error(self, matcher: str) -> str:
        return "" if matcher in matchers.EVERYTHING else matchers.regex_error(matcher)

    def runs_both(self, name: str, other_name: str) -> bool:
        return True

    def can_block(self, event: str) -> bool:
        return verdicts.can_block(event)

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        return verdicts.read_reply(event, exit_code, stdout, stderr, timed_out)

    def _names_of(self, tool_name: str) -> list[str]:
        return [tool_name, *tool_names.own_names(tool_name)]


class CamelCaseRules(CopilotRules):
    """For a hook whose event is spelt in camel case. It knows tools by their own names alone."""

    tools = (*tool_names.CLAUDES, *tool_names.OTHERS)

    def _names_of(self, tool_name: str) -> list[str]:
        return tool_names.own_names(tool_name)
