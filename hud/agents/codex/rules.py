"""Which hooks Codex runs."""

import re

from hud.agents.codex import verdicts
from hud.hookconfig import matchers
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.rules import TOOL_NAME, HookRules, Matched

_COMPACTION = Matched("trigger", ("manual", "auto"))
_EVENTS: dict[str, Matched | None] = {
    "PreToolUse": TOOL_NAME,
    "PostToolUse": TOOL_NAME,
    "PermissionRequest": TOOL_NAME,
    "SessionStart": Matched("source", ("startup", "resume", "clear", "compact", "fork")),
    "SessionEnd": Matched("reason", ("other",)),
    "SubagentStart": Matched("agent_type"),
    "SubagentStop": Matched("agent_type"),
    "PreCompact": _COMPACTION,
    "PostCompact": _COMPACTION,
    "UserPromptSubmit": None,
    "Stop": None,
    "Interrupt": None,
}
_TOOLS = (
    *("apply_patch", "Bash", "view_image", "update_plan", "request_user_input", "request_permissions"),
    *("spawn_agent", "wait_agent", "send_input", "close_agent", "resume_agent"),
    *("collaborationspawn_agent", "collaborationwait_agent"),
    *("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
)
_ALIASES = {"apply_patch": ("Edit", "Write"), "spawn_agent": ("Agent",)}
_NAME_LIST = re.compile(r"[\w|]+", re.ASCII)

HURRIED_EVENTS = ("SessionEnd", "Interrupt")
HURRIED_LIMIT_SECONDS = 3  # the most that a hook of those gets
_SHORTEST_LIMIT_MS = 1000
_DEFAULT_LIMIT_MS = 600_000


class CodexRules(HookRules):
    agent = "codex"
    title = "Codex"
    events = _EVENTS
    per_call_events = ("PreToolUse", "PostToolUse")
    per_chunk_events = ()
    cleanup_events = ("SessionEnd",)
    tools = _TOOLS
    mcp_prefix = "mcp__"
    mcp_separator = "__"
    handler_types = ("command", "mcp_tool", "prompt", "agent")
    has_async = True
    has_exec_form = False
    timeout_unit_ms = 1000
    reviews_each_hook = True

    def takes_timeout(self, value: object) -> bool:
        return type(value) is int and value >= 0

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        limit = max(configured_ms or 0, _SHORTEST_LIMIT_MS)
        if event in HURRIED_EVENTS:
            return min(limit, HURRIED_LIMIT_SECONDS * 1000)
        return _DEFAULT_LIMIT_MS if configured_ms is None else limit

    def matches(self, matcher: str, tool_name: str) -> bool:
        if matcher in matchers.EVERYTHING:
            return True
        names = (tool_name, *_ALIASES.get(tool_name, ()))
        if _NAME_LIST.fullmatch(matcher):
            return any(listed in names for listed in matcher.split("|"))
        if self.matcher_error(matcher):
            return False
        return any(matchers.finds(matcher, name) for name in names)

    def matcher_error(self, matcher: str) -> str:
        if matcher in matchers.EVERYTHING:
            return ""
        if re.search(r"(?<!\\)\(\?<?[=!]", matcher):
            return "Codex's regular expressions have no look-ahead or look-behind"
        return matchers.regex_error(matcher)

    def runs_both(self, name: str, other_name: str) -> bool:
        return True

    def can_block(self, event: str) -> bool:
        return verdicts.can_block(event)

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        return verdicts.read_reply(event, exit_code, stdout, stderr, timed_out)
