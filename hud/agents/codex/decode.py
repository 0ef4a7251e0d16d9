"""Codex's hook payloads as events."""

import re
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.codex import wire
from hud.agents.decoding import Context, Decoded, Follow, text_of
from hud.agents.tools import Tools, ToolUse, task_list

TOOLS = Tools(
    wire.tool_request,
    {
        "apply_patch": "Patch",
        "update_plan": "Plan",
        "view_image": "Image",
        "spawn_agent": "Agent",
        "collaborationspawn_agent": "Agent",
        "wait_agent": "Wait",
        "collaborationwait_agent": "Wait",
    },
    "__",
)

SHORTENED = "Warning: truncated output"
_PATCH_FAILURE = re.compile(r"Exit code: -?[1-9]|apply_patch verification failed")


class _Payload(msgspec.Struct, gc=False):
    session_id: str
    hook_event_name: str
    cwd: str = ""
    transcript_path: str | None = None
    turn_id: str = ""
    model: str | None = None
    agent_id: str = ""
    agent_type: str = ""
    source: str = ""
    reason: str = ""
    prompt: str = ""
    stop_hook_active: bool = False
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: Any = None
    tool_response: Any = None


_DECODER = msgspec.json.Decoder(_Payload)


def decode(raw: bytes, at: float, context: Context) -> Decoded:
    payload = decoding.validate(_DECODER, raw)
    path, subagent = payload.transcript_path, payload.agent_id
    # SubagentStop names the parent's rollout; a subagent's other events name its own.
    follow = Follow(path, subagent) if path and payload.hook_event_name != "SubagentStop" else None
    model = None if subagent else payload.model
    return Decoded(payload.session_id, payload.cwd, _events(payload, at, context), follow, model)


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    turn = payload.turn_id
    match name := payload.hook_event_name:
        case "PreToolUse" | "PostToolUse" | "PermissionRequest":
            return _tool_events(payload, at, context)
        case "UserPromptSubmit":
            return [] if payload.agent_id else [decoding.prompt(context, at, payload.prompt, turn)]
        case "Stop":
            return [events.TurnEnded(at=at, key=turn, continuing=payload.stop_hook_active)]
        case "Interrupt":
            return [events.TurnEnded(at=at, key=turn, outcome="refused")]  # Esc on a prompt is its "no"
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:40])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:40])]
        case "SubagentStart":
            return [events.SubagentStarted(at=at, id=payload.agent_id, role=payload.agent_type)]
        case "SubagentStop":
            return [events.SubagentStopped(at=at, id=payload.agent_id)]
    return [] if name in ("PreCompact", "PostCompact") else [decoding.unknown(at, name)]


def _tool_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    use = TOOLS.use(payload.tool_name, payload.tool_input, payload.cwd)
    if payload.hook_event_name == "PermissionRequest":
        return [events.PermissionAsked(at=at, name=payload.tool_name, summary=use.summary)]
    if payload.hook_event_name == "PreToolUse":
        started = use.started(context, at, payload.tool_use_id, payload.agent_id)
        started.turn = payload.turn_id
        return [started]
    finished = _finished(use, payload, at, context)
    return (
        [finished, task_list(at, use.fields.get("plan"))]
        if payload.tool_name == "update_plan"
        else [finished]
    )


def _finished(use: ToolUse, payload: _Payload, at: float, context: Context) -> events.ToolFinished:
    event = use.event(events.ToolFinished, at, payload.tool_use_id, payload.agent_id)
    response, is_patch = payload.tool_response, payload.tool_name == "apply_patch"
    text = text_of(response)
    if use.request.kind != "shell":  # a command's exit code is only in the rollout
        failed = (isinstance(response, dict) and response.get("isError")) or (
            is_patch and _PATCH_FAILURE.match(text)
        )
        event.status = "failed" if failed else "ok"
    event.output_chars, event.cut = len(text), text.startswith(SHORTENED)
    use.add_result(event, context, text, text_of(use.fields.get("command")) if is_patch else "")
    return event
