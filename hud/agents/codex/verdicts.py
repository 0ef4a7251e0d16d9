"""How Codex reads a hook's reply."""

from typing import Any

from hud.hookconfig import replies, wishes
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, table_at, text_at
from hud.hookconfig.wishes import REASON, TEXT, Aim, specific

_TEXT_LIMIT = 10_000  # in bytes; past it, the middle is cut out

_ABOUT_TOOLS = ("PreToolUse", "PostToolUse", "PermissionRequest")
_CANNOT_HALT = ("PreToolUse", "PermissionRequest")
_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit", "SubagentStart")
_NEEDS_JSON = ("Stop", "SubagentStop")
_MODEL_READS_REASON = (*_ABOUT_TOOLS, *_NEEDS_JSON)
_CAN_BLOCK = (*_MODEL_READS_REASON, "UserPromptSubmit")
_REPLY_KEYS = "continue stopReason suppressOutput systemMessage decision reason hookSpecificOutput".split()
_SPECIFIC_KEYS = {  # besides "hookEventName"; on other events it takes no "hookSpecificOutput"
    "PreToolUse": ("additionalContext", "permissionDecision", "permissionDecisionReason", "updatedInput"),
    "PostToolUse": ("additionalContext", "updatedMCPToolOutput"),
    "PermissionRequest": ("decision",),
    **dict.fromkeys(_STDOUT_IS_CONTEXT, ("additionalContext",)),
}


def can_block(event: str) -> bool:
    return event in _CAN_BLOCK


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> HookVerdict:
    verdict = replies.TIMED_OUT if timed_out else _read(event, exit_code, stdout.strip(), stderr.strip())
    return verdict._replace(cut=_is_cut(event, verdict), suppressed=replies.asks_to_hide(stdout))


def _is_cut(event: str, verdict: HookVerdict) -> bool:
    if event == "PreToolUse" and verdict.decision == "deny":  # that reason arrives whole
        return False
    return len(verdict.injected.encode("utf-8", "replace")) > _TEXT_LIMIT


def _read(event: str, exit_code: int | None, stdout: str, stderr: str) -> HookVerdict:
    if exit_code == BLOCKING_EXIT_CODE and stderr and event in _CAN_BLOCK:
        return _read_refusal(event, stderr)
    if exit_code != 0:
        return replies.failure(exit_code, stderr)
    reply = replies.json_object(stdout)
    if reply is None:
        return _read_text(event, stdout)
    return wishes.note_ignored(_read_json(event, reply), reply, event, _right_form)


def _read_refusal(event: str, stderr: str) -> HookVerdict:
    if replies.cannot_start(BLOCKING_EXIT_CODE, stderr):
        return replies.failure(BLOCKING_EXIT_CODE, stderr, "deny")
    return HookVerdict("blocked", _for_model(event, stderr), decision="deny", reason=stderr)


def _read_text(event: str, stdout: str) -> HookVerdict:
    voided = replies.buries_json(stdout)
    if stdout.startswith(("{", "[")) or (stdout and event in _NEEDS_JSON):
        return HookVerdict("failed", voided=voided, error="its output is not the JSON that Codex expects")
    context = stdout if event in _STDOUT_IS_CONTEXT else ""
    return HookVerdict("ok", context, voided=voided)


def _read_json(event: str, reply: dict[str, Any]) -> HookVerdict:
    ruling = _ruling(reply)
    error = _shape_error(event, reply) or _decision_error(event, reply, ruling)
    error = error or _unsupported(event, reply, ruling)
    if error:
        return replies.rejection(error)
    context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, _for_model(event, ruling.reason))
    return replies.decided(ruling.decision, exit_code=0, stderr="")._replace(
        injected=injected,
        reason=ruling.reason,
        changed="input" if table_at(reply, "hookSpecificOutput", "updatedInput") else "",
        shown=bool(text_at(reply, "systemMessage")),
    )


def _right_form(event: str, aim: Aim) -> dict[str, Any] | None:
    forms: dict[Aim, dict[str, Any]] = {}
    if "additionalContext" in _SPECIFIC_KEYS.get(event, ()):
        forms["tell"] = specific(event, additionalContext=TEXT)
    if event == "PreToolUse":
        forms["refuse"] = specific(event, permissionDecision="deny", permissionDecisionReason=REASON)
        forms["rewrite"] = specific(event, permissionDecision="allow", updatedInput={"command": "..."})
    elif event == "PermissionRequest":
        forms["refuse"] = specific(event, decision={"behavior": "deny", "message": REASON})
        forms["allow"] = specific(event, decision={"behavior": "allow"})
    elif can_block(event):
        forms["refuse"] = {"decision": "block", "reason": REASON}
    return forms.get(aim)


def _ruling(reply: dict[str, Any]) -> Ruling:
    fields = reply.get("hookSpecificOutput")
    behavior = text_at(fields, "decision", "behavior")
    if reply.get("continue") is False:
        return Ruling("halt")
    if behavior == "deny":
        return Ruling("deny", text_at(fields, "decision", "message") or "denied")
    if text_at(fields, "permissionDecision") == "deny":
        return Ruling("deny", text_at(fields, "permissionDecisionReason").strip())
    if reply.get("decision") == "block":
        return Ruling("deny", text_at(reply, "reason").strip())
    if behavior == "allow":
        return Ruling("allow")
    return Ruling()


def _shape_error(event: str, reply: dict[str, Any]) -> str:
    for key in reply:
        if key not in _REPLY_KEYS:
            return f'Codex knows no key "{key}"'
    fields = reply.get("hookSpecificOutput")
    if fields is None:
        return ""
    if event not in _SPECIFIC_KEYS:
        return f'Codex takes no "hookSpecificOutput" on {event}'
    if not text_at(fields, "hookEventName"):
        return f'"hookSpecificOutput" needs "hookEventName": "{event}"'
    for key in fields:
        if key not in ("hookEventName", *_SPECIFIC_KEYS[event]):
            return f'Codex knows no key "hookSpecificOutput.{key}" on {event}'
    return ""


def _decision_error(event: str, reply: dict[str, Any], ruling: Ruling) -> str:
    refuses = ruling.decision == "deny"
    if reply.get("decision") not in (None, "block") or (refuses and event not in _CAN_BLOCK):
        return f'Codex takes no such "decision" on {event}'
    if refuses and not ruling.reason:
        return "Codex needs a reason with a refusal"
    return ""


def _unsupported(event: str, reply: dict[str, Any], ruling: Ruling) -> str:
    """What Claude Code takes, and Codex knows but rejects."""
    permission = text_at(reply, "hookSpecificOutput", "permissionDecision")
    only_allows = permission == "allow" and "updatedInput" not in reply["hookSpecificOutput"]
    if permission == "ask" or only_allows:
        return f'Codex does not support "permissionDecision": "{permission}"'
    if table_at(reply, "hookSpecificOutput", "updatedInput") and permission != "allow":
        return 'Codex takes "updatedInput" only with "permissionDecision": "allow"'
    if reply.get("suppressOutput") and event in _ABOUT_TOOLS:
        return f'Codex does not support "suppressOutput" on {event}'
    if ruling.decision == "halt" and event in _CANNOT_HALT:
        return f'Codex does not support "continue": false on {event}'
    return ""


def _for_model(event: str, reason: str) -> str:
    return reason if event in _MODEL_READS_REASON else ""
