"""Codex's hook payloads as events."""

import re
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.codex import threads, waits
from hud.agents.codex.hook_io import HOOK_IO
from hud.agents.decoding import WORD, Context, Decoded, Follow, HookDecoder, text_of
from hud.agents.payload import table, text
from hud.agents.tools import CallRef, Tools, ToolUse, task_list
from hud.agents.withholding import Site

_TOOLS = Tools(
    HOOK_IO.tool_request,
    {
        "apply_patch": "Patch",
        "update_plan": "Plan",
        "view_image": "Image",
        "spawn_agent": "Agent",
        "collaborationspawn_agent": "Agent",
        "wait_agent": "Wait",
        "collaborationwait_agent": "Wait",
        "multi_agent_v1wait_agent": "Wait",
        "collaborationfollowup_task": "Message",
        "collaborationsend_message": "Message",
        "multi_agent_v1send_input": "Message",
        "collaborationinterrupt_agent": "Stop",
        "multi_agent_v1close_agent": "Stop",
        "multi_agent_v1resume_agent": "Resume",
        "collaborationlist_agents": "Agents",
        "clocksleep": "Sleep",
        waits.QUESTION: "Question",
        waits.OPEN_QUESTION: "Question",
        waits.PERMISSIONS: "Access",
    },
    "__",
)

SHORTENED = "Warning: truncated output"
_SPAWNED = re.compile(r'\{"agent_id": ?"([\w-]{1,100})"')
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
    last_assistant_message: str | None = None
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: Any = None
    tool_response: Any = None
    agent_transcript_path: str | None = None


_DECODER = msgspec.json.Decoder(_Payload)


class CodexDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        model = None if _subagent(payload) else payload.model
        return Decoded(
            payload.session_id, payload.cwd, _events(payload, at, context), _rollout(payload), model
        )


def _rollout(payload: _Payload) -> Follow | None:
    """A subagent's events name its own, but its last names the parent's first.

    It is never finished: a message sets a subagent to work again with no hook, and its commands outlive it.
    """
    has_stopped = payload.hook_event_name == "SubagentStop"
    path = payload.agent_transcript_path if has_stopped else payload.transcript_path
    return Follow(path, _subagent(payload)) if path else None


def _subagent(payload: _Payload) -> str:
    """A review runs in a thread of its own, which only its rollout gives away."""
    path = payload.transcript_path or ""
    if payload.agent_id or payload.session_id in path or threads.began_at(payload.session_id) is None:
        return payload.agent_id
    return threads.of_rollout(path)


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    match payload.hook_event_name:
        case "PreToolUse" | "PostToolUse" | "PermissionRequest":
            return _tool_events(payload, at, context)
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:WORD])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:WORD])]
        case "SubagentStart":
            return [events.SubagentStarted(at=at, id=payload.agent_id, role=payload.agent_type)]
        case "SubagentStop":
            reply = decoding.reply(context, payload.last_assistant_message)
            return [events.SubagentStopped(at=at, id=payload.agent_id, reply=reply)]
        case "UserPromptSubmit" | "Stop" | "Interrupt" | "PreCompact" | "PostCompact":
            return [] if payload.agent_id else _turn_events(payload, at, context)
    return [decoding.unknown(at, payload.hook_event_name)]


def _turn_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    turn = payload.turn_id
    match payload.hook_event_name:
        case "UserPromptSubmit" if payload.prompt.startswith(waits.ANSWER):
            return [prompt(context, at, payload.prompt, turn), events.WaitEnded(at=at)]
        case "UserPromptSubmit":
            return [prompt(context, at, payload.prompt, turn)]
        case "Stop":
            reply = decoding.reply(context, payload.last_assistant_message)
            return [events.TurnEnded(at=at, key=turn, continuing=payload.stop_hook_active, reply=reply)]
        case "Interrupt":
            return [events.TurnEnded(at=at, key=turn, outcome="refused")]  # Esc on a prompt is its "no"
        case "PreCompact":
            return [events.CompactionStarted(at=at)]
    return [events.CompactionEnded(at=at)]


def _tool_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    use = tool_use(payload.tool_name, payload.tool_input, context.sites.of(payload.session_id, payload.cwd))
    ref = CallRef(at, payload.tool_use_id, _subagent(payload))
    if payload.hook_event_name == "PermissionRequest":
        return waits.permission(use, ref)
    if payload.hook_event_name == "PreToolUse":
        started = use.started(ref)
        started.turn = payload.turn_id
        return [started, *waits.at_start(use, ref)]
    return [_finished(use, payload.tool_response, ref), *effects(use, at), *waits.at_result(use, ref)]


def prompt(context: Context, at: float, words: str, turn: str) -> events.PromptSubmitted:
    if HOOK_IO.turn_facts({"prompt": words}).by_machine:
        return decoding.prompt(context, at, "", turn, by_machine=True)
    return decoding.prompt(context, at, words, turn)


def tool_use(name: str, tool_input: object, site: Site) -> ToolUse:
    """Where a tool's input has a name of its own for what tells most, it gets the usual one."""
    fields = table(tool_input)
    if name == "spawn_agent" and "task_name" not in fields:
        fields = {**fields, "description": text(fields, "message")}
    elif name.startswith(("collaboration", "multi_agent")) and "target" in fields:
        fields = {**fields, "subject": text(fields, "target")}  # the message is encrypted
    elif name == waits.OPEN_QUESTION and isinstance(questions := fields.get("questions"), list):
        fields = {"questions": [{"question": text(table(each), "title")} for each in questions]}
    return _TOOLS.use(name, fields, site)


def effects(use: ToolUse, at: float) -> list[events.Event]:
    """Of a call that went well."""
    if use.request.name == "update_plan":
        return [task_list(at, use.fields.get("plan"))]
    if use.request.name.endswith("close_agent"):
        closed = text(use.fields, "target", "id")
        if threads.began_at(closed):
            return [events.SubagentStopped(at=at, id=closed, status="interrupted")]
    return []


def subagent_in(result: str) -> str:
    """Only the older tools answer with the id. The newer ones have a record for it."""
    spawned = _SPAWNED.match(result)
    return spawned[1] if spawned else ""


def add_result(event: events.ToolFinished, use: ToolUse, result: str) -> None:
    is_patch = use.request.name == "apply_patch"
    use.add_result(event, result, diff=text_of(use.fields.get("command")) if is_patch else "")


def _finished(use: ToolUse, response: Any, ref: CallRef) -> events.ToolFinished:
    event = use.event(events.ToolFinished, ref)
    result = text_of(response)
    if use.request.kind != "shell":  # a command's exit code is only in the rollout
        event.status = "failed" if _has_failed(use, response, result) else "ok"
    if use.request.kind == "agent":
        event.spawned = event.task = subagent_in(result)
    event.output_chars = len(result)
    event.cut = result.startswith(SHORTENED)
    add_result(event, use, result)
    return event


def _has_failed(use: ToolUse, response: Any, result: str) -> bool:
    if isinstance(response, dict) and response.get("isError"):
        return True
    return use.request.name == "apply_patch" and bool(_PATCH_FAILURE.match(result))
