"""What Codex asks its user, besides leave to make a call."""

from hud import events
from hud.agents import decoding
from hud.agents.decoding import PREVIEW, Context
from hud.agents.payload import table, text
from hud.agents.tools import CallRef, ToolUse, short_text

QUESTION = "request_user_input"
OPEN_QUESTION = "request_user_input_async"  # the call returns at once, and the answer comes as a prompt
PERMISSIONS = "request_permissions"
ANSWER = "<send_user_message_question_reply>"

_NETWORK = "network-access "  # begins the description of a running command's request


def at_start(use: ToolUse, ref: CallRef) -> list[events.Event]:
    """Some tools do nothing but ask, and no other event tells that they wait."""
    if use.request.name == QUESTION:
        event = _asked(use, ref, "question", _questions(use))
    elif use.request.name == PERMISSIONS:
        event = _asked(use, ref, "permission", _wanted_permissions(use))
    else:
        return []
    event.call = ref.call
    return [event]


def at_result(use: ToolUse, ref: CallRef) -> list[events.Event]:
    if use.request.name != OPEN_QUESTION:
        return []
    event = _asked(use, ref, "question", _questions(use))
    event.meanwhile = True
    return [event]


def permission(use: ToolUse, ref: CallRef) -> list[events.Event]:
    if use.request.name == PERMISSIONS:  # its start has told of it
        return []
    reason = text(use.fields, "description")
    if use.request.kind == "shell" and reason.startswith(_NETWORK):
        return [_asked(use, ref, "permission", f"network access to {reason.removeprefix(_NETWORK)}")]
    return [_asked(use, ref, "permission", "")]


def plan(proposal: str, at: float, context: Context) -> events.PermissionAsked:
    """Once the turn is over, Codex asks whether to implement it."""
    start = decoding.redact_and_truncate(proposal.strip(), PREVIEW) if context.privacy.prompts else ""
    return events.PermissionAsked(
        at=at, kind="plan", text=start or "Implement this plan?", after_turn=True, from_transcript=True
    )


def _asked(use: ToolUse, ref: CallRef, kind: events.WantKind, words: str) -> events.PermissionAsked:
    return events.PermissionAsked(
        at=ref.at,
        kind=kind,
        name=use.request.name,
        summary=use.summary,
        text=decoding.redact_and_truncate(words, PREVIEW),
        subagent=ref.subagent,
    )


def _questions(use: ToolUse) -> str:
    match use.fields.get("questions"):
        case list(questions):
            return " ".join(text(table(question), "question") for question in questions).strip()
    return ""


def _wanted_permissions(use: ToolUse) -> str:
    wanted = [name for name, value in table(use.fields.get("permissions")).items() if value]
    access = f"{' and '.join(wanted).replace('_', ' ') or 'more'} access"
    reason = short_text(use.fields.get("reason"))
    return f"{access}: {reason}" if reason else access
