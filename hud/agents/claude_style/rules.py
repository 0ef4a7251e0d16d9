"""Which hooks the client runs."""

import re
from collections.abc import Sequence

from hud.agents.claude_style import verdicts
from hud.hookconfig import matchers
from hud.hookconfig.replies import HookVerdict
from hud.hookconfig.rules import TOOL_NAME, HookRules, Matched, is_number

_COMPACTION = Matched("trigger", ("manual", "auto"))
_EVENTS: dict[str, Matched | None] = {
    "PreToolUse": TOOL_NAME,
    "PostToolUse": TOOL_NAME,
    "PostToolUseFailure": TOOL_NAME,
    "PermissionRequest": TOOL_NAME,
    "PermissionDenied": TOOL_NAME,
    "PreSkillShellCommand": Matched(""),
    "PostToolBatch": None,
    "SessionStart": Matched("source", ("startup", "resume", "clear", "compact", "fork")),
    "SessionEnd": Matched("reason"),
    "Setup": Matched("trigger", ("init", "maintenance")),
    "UserPromptSubmit": None,
    "UserPromptExpansion": Matched("command_name"),
    "Notification": Matched("notification_type"),
    "MessageDisplay": None,
    "Stop": None,
    "StopFailure": Matched("error"),
    "Interrupt": Matched("reason"),
    "SubagentStart": Matched("agent_type"),
    "SubagentStop": Matched("agent_type"),
    "PreCompact": _COMPACTION,
    "PostCompact": _COMPACTION,
    "PreModelSwitch": Matched("to_model"),
    "PostModelSwitch": Matched("to_model"),
    "TeammateIdle": None,
    "TaskCreated": None,
    "TaskCompleted": None,
    "Elicitation": Matched("mcp_server_name"),
    "ElicitationResult": Matched("mcp_server_name"),
    "ConfigChange": Matched("source"),
    "InstructionsLoaded": Matched("load_reason"),
    "CwdChanged": None,
    "FileChanged": Matched("file_path"),
    "DirectoryAdded": Matched("source"),
    "WorktreeCreate": None,
    "WorktreeRemove": None,
}
_TOOLS = (
    *("Edit", "Write", "Bash", "Read", "Glob", "Grep", "Agent", "WebFetch", "WebSearch", "NotebookEdit"),
    *("PowerShell", "Skill", "ToolSearch", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "LSP"),
    *("TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "TaskStop", "TaskOutput", "Monitor"),
    *("CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "RemoteTrigger", "PushNotification"),
    *("EnterWorktree", "ExitWorktree", "Workflow", "ListAgents", "SendMessage", "ReportFindings", "Artifact"),
    *("ListMcpResourcesTool", "ReadMcpResourceTool", "TeamCreate", "TeamDelete", "StructuredOutput"),
)
_CAN_ASK_A_MODEL = (
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PreSkillShellCommand"),
    *("PermissionRequest", "PermissionDenied", "UserPromptSubmit", "UserPromptExpansion"),
    *("Stop", "SubagentStop", "TaskCreated", "TaskCompleted", "TeammateIdle"),
)
_FORMER_NAMES = {"Agent": "Task", "TaskStop": "KillShell", "TaskOutput": "BashOutput"}
_NAME_LIST = re.compile(r"[\w|, -]+", re.ASCII)

_DEFAULT_LIMIT_MS = 600_000
_SESSION_END_LIMIT_MS = 1500


class ClaudeStyleRules(HookRules):
    events = _EVENTS
    per_call_events = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
    per_chunk_events = ("MessageDisplay",)
    cleanup_events: Sequence[str] = ("SessionEnd", "WorktreeRemove")
    tools: Sequence[str] = _TOOLS
    mcp_prefix = "mcp__"
    mcp_separator = "__"
    handler_types: Sequence[str] = ("command", "prompt", "agent", "http", "mcp_tool")
    has_async = True
    has_exec_form = True
    timeout_unit_ms = 1000

    def __init__(self, agent: str, title: str) -> None:
        self.agent = agent
        self.title = title

    def types_run_on(self, event: str) -> Sequence[str]:
        if event in ("SessionStart", "Setup"):
            return ("command", "mcp_tool")
        if event in _CAN_ASK_A_MODEL:
            return self.handler_types
        return ("command", "http", "mcp_tool")

    def takes_timeout(self, value: object) -> bool:
        return is_number(value) and value > 0

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        if configured_ms:
            return configured_ms
        if event == "SessionEnd":
            return _SESSION_END_LIMIT_MS
        return _DEFAULT_LIMIT_MS

    def matches(self, matcher: str, tool_name: str) -> bool:
        if matcher in matchers.EVERYTHING:
            return True
        names = (tool_name, _FORMER_NAMES.get(tool_name, tool_name))
        if _NAME_LIST.fullmatch(matcher):
            return any(listed in names for listed in matchers.alternatives(matcher))
        if self.matcher_error(matcher):
            return False
        return any(matchers.finds(matcher, name) for name in names)

    def rules_out(self, condition: str, tool_name: str, command: str, files: Sequence[str]) -> bool:
        from hud.agents.claude_style import conditions  # few hooks have one

        return conditions.rules_out(condition, tool_name, command, files)

    def matcher_error(self, matcher: str) -> str:
        if matcher in matchers.EVERYTHING:
            return ""
        return matchers.javascript_error(matcher)

    def runs_both(self, name: str, other_name: str) -> bool:
        return False

    def condition_for(self, tool_name: str, command_start: str) -> str:
        return f"{tool_name}({command_start} *)"

    def can_block(self, event: str) -> bool:
        return verdicts.can_block(event)

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        return verdicts.read_reply(event, exit_code, stdout, stderr, timed_out)
