"""What the client waits for its user to do, as its hooks tell."""

from hud import events
from hud.agents.decoding import PREVIEW, redact_and_truncate
from hud.agents.payload import Payload, table, text
from hud.agents.tools import CallRef, ToolUse


def permission_request(use: ToolUse, ref: CallRef) -> events.PermissionAsked:
    """Questions and plans come by way of the permission dialog too."""
    asked = events.PermissionAsked(
        at=ref.at, name=use.request.name, summary=use.summary, subagent=ref.subagent
    )
    match use.request.name:
        case "AskUserQuestion" | "ask_user_question":
            asked.kind = "question"
            asked.text = _questions(use.fields)
        case "ExitPlanMode" | "exit_plan_mode":
            asked.kind = "plan"
            asked.text = text(use.fields, "plan").strip() or "leave plan mode"
        case "EnterPlanMode" | "enter_plan_mode":
            asked.kind = "plan"
            asked.text = "enter plan mode"
    asked.text = redact_and_truncate(asked.text, PREVIEW)
    return asked


def form(at: float, server: str, message: str, subagent: str) -> events.PermissionAsked:
    """An MCP server's."""
    wanted = redact_and_truncate(f"{server}: {message}", PREVIEW)
    return events.PermissionAsked(at=at, kind="input", text=wanted, subagent=subagent)


def notification(at: float, type: str, message: str, subagent: str) -> list[events.Event]:
    """Most come once a dialog has been open for some seconds. One without words only reminds."""
    wanted = redact_and_truncate(message, PREVIEW)
    # Others tell of a sandbox's request for the network, of a message from another session, and so on.
    is_about_call = not message or message.startswith("Claude")
    match type:
        case "permission_prompt" if is_about_call:
            return [events.PermissionAsked(at=at)]
        case "elicitation_dialog" | "elicitation_url_dialog":
            return [events.PermissionAsked(at=at, kind="input")]
        case "permission_prompt" | "worker_permission_prompt" | "agent_needs_input":
            return [events.PermissionAsked(at=at, kind="input", text=wanted, after_turn=True)]
        case "elicitation_response":
            return [events.WaitEnded(at=at, subagent=subagent)]
    return []


def _questions(fields: Payload) -> str:
    questions = fields.get("questions")
    if not isinstance(questions, list):
        return ""
    return "\n".join(text(table(question), "question") for question in questions).strip()
