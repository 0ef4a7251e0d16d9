"""How Copilot CLI reads a hook's reply."""

from typing import Any, Literal

from hud.hookconfig import replies, wishes
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, table_at, text_at
from hud.hookconfig.wishes import REASON, TEXT, Aim

_BEFORE_TOOL = "PreToolUse"
_PERMISSION = "PermissionRequest"
_TAKE_A_BLOCK = ("PostToolUse", "Stop", "SubagentStop")
_TAKE_CONTEXT = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"),
    *("SubagentStart", "Notification"),
)


def can_block(event: str) -> bool:
    return event in (_BEFORE_TOOL, _PERMISSION, *_TAKE_A_BLOCK)


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> HookVerdict:
    if timed_out:
        return replies.TIMED_OUT
    reply = replies.json_object(replies.trim(stdout))
    if exit_code == BLOCKING_EXIT_CODE and not replies.cannot_start(exit_code, stderr):
        return _read_exit_2(event, reply or {}, stdout)
    if exit_code != 0:
        return replies.failure(exit_code, stderr, "deny" if event == _BEFORE_TOOL else "")
    if reply is None:
        return HookVerdict("ok", voided=replies.buries_json(stdout))
    verdict = wishes.note_ignored(_read_json(event, reply), reply, event, _right_form)
    return verdict._replace(suppressed=replies.asks_to_hide(stdout))


def _read_exit_2(event: str, reply: dict[str, Any], stdout: str) -> HookVerdict:
    """The user sees its stderr, and the model never does."""
    if event in (_BEFORE_TOOL, _PERMISSION):
        reason = _ruling(event, reply).reason
        return HookVerdict("blocked", reason, decision="deny", reason=reason)
    if event == "PostToolUseFailure":
        return HookVerdict("ok", stdout.strip())
    ignored = f"Exit code 2 only warns you on {event}."
    if can_block(event):
        ignored += ' To block, exit 0 and print {"decision": "block", "reason": "why"}'
    return HookVerdict("ok", shown=True, ignored=ignored)


def _read_json(event: str, reply: dict[str, Any]) -> HookVerdict:
    if event == _BEFORE_TOOL:  # the one event on which it reads Claude Code's form too
        reply = table_at(reply, "hookSpecificOutput") | reply
    ruling = _ruling(event, reply)
    context = text_at(reply, "additionalContext") if event in _TAKE_CONTEXT else ""
    injected = replies.joined(context, ruling.reason)
    verdict = replies.decided(ruling.decision, 0, "")
    return verdict._replace(injected=injected, reason=ruling.reason, changed=_changed(event, reply))


def _ruling(event: str, reply: dict[str, Any]) -> Ruling:
    if event in _TAKE_A_BLOCK and reply.get("decision") == "block":
        return Ruling("deny", text_at(reply, "reason"))
    if event == _BEFORE_TOOL:
        return _permission(reply.get("permissionDecision"), text_at(reply, "permissionDecisionReason"))
    if event == _PERMISSION:
        return _permission(reply.get("behavior"), text_at(reply, "message"))
    return Ruling()


def _permission(decision: object, reason: str) -> Ruling:
    if decision == "deny":
        return Ruling("deny", reason)
    if decision == "ask":
        return Ruling("ask")
    return Ruling("allow") if decision == "allow" else Ruling()


def _changed(event: str, reply: dict[str, Any]) -> Literal["", "input", "output"]:
    if event == _BEFORE_TOOL and (table_at(reply, "modifiedArgs") or table_at(reply, "updatedInput")):
        return "input"
    if event == "PostToolUse" and table_at(reply, "modifiedResult"):
        return "output"
    return ""


def _right_form(event: str, aim: Aim) -> dict[str, Any] | None:
    forms: dict[Aim, dict[str, Any]] = {}
    if event in _TAKE_CONTEXT:
        forms["tell"] = {"additionalContext": TEXT}
    if event in _TAKE_A_BLOCK:
        forms["refuse"] = {"decision": "block", "reason": REASON}
    if event == _PERMISSION:
        forms["refuse"] = {"behavior": "deny", "message": REASON}
        forms["allow"] = {"behavior": "allow"}
    if event == _BEFORE_TOOL:
        forms["refuse"] = {"permissionDecision": "deny", "permissionDecisionReason": REASON}
        forms["ask"] = {"permissionDecision": "ask", "permissionDecisionReason": REASON}
        forms["allow"] = {"permissionDecision": "allow"}
        forms["rewrite"] = {"modifiedArgs": {"command": "..."}}
    return forms.get(aim)
