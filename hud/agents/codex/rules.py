"""Which hooks Codex runs, and how it reads their replies."""

import re
from typing import Any

from hud.agents import matchers, replies
from hud.agents.matchers import Matched
from hud.agents.replies import Decision, Reading, text_at

TITLE = "Codex"
_TEXT_LIMIT = 10_000  # in bytes; past it, the middle is cut out
TIMEOUT_UNIT_MS = 1000

_TOOL = Matched("tool_name")
_COMPACTION = Matched("trigger", ("manual", "auto"))
# What each event's matcher is compared with; None where the client ignores it.
EVENTS: dict[str, Matched | None] = {
    "PreToolUse": _TOOL,
    "PostToolUse": _TOOL,
    "PermissionRequest": _TOOL,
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
PER_CALL = ("PreToolUse", "PostToolUse")
PER_CHUNK = ()
ENDINGS = ("SessionEnd",)

MCP_PREFIX, MCP_SEPARATOR = "mcp__", "__"
TOOLS = (
    *("apply_patch", "Bash", "view_image", "update_plan", "request_user_input", "request_permissions"),
    *("spawn_agent", "wait_agent", "send_input", "close_agent", "resume_agent"),
    *("collaborationspawn_agent", "collaborationwait_agent"),
    *("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
)
_ALIASES = {"apply_patch": ("Edit", "Write"), "spawn_agent": ("Agent",)}
_NAME_LIST = re.compile(r"[\w|]+", re.ASCII)

_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit", "SubagentStart")
_NEEDS_JSON = ("Stop", "SubagentStop")
_MODEL_READS_REASON = (*PER_CALL, "PermissionRequest", *_NEEDS_JSON)
_CAN_BLOCK = (*_MODEL_READS_REASON, "UserPromptSubmit")
_REPLY_KEYS = ("continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason")


def matches(matcher: str, tool_name: str) -> bool:
    if matcher in matchers.EVERYTHING:
        return True
    names = (tool_name, *_ALIASES.get(tool_name, ()))
    if _NAME_LIST.fullmatch(matcher):
        return any(listed in names for listed in matcher.split("|"))
    return not matcher_error(matcher) and any(matchers.finds(matcher, name) for name in names)


def selects(event: str, matcher: str, value: str) -> bool:
    return EVENTS.get(event) is None or matches(matcher, value)


def matcher_error(matcher: str) -> str:
    if re.search(r"(?<!\\)\(\?<?[=!]", matcher):
        return "Codex's regular expressions have no look-ahead or look-behind"
    return "" if matcher in matchers.EVERYTHING else matchers.regex_error(matcher)


def runs_both(name: str, other_name: str) -> bool:
    """Whether two hooks with one command both run."""
    return True


def time_limit_ms(event: str, configured_ms: float | None) -> float:
    if event in ("SessionEnd", "Interrupt"):
        return min(max(configured_ms or 0, 1000), 3000)
    return 600_000 if configured_ms is None else max(configured_ms, 1000)


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> Reading:
    reading = replies.TIMED_OUT if timed_out else _read(event, exit_code, stdout.strip(), stderr.strip())
    refused_call = event == "PreToolUse" and reading.decision == "deny"  # that reason arrives whole
    size = 0 if refused_call else len(reading.injected.encode("utf-8", "replace"))
    cut = size > _TEXT_LIMIT
    return reading._replace(cut=cut, suppressed=replies.asks_to_hide(stdout))


def _read(event: str, exit_code: int | None, stdout: str, stderr: str) -> Reading:
    if exit_code == 2 and stderr and event in _CAN_BLOCK:
        if replies.cannot_start(exit_code, stderr):
            return replies.failure(exit_code, stderr, "deny")
        return Reading("blocked", stderr if event in _MODEL_READS_REASON else "", decision="deny")
    if exit_code != 0:
        return replies.failure(exit_code, stderr)
    if (reply := replies.json_object(stdout)) is None:
        return _read_text(event, stdout)
    decision, reason = _decide(reply)
    if error := _schema_error(event, reply, decision, reason):
        return Reading("failed", error=f"its reply is ignored: {error}")
    context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, reason if event in _MODEL_READS_REASON else "")
    return Reading("blocked" if decision in ("deny", "halt") else "ok", injected, decision=decision)


def _read_text(event: str, stdout: str) -> Reading:
    voided = replies.buries_json(stdout)
    if stdout.startswith(("{", "[")) or (stdout and event in _NEEDS_JSON):
        return Reading("failed", voided=voided, error="its output is not the JSON that Codex expects")
    return Reading("ok", stdout if event in _STDOUT_IS_CONTEXT else "", voided=voided)


def _decide(reply: dict[str, Any]) -> tuple[Decision, str]:
    specific = reply.get("hookSpecificOutput")
    behavior = text_at(specific, "decision", "behavior")
    if reply.get("continue") is False:
        return "halt", ""
    if behavior == "deny":
        return "deny", text_at(specific, "decision", "message") or "denied"
    if text_at(specific, "permissionDecision") == "deny":
        return "deny", text_at(specific, "permissionDecisionReason").strip()
    if reply.get("decision") == "block":
        return "deny", text_at(reply, "reason").strip()
    return ("allow" if behavior == "allow" else ""), ""


def _schema_error(event: str, reply: dict[str, Any], decision: Decision, reason: str) -> str:
    specific = reply.get("hookSpecificOutput")
    permission = text_at(specific, "permissionDecision")
    for key in reply:
        if key not in (*_REPLY_KEYS, "hookSpecificOutput"):
            return f'Codex knows no key "{key}"'
    if specific is not None and not text_at(specific, "hookEventName"):
        return f'"hookSpecificOutput" needs "hookEventName": "{event}"'
    if reply.get("decision") not in (None, "block") or (decision == "deny" and event not in _CAN_BLOCK):
        return f'Codex takes no such "decision" on {event}'
    if decision == "deny" and not reason:
        return "Codex needs a reason with a refusal"
    if permission == "ask" or (permission == "allow" and "updatedInput" not in reply["hookSpecificOutput"]):
        return f'Codex does not support "permissionDecision": "{permission}"'
    if reply.get("suppressOutput") and EVENTS.get(event) is _TOOL:
        return f'Codex does not support "suppressOutput" on {event}'
    if decision == "halt" and event in ("PreToolUse", "PermissionRequest"):
        return f'Codex does not support "continue": false on {event}'
    return ""
