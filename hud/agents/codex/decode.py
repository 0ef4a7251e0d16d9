"""Codex's hook payloads as events."""

import re
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.codex.hook_io import HOOK_IO
from hud.agents.decoding import WORD, Context, Decoded, Follow, HookDecoder, text_of
from hud.agents.tools import CallRef, Tools, ToolUse, task_list

TOOLS = Tools(
    HOOK_IO.tool_request,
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
    agent_transcript_path: str | None = None


_DECODER = msgspec.json.Decoder(_Payload)


class CodexDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        model = None if payload.agent_id else payload.model
        return Decoded(
            payload.session_id, payload.cwd, _events(payload, at, context), _rollout(payload), model
        )


def _rollout(payload: _Payload) -> Follow | None:
    """A subagent's events name its own, but its last names the parent's first."""
    has_stopped = payload.hook_event_name == "SubagentStop"
    path = payload.agent_transcript_path if has_stopped else payload.transcript_path
    return Follow(path, payload.agent_id, has_stopped) if path else None


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    turn = payload.turn_id
    match payload.hook_event_name:
        case "PreToolUse" | "PostToolUse" | "PermissionRequest":
            return _tool_events(payload, at, context)
        case "UserPromptSubmit" if payload.agent_id:
            return []
        case "UserPromptSubmit":
            return [decoding.prompt(context, at, payload.prompt, turn)]
        case "Stop":
            return [events.TurnEnded(at=at, key=turn, continuing=payload.stop_hook_active)]
        case "Interrupt":
            return [events.TurnEnded(at=at, key=turn, outcome="refused")]  # Esc on a prompt is its "no"
    return _session_events(payload, at)


def _session_events(payload: _Payload, at: float) -> list[events.Event]:
    match payload.hook_event_name:
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:WORD])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:WORD])]
        case "SubagentStart":
            return [events.SubagentStarted(at=at, id=payload.agent_id, role=payload.agent_type)]
        case "SubagentStop":
            return [events.SubagentStopped(at=at, id=payload.agent_id)]
        case "PreCompact" | "PostCompact":
            return []
    return [decoding.unknown(at, payload.hook_event_name)]


def _tool_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    use = TOOLS.use(payload.tool_name, payload.tool_input, context.sites.of(payload.session_id, payload.cwd))
    ref = CallRef(at, payload.tool_use_id, payload.agent_id)
    if payload.hook_event_name == "PermissionRequest":
        return [events.PermissionAsked(at=at, name=payload.tool_name, summary=use.summary)]
    if payload.hook_event_name == "PreToolUse":
        started = use.started(ref)
        started.turn = payload.turn_id
        return [started]
    return [_finished(use, payload.tool_response, ref), *task_changes(use, at)]


def task_changes(use: ToolUse, at: float) -> list[events.Event]:
    if use.request.name == "update_plan":
        return [task_list(at, use.fields.get("plan"))]
    return []


def add_result(event: events.ToolFinished, use: ToolUse, text: str) -> None:
    is_patch = use.request.name == "apply_patch"
    use.add_result(event, text, diff=text_of(use.fields.get("command")) if is_patch else "")


def _finished(use: ToolUse, response: Any, ref: CallRef) -> events.ToolFinished:
    event = use.event(events.ToolFinished, ref)
    text = text_of(response)
    if use.request.kind != "shell":  # a command's exit code is only in the rollout
        event.status = "failed" if _has_failed(use, response, text) else "ok"
    event.output_chars = len(text)
    event.cut = text.startswith(SHORTENED)
    add_result(event, use, text)
    return event


def _has_failed(use: ToolUse, response: Any, text: str) -> bool:
    if isinstance(response, dict) and response.get("isError"):
        return True
    return use.request.name == "apply_patch" and bool(_PATCH_FAILURE.match(text))
