"""How the client reads a hook's reply."""

from typing import Any

from hud.hookconfig import replies
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, text_at

_TEXT_LIMIT = 10_000  # in UTF-16 units; past it, the model gets a 2 kB preview and a file's name
_PERMISSIONS = ("", "allow", "deny", "ask", "defer")

_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit", "UserPromptExpansion")
_MODEL_READS_REASON = (
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest"),
    *("Stop", "SubagentStop", "TeammateIdle", "TaskCompleted"),
)
_CANNOT_BLOCK = (
    *("SessionStart", "SessionEnd", "Setup", "Notification", "StopFailure", "Interrupt", "SubagentStart"),
    *("PostCompact", "PermissionDenied", "InstructionsLoaded", "CwdChanged", "FileChanged"),
)


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> HookVerdict:
    verdict = replies.TIMED_OUT if timed_out else _read(event, exit_code, replies.trim(stdout), stderr)
    return verdict._replace(suppressed=replies.asks_to_hide(stdout))


def _read(event: str, exit_code: int | None, stdout: str, stderr: str) -> HookVerdict:
    reply = replies.json_object(stdout)
    if exit_code == BLOCKING_EXIT_CODE and event not in _CANNOT_BLOCK:
        return _read_refusal(event, reply or {}, stderr)
    if reply is None:
        return _read_text(event, exit_code, stdout, stderr)
    return _read_json(event, exit_code, reply, stderr)


def _read_refusal(event: str, reply: dict[str, Any], stderr: str) -> HookVerdict:
    if replies.cannot_start(BLOCKING_EXIT_CODE, stderr):
        return replies.failure(BLOCKING_EXIT_CODE, stderr, "deny")
    reason = _ruling(event, reply).reason or stderr.strip()
    return HookVerdict("blocked", _for_model(event, reason), decision="deny")


def _read_text(event: str, exit_code: int | None, stdout: str, stderr: str) -> HookVerdict:
    voided = replies.buries_json(stdout)
    if exit_code != 0:
        return replies.failure(exit_code, stderr)._replace(voided=voided)
    if stdout.startswith("{") and stdout.endswith("}") and not voided:
        return HookVerdict("failed", error="its output looks like JSON but does not parse")
    context = stdout if event in _STDOUT_IS_CONTEXT else ""
    return HookVerdict("ok", context, cut=_too_long(context), voided=voided)


def _read_json(event: str, exit_code: int | None, reply: dict[str, Any], stderr: str) -> HookVerdict:
    if error := _schema_error(event, reply):
        return HookVerdict("failed", error=f"its reply is ignored: {error}")
    ruling = _ruling(event, reply)
    context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, _for_model(event, ruling.reason))
    verdict = replies.decided(ruling.decision, exit_code, stderr)
    return verdict._replace(injected=injected, cut=_too_long(context))


def _schema_error(event: str, reply: dict[str, Any]) -> str:
    specific = reply.get("hookSpecificOutput")
    if reply.get("decision", "block") not in ("approve", "block"):
        return 'a top-level "decision" must be "approve" or "block"'
    if "hookSpecificOutput" in reply and text_at(specific, "hookEventName") != event:
        return f'"hookSpecificOutput" needs "hookEventName": "{event}"'
    if text_at(specific, "permissionDecision") not in _PERMISSIONS:
        return '"permissionDecision" must be "allow", "deny" or "ask"'
    return ""


def _ruling(event: str, reply: dict[str, Any]) -> Ruling:
    if reply.get("continue") is False:
        return Ruling("halt")
    if event in _CANNOT_BLOCK:
        return Ruling()
    specific = reply.get("hookSpecificOutput")
    permission = text_at(specific, "permissionDecision") or text_at(specific, "decision", "behavior")
    if permission == "deny" or reply.get("decision") == "block":
        return Ruling("deny", _refusal_reason(reply))
    if permission == "ask":
        return Ruling("ask")
    if permission == "allow" or reply.get("decision") == "approve":
        return Ruling("allow")
    return Ruling()


def _refusal_reason(reply: dict[str, Any]) -> str:
    return (
        text_at(reply, "hookSpecificOutput", "permissionDecisionReason")
        or text_at(reply, "hookSpecificOutput", "decision", "message")
        or text_at(reply, "reason")
    )


def _for_model(event: str, reason: str) -> str:
    return reason if event in _MODEL_READS_REASON else ""


def _too_long(text: str) -> bool:
    units = len(text.encode("utf-16-le", "surrogatepass")) // 2
    return units > _TEXT_LIMIT
