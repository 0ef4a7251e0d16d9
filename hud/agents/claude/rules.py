"""Which hooks Claude Code runs, and how it reads their replies."""

import re
from typing import Any

from hud.agents import matchers, replies
from hud.agents.matchers import Matched
from hud.agents.replies import Decision, Reading, text_at

TITLE = "Claude Code"
_TEXT_LIMIT = 10_000  # past it, the model gets a 2 kB preview and a file's name
TIMEOUT_UNIT_MS = 1000

_TOOL = Matched("tool_name")
_COMPACTION = Matched("trigger", ("manual", "auto"))
# What each event's matcher is compared with; None where the client ignores it.
EVENTS: dict[str, Matched | None] = {
    "PreToolUse": _TOOL,
    "PostToolUse": _TOOL,
    "PostToolUseFailure": _TOOL,
    "PermissionRequest": _TOOL,
    "PermissionDenied": _TOOL,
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
PER_CALL = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
PER_CHUNK = ("MessageDisplay",)
ENDINGS = ("SessionEnd", "WorktreeRemove")

MCP_PREFIX, MCP_SEPARATOR = "mcp__", "__"
TOOLS = (
    *("Edit", "Write", "Bash", "Read", "Glob", "Grep", "Agent", "WebFetch", "WebSearch", "NotebookEdit"),
    *("PowerShell", "Skill", "ToolSearch", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "LSP"),
    *("TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "TaskStop", "TaskOutput", "Monitor"),
    *("CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "RemoteTrigger", "PushNotification"),
    *("EnterWorktree", "ExitWorktree", "Workflow", "ListAgents", "SendMessage", "ReportFindings", "Artifact"),
    *("ListMcpResourcesTool", "ReadMcpResourceTool", "TeamCreate", "TeamDelete", "StructuredOutput"),
)
_FORMER_NAMES = {"Agent": "Task", "TaskStop": "KillShell", "TaskOutput": "BashOutput"}
_NAME_LIST = re.compile(r"[\w|, -]+", re.ASCII)

_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit", "UserPromptExpansion")
_MODEL_READS_REASON = (
    *PER_CALL,
    "PermissionRequest",
    "Stop",
    "SubagentStop",
    "TeammateIdle",
    "TaskCompleted",
)
_CANNOT_BLOCK = (
    *("SessionStart", "SessionEnd", "Setup", "Notification", "StopFailure", "Interrupt", "SubagentStart"),
    *("PostCompact", "PermissionDenied", "InstructionsLoaded", "CwdChanged", "FileChanged"),
)


def matches(matcher: str, tool_name: str) -> bool:
    if matcher in matchers.EVERYTHING:
        return True
    names = (tool_name, _FORMER_NAMES.get(tool_name, tool_name))
    if _NAME_LIST.fullmatch(matcher):
        return any(listed.strip() in names for listed in re.split("[|,]", matcher))
    return not matcher_error(matcher) and any(matchers.finds(matcher, name) for name in names)


def selects(event: str, matcher: str, value: str) -> bool:
    return EVENTS.get(event) is None or matches(matcher, value)


def matcher_error(matcher: str) -> str:
    return "" if matcher in matchers.EVERYTHING else matchers.javascript_error(matcher)


def runs_both(name: str, other_name: str) -> bool:
    """Whether two hooks with one command both run."""
    return False


def time_limit_ms(event: str, configured_ms: float | None) -> float:
    return configured_ms or (1500 if event == "SessionEnd" else 600_000)


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> Reading:
    reading = replies.TIMED_OUT if timed_out else _read(event, exit_code, replies.trim(stdout), stderr)
    return reading._replace(suppressed=replies.asks_to_hide(stdout))


def _read(event: str, exit_code: int | None, stdout: str, stderr: str) -> Reading:
    reply = replies.json_object(stdout)
    if exit_code == 2 and event not in _CANNOT_BLOCK:
        if replies.cannot_start(exit_code, stderr):
            return replies.failure(exit_code, stderr, "deny")
        reason = (reply and _decide(event, reply)[1]) or stderr.strip()
        return Reading("blocked", reason if event in _MODEL_READS_REASON else "", decision="deny")
    if reply is not None:
        return _read_json(event, exit_code, reply, stderr)
    voided = replies.buries_json(stdout)
    if exit_code != 0:
        return replies.failure(exit_code, stderr)._replace(voided=voided)
    if stdout.startswith("{") and stdout.endswith("}") and not voided:
        return Reading("failed", error="its output looks like JSON but does not parse")
    context = stdout if event in _STDOUT_IS_CONTEXT else ""
    return Reading("ok", context, _too_long(context), voided)


def _read_json(event: str, exit_code: int | None, reply: dict[str, Any], stderr: str) -> Reading:
    """JSON counts whatever the exit code."""
    if error := _schema_error(event, reply):
        return Reading("failed", error=error)
    decision, reason = _decide(event, reply)
    context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, reason if event in _MODEL_READS_REASON else "")
    if decision in ("deny", "halt"):
        reading = Reading("blocked")
    else:
        reading = Reading("ok") if exit_code == 0 else replies.failure(exit_code, stderr)
    return reading._replace(injected=injected, cut=_too_long(context), decision=decision)


def _schema_error(event: str, reply: dict[str, Any]) -> str:
    if reply.get("decision", "block") not in ("approve", "block"):
        return 'its reply is ignored: a top-level "decision" must be "approve" or "block"'
    if "hookSpecificOutput" in reply and text_at(reply, "hookSpecificOutput", "hookEventName") != event:
        return f'its reply is ignored: "hookSpecificOutput" needs "hookEventName": "{event}"'
    if text_at(reply, "hookSpecificOutput", "permissionDecision") not in (
        "",
        "allow",
        "deny",
        "ask",
        "defer",
    ):
        return 'its reply is ignored: "permissionDecision" must be "allow", "deny" or "ask"'
    return ""


def _decide(event: str, reply: dict[str, Any]) -> tuple[Decision, str]:
    specific = reply.get("hookSpecificOutput")
    permission = text_at(specific, "permissionDecision") or text_at(specific, "decision", "behavior")
    if reply.get("continue") is False:
        return "halt", ""
    if event in _CANNOT_BLOCK:
        return "", ""
    if permission == "deny" or reply.get("decision") == "block":
        reason = text_at(specific, "permissionDecisionReason") or text_at(specific, "decision", "message")
        return "deny", reason or text_at(reply, "reason")
    if permission == "ask":
        return "ask", ""
    return ("allow" if permission == "allow" or reply.get("decision") == "approve" else ""), ""


def _too_long(text: str) -> bool:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2 > _TEXT_LIMIT
