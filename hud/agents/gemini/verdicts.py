"""How Gemini CLI reads a hook's reply."""

from typing import Any, Literal

from hud.hookconfig import replies, wishes
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, table_at, text_at
from hud.hookconfig.wishes import REASON, TEXT, Aim, specific

_TAKES_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_MODEL_READS_REASON = ("BeforeTool", "AfterTool", "AfterAgent")
_CANNOT_BLOCK = ("SessionStart", "SessionEnd", "PreCompress", "Notification", "BeforeToolSelection")
_TOOL_RESULT_LIMIT = 40_000  # text added to a tool's result is cut along with it
_NEW_INPUT = {"BeforeTool": "tool_input", "BeforeModel": "llm_request", "BeforeToolSelection": "toolConfig"}
_NEW_OUTPUT = {
    "AfterTool": "tailToolCallRequest",
    "BeforeModel": "llm_response",
    "AfterModel": "llm_response",
}


def can_block(event: str) -> bool:
    return event not in _CANNOT_BLOCK


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> HookVerdict:
    text = replies.trim(stdout) or replies.trim(stderr)
    if timed_out:
        verdict = replies.TIMED_OUT
    elif (reply := replies.json_object(text)) is not None:
        verdict = wishes.note_ignored(_read_json(event, exit_code, reply, stderr), reply, event, _right_form)
    else:
        verdict = _read_text(event, exit_code, text, stderr)._replace(voided=replies.buries_json(text))
    return verdict._replace(suppressed=replies.asks_to_hide(text))


def _read_text(event: str, exit_code: int | None, text: str, stderr: str) -> HookVerdict:
    """Plain text is a refusal with any exit code but 0 and 1, so a missing program blocks the action."""
    if exit_code == 0:
        return HookVerdict("ok", shown=bool(text))
    code_refuses = exit_code is not None and exit_code >= BLOCKING_EXIT_CODE
    if not text or not code_refuses or event in _CANNOT_BLOCK:
        return replies.failure(exit_code, stderr)
    if exit_code != BLOCKING_EXIT_CODE or replies.cannot_start(exit_code, stderr):
        return replies.failure(exit_code, stderr, "deny")
    return HookVerdict("blocked", _for_model(event, text), decision="deny", reason=text)


def _read_json(event: str, exit_code: int | None, reply: dict[str, Any], stderr: str) -> HookVerdict:
    """JSON decides alone: with it, exit code 2 blocks nothing."""
    ruling = _ruling(event, reply)
    context = ""
    if event in _TAKES_CONTEXT:
        context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, _for_model(event, ruling.reason))
    cut = event == "AfterTool" and len(context) > _TOOL_RESULT_LIMIT
    return replies.decided(ruling.decision, exit_code, stderr)._replace(
        injected=injected,
        cut=cut,
        reason=ruling.reason,
        changed=_changed(event, table_at(reply, "hookSpecificOutput")),
        shown=bool(text_at(reply, "systemMessage")),
    )


def _changed(event: str, fields: dict[str, Any]) -> Literal["", "input", "output"]:
    if event in _NEW_INPUT and table_at(fields, _NEW_INPUT[event]):
        return "input"
    if event in _NEW_OUTPUT and table_at(fields, _NEW_OUTPUT[event]):
        return "output"
    return ""


def _right_form(event: str, aim: Aim) -> dict[str, Any] | None:
    forms: dict[Aim, dict[str, Any]] = {}
    if can_block(event):
        forms["refuse"] = {"decision": "deny", "reason": REASON}
    if event in _TAKES_CONTEXT:
        forms["tell"] = specific(event, additionalContext=TEXT)
    if event == "BeforeTool":
        forms["ask"] = {"decision": "ask", "reason": REASON}
        forms["rewrite"] = specific(event, tool_input={"command": "..."})
    return forms.get(aim)


def _ruling(event: str, reply: dict[str, Any]) -> Ruling:
    if event in _CANNOT_BLOCK:
        return Ruling()
    if reply.get("continue") is False:
        return Ruling("halt")
    if reply.get("decision") in ("deny", "block"):
        return Ruling("deny", text_at(reply, "reason"))
    if reply.get("decision") == "ask":
        return Ruling("ask")
    return Ruling()


def _for_model(event: str, reason: str) -> str:
    return reason if event in _MODEL_READS_REASON else ""
