"""How Qwen Code reads a hook's reply."""

from typing import Any

from hud.hookconfig import replies, wishes
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, table_at, text_at
from hud.hookconfig.wishes import REASON, TEXT, Aim, specific

_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit", "UserPromptExpansion")
_TAKES_CONTEXT = (*_STDOUT_IS_CONTEXT, "PostToolUse", "PostToolUseFailure", "PostToolBatch", "SubagentStart")
_MODEL_READS_REASON = (
    *("PreToolUse", "PermissionRequest", "PostToolBatch", "Stop", "SubagentStop"),
    *("TodoCreated", "TodoCompleted"),
)


def can_block(event: str) -> bool:
    return event in (*_MODEL_READS_REASON, "UserPromptSubmit", "UserPromptExpansion")


def read_reply(event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool) -> HookVerdict:
    """With exit code 2 it reads stderr alone, so a silent hook blocks nothing."""
    own_stdout = "" if exit_code == BLOCKING_EXIT_CODE else replies.trim(stdout)
    text = own_stdout or replies.trim(stderr)
    if timed_out:
        verdict = replies.TIMED_OUT
    elif (reply := replies.json_object(text)) is not None:
        verdict = wishes.note_ignored(_read_json(event, exit_code, reply, stderr), reply, event, _right_form)
    else:
        verdict = _read_text(event, exit_code, own_stdout, stderr)._replace(voided=replies.buries_json(text))
    return verdict._replace(suppressed=replies.asks_to_hide(text))


def _read_text(event: str, exit_code: int | None, stdout: str, stderr: str) -> HookVerdict:
    reason = stderr.strip()
    if exit_code == BLOCKING_EXIT_CODE and reason and can_block(event):
        if replies.cannot_start(exit_code, stderr):
            return replies.failure(exit_code, stderr, "deny")
        return HookVerdict("blocked", _for_model(event, reason), decision="deny", reason=reason)
    if exit_code != 0:
        return replies.failure(exit_code, stderr)
    if stdout.startswith("{"):
        return HookVerdict("failed", error="its output looks like JSON but does not parse")
    return HookVerdict("ok", stdout if event in _STDOUT_IS_CONTEXT else "")


def _read_json(event: str, exit_code: int | None, reply: dict[str, Any], stderr: str) -> HookVerdict:
    ruling = _ruling(event, reply)
    context = text_at(reply, "hookSpecificOutput", "additionalContext") if event in _TAKES_CONTEXT else ""
    rewrites = event == "PermissionRequest" and table_at(
        reply, "hookSpecificOutput", "decision", "updatedInput"
    )
    return replies.decided(ruling.decision, exit_code, stderr)._replace(
        injected=replies.joined(context, _for_model(event, ruling.reason)),
        reason=ruling.reason,
        changed="input" if rewrites else "",
        shown=bool(text_at(reply, "systemMessage")),
    )


def _ruling(event: str, reply: dict[str, Any]) -> Ruling:
    if reply.get("continue") is False and (can_block(event) or event == "PostToolUse"):
        return Ruling("halt")
    fields = table_at(reply, "hookSpecificOutput")
    decision = text_at(reply, "decision")
    reason = text_at(reply, "reason")
    if event == "PreToolUse":
        decision = text_at(fields, "permissionDecision") or decision
        reason = text_at(fields, "permissionDecisionReason") or reason
    elif event == "PermissionRequest":
        decision = text_at(fields, "decision", "behavior")
        reason = text_at(fields, "decision", "message")
    if decision in ("deny", "block") and can_block(event):
        return Ruling("deny", reason)
    if decision == "ask" and event == "PreToolUse":
        return Ruling("ask")
    if decision == "allow" and event == "PermissionRequest":  # it asks before the before-tool hooks run
        return Ruling("allow")
    return Ruling()


def _right_form(event: str, aim: Aim) -> dict[str, Any] | None:
    forms: dict[Aim, dict[str, Any]] = {}
    if event in _TAKES_CONTEXT:
        forms["tell"] = specific(event, additionalContext=TEXT)
    if event == "PermissionRequest":
        forms["refuse"] = specific(event, decision={"behavior": "deny", "message": REASON})
        forms["allow"] = specific(event, decision={"behavior": "allow"})
    elif can_block(event):
        forms["refuse"] = {"decision": "block", "reason": REASON}
    if event == "PreToolUse":
        forms["ask"] = specific(event, permissionDecision="ask", permissionDecisionReason=REASON)
    return forms.get(aim)


def _for_model(event: str, reason: str) -> str:
    return reason if event in _MODEL_READS_REASON else ""
