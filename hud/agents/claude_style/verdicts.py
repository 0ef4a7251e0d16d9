"""How the client reads a hook's reply."""

from typing import Any, Literal

from hud.hookconfig import replies, wishes
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, table_at, text_at
from hud.hookconfig.wishes import REASON, TEXT, Aim, specific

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
_TAKES_NO_CONTEXT = (
    *("SessionEnd", "StopFailure", "Interrupt", "PreCompact", "PostCompact", "PermissionRequest"),
    *("InstructionsLoaded", "CwdChanged", "FileChanged"),
)
_NEW_OUTPUT = ("updatedToolOutput", "updatedMCPToolOutput")


def can_block(event: str) -> bool:
    return event not in _CANNOT_BLOCK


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
    return wishes.note_ignored(_read_json(event, exit_code, reply, stderr), reply, event, _right_form)


def _read_refusal(event: str, reply: dict[str, Any], stderr: str) -> HookVerdict:
    if replies.cannot_start(BLOCKING_EXIT_CODE, stderr):
        return replies.failure(BLOCKING_EXIT_CODE, stderr, "deny")
    reason = _ruling(event, reply).reason or stderr.strip()
    return HookVerdict("blocked", _for_model(event, reason), decision="deny", reason=reason)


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
        return replies.rejection(error)
    ruling = _ruling(event, reply)
    context = ""
    if event not in _TAKES_NO_CONTEXT:
        context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, _for_model(event, ruling.reason))
    verdict = replies.decided(ruling.decision, exit_code, stderr)
    return verdict._replace(
        injected=injected,
        cut=_too_long(context),
        reason=ruling.reason,
        changed=_changed(event, table_at(reply, "hookSpecificOutput")),
        shown=bool(text_at(reply, "systemMessage")),
    )


def _changed(event: str, fields: dict[str, Any]) -> Literal["", "input", "output"]:
    if event == "PreToolUse" and table_at(fields, "updatedInput"):
        return "input"
    if event == "PermissionRequest" and table_at(fields, "decision", "updatedInput"):
        return "input"
    if event == "PostToolUse" and any(key in fields for key in _NEW_OUTPUT):
        return "output"
    return ""


def _right_form(event: str, aim: Aim) -> dict[str, Any] | None:
    if aim == "tell":
        return None if event in _TAKES_NO_CONTEXT else specific(event, additionalContext=TEXT)
    forms: dict[Aim, dict[str, Any]] = {}
    if event == "PreToolUse":
        forms["refuse"] = specific(event, permissionDecision="deny", permissionDecisionReason=REASON)
        forms["ask"] = specific(event, permissionDecision="ask", permissionDecisionReason=REASON)
        forms["allow"] = specific(event, permissionDecision="allow")
        forms["rewrite"] = specific(event, updatedInput={"command": "..."})
    elif event == "PermissionRequest":
        forms["refuse"] = specific(event, decision={"behavior": "deny", "message": REASON})
        forms["allow"] = specific(event, decision={"behavior": "allow"})
        forms["rewrite"] = specific(event, decision={"behavior": "allow", "updatedInput": {"command": "..."}})
    elif can_block(event):
        forms["refuse"] = {"decision": "block", "reason": REASON}
    return forms.get(aim)


def _schema_error(event: str, reply: dict[str, Any]) -> str:
    fields = reply.get("hookSpecificOutput")
    if reply.get("decision", "block") not in ("approve", "block"):
        return 'a top-level "decision" must be "approve" or "block"'
    if "hookSpecificOutput" in reply and text_at(fields, "hookEventName") != event:
        return f'"hookSpecificOutput" needs "hookEventName": "{event}"'
    if text_at(fields, "permissionDecision") not in _PERMISSIONS:
        return '"permissionDecision" must be "allow", "deny" or "ask"'
    return ""


def _ruling(event: str, reply: dict[str, Any]) -> Ruling:
    if reply.get("continue") is False:
        return Ruling("halt")
    if event in _CANNOT_BLOCK:
        return Ruling()
    permission = _permission(event, table_at(reply, "hookSpecificOutput"))
    if permission == "deny" or reply.get("decision") == "block":
        return Ruling("deny", _refusal_reason(reply))
    if permission == "ask":
        return Ruling("ask")
    if permission == "allow" or reply.get("decision") == "approve":
        return Ruling("allow")
    return Ruling()


def _permission(event: str, fields: dict[str, Any]) -> str:
    """Each event has its own key, and the others' mean nothing there."""
    if event in ("PreToolUse", "PreSkillShellCommand", "PreModelSwitch"):
        return text_at(fields, "permissionDecision")
    if event == "PermissionRequest":
        return text_at(fields, "decision", "behavior")
    if event in ("Elicitation", "ElicitationResult") and fields.get("action") in ("decline", "cancel"):
        return "deny"
    return ""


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
