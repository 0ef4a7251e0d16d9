"""How Gemini CLI reads a hook's reply."""

from typing import Any

from hud.hookconfig import replies
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict, Ruling, text_at

_TAKES_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_MODEL_READS_REASON = ("BeforeTool", "AfterTool", "AfterAgent")
_CANNOT_BLOCK = ("SessionStart", "SessionEnd", "PreCompress", "Notification", "BeforeToolSelection")
_TOOL_RESULT_LIMIT = 40_000  # text added to a tool's result is cut along with it


def read_reply(
    event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
) -> HookVerdict:
    text = replies.trim(stdout) or replies.trim(stderr)
    if timed_out:
        verdict = replies.TIMED_OUT
    elif (reply := replies.json_object(text)) is not None:
        verdict = _read_json(event, exit_code, reply, stderr)
    else:
        verdict = _read_text(event, exit_code, text, stderr)._replace(voided=replies.buries_json(text))
    return verdict._replace(suppressed=replies.asks_to_hide(text))


def _read_text(event: str, exit_code: int | None, text: str, stderr: str) -> HookVerdict:
    """Plain text is a refusal with any exit code but 0 and 1, so a missing program blocks the action."""
    if exit_code == 0:
        return HookVerdict("ok")
    code_refuses = exit_code is not None and exit_code >= BLOCKING_EXIT_CODE
    if not text or not code_refuses or event in _CANNOT_BLOCK:
        return replies.failure(exit_code, stderr)
    if exit_code != BLOCKING_EXIT_CODE or replies.cannot_start(exit_code, stderr):
        return replies.failure(exit_code, stderr, "deny")
    return HookVerdict("blocked", _for_model(event, text), decision="deny")


def _read_json(event: str, exit_code: int | None, reply: dict[str, Any], stderr: str) -> HookVerdict:
    """JSON decides alone: with it, exit code 2 blocks nothing."""
    ruling = _ruling(event, reply)
    context = ""
    if event in _TAKES_CONTEXT:
        context = text_at(reply, "hookSpecificOutput", "additionalContext")
    injected = replies.joined(context, _for_model(event, ruling.reason))
    cut = event == "AfterTool" and len(context) > _TOOL_RESULT_LIMIT
    return replies.decided(ruling.decision, exit_code, stderr)._replace(injected=injected, cut=cut)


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
