"""Claude Code's hook payloads as events."""

import re
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.claude import wire
from hud.agents.decoding import Context, Decoded, Follow, text_of
from hud.agents.tools import Tools, ToolUse, task_list

TOOLS = Tools(
    wire.tool_request, {"NotebookEdit": "Edit", "AskUserQuestion": "Ask", "TodoWrite": "Todo"}, "__"
)

_REFUSAL = re.compile(
    r"PreToolUse:\S+ hook (?:blocking )?error|Hook PreToolUse:|Permission (?:to use|for this)"
    r"|Claude requested permissions|The user doesn't want to|This command requires approval"
)
# Known, and of no use to the HUD.
_IGNORED = """Setup InstructionsLoaded UserPromptExpansion MessageDisplay PreCompact PostCompact CwdChanged
    ConfigChange FileChanged DirectoryAdded TeammateIdle PreModelSwitch PostModelSwitch Elicitation
    ElicitationResult PreSkillShellCommand WorktreeCreate WorktreeRemove"""


class _Window(msgspec.Struct, gc=False):
    context_window_size: decoding.Count | None = None


class _Result(msgspec.Struct, gc=False):
    tool_name: str
    tool_use_id: str
    tool_input: Any = None
    tool_response: Any = None


class _Payload(msgspec.Struct, gc=False):
    session_id: str
    hook_event_name: str
    cwd: str = ""
    transcript_path: str | None = None
    prompt_id: str = ""
    permission_mode: str = ""
    model: Any = None
    context_window: _Window | None = None
    agent_id: str = ""
    agent_type: str = ""
    source: Any = ""
    reason: Any = ""
    prompt: str = ""
    tool_name: str = ""
    tool_use_id: str = ""
    tool_input: Any = None
    tool_response: Any = None
    tool_calls: list[_Result] = []
    duration_ms: decoding.Milliseconds | None = None
    error: Any = ""
    is_interrupt: bool | None = None
    notification_type: str = ""
    stop_hook_active: bool = False
    last_assistant_message: str | None = None
    task_id: str | int = ""


_DECODER = msgspec.json.Decoder(_Payload)


def decode(raw: bytes, at: float, context: Context) -> Decoded:
    payload = decoding.validate(_DECODER, raw)
    found = _tool_events(payload, at, context) if payload.tool_name else _other_events(payload, at, context)
    path, subagent = payload.transcript_path, payload.agent_id
    if subagent:
        own_path = f"{(path or '').removesuffix('.jsonl')}/subagents/agent-{subagent}.jsonl"
        # Compaction stops a subagent of no type, which never started.
        follow = Follow(own_path, subagent) if path and payload.agent_type else None
        return Decoded(payload.session_id, payload.cwd, found, follow)
    model = payload.model if isinstance(payload.model, str) else None
    window = payload.context_window.context_window_size if payload.context_window else None
    return Decoded(payload.session_id, payload.cwd, found, Follow(path) if path else None, model, window)


def _other_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    turn = payload.prompt_id
    match name := payload.hook_event_name:
        case "PostToolBatch":
            return [_delivered(payload, result, at, context) for result in payload.tool_calls]
        case "UserPromptSubmit":
            by_machine = payload.prompt.startswith("<task-notification>")
            return [decoding.prompt(context, at, payload.prompt, turn, by_machine)]
        case "Stop":
            return [events.TurnEnded(at=at, key=turn, continuing=payload.stop_hook_active)]
        case "StopFailure":
            message = decoding.keep(payload.last_assistant_message or str(payload.error), decoding.PREVIEW)
            return [events.TurnEnded(at=at, key=turn, outcome="error", message=message)]
        case "Interrupt":
            refused = payload.reason == "permission_denied"
            return [events.TurnEnded(at=at, key=turn, outcome="refused" if refused else "interrupted")]
        case "Notification":
            asks = payload.notification_type in ("permission_prompt", "elicitation_dialog")
            return [events.PermissionAsked(at=at)] if asks else []
        case "SessionStart":
            return [events.SessionStarted(at=at, source=str(payload.source)[:40])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=str(payload.reason)[:40])]
        case "SubagentStart":
            return [events.SubagentStarted(at=at, id=payload.agent_id, role=payload.agent_type)]
        case "SubagentStop":
            return [events.SubagentStopped(at=at, id=payload.agent_id)]
        case "TaskCreated" | "TaskCompleted":
            status = "pending" if name == "TaskCreated" else "completed"
            return [events.TasksChanged(at=at, tasks={str(payload.task_id): status})]
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            raise decoding.Malformed("a tool event that names no tool")
    return [] if name in _IGNORED.split() else [decoding.unknown(at, name)]


def _tool_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    use = TOOLS.use(payload.tool_name, payload.tool_input, payload.cwd)
    identity = at, payload.tool_use_id, payload.agent_id
    match payload.hook_event_name:
        case "PreToolUse":
            started = use.started(context, *identity)
            started.turn, started.screened = payload.prompt_id, payload.permission_mode == "auto"
            return [started]
        case "PostToolUse":
            finished = use.event(events.ToolFinished, *identity)
            finished.status, finished.duration_ms = "ok", payload.duration_ms
            _read_response(finished, use, payload.tool_response, context)
            return [finished, *_task_changes(use, payload.tool_response, at)]
        case "PostToolUseFailure":
            failed = use.event(events.ToolFinished, *identity)
            failed.status = "interrupted" if payload.is_interrupt else "failed"
            failed.duration_ms, failed.output_chars = payload.duration_ms, len(text_of(payload.error))
            use.add_result(failed, context, text_of(payload.error))
            return [failed]
        case "PermissionRequest":
            return [events.PermissionAsked(at=at, name=payload.tool_name, summary=use.summary)]
        case "PermissionDenied":
            denied = use.event(events.ToolDelivered, *identity)
            denied.status = "denied"
            use.add_result(denied, context, text_of(payload.reason))
            return [denied]
    return _other_events(payload, at, context)


def _read_response(event: events.ToolFinished, use: ToolUse, response: Any, context: Context) -> None:
    """The response is the tool's own record. What the model got of it comes with the batch."""
    if not isinstance(response, dict):
        event.output_chars = None if response is None else len(text_of(response))
        return
    if response.get("interrupted") is True:
        event.status = "interrupted"
    if isinstance(size := response.get("persistedOutputSize"), int) and 0 < size < 2**40:
        event.cut, event.full_chars = True, size
    elif "stdout" in response:
        streams = (text_of(response.get(stream)) for stream in ("stdout", "stderr"))
        event.output_chars = len("\n".join(filter(None, streams)))
    if isinstance(file := response.get("file"), dict) and file.get("truncatedByTokenCap"):
        event.cut = True
    event.spawned = text_of(response.get("agentId"))
    if use.request.kind == "write":
        use.add_result(event, context, diff=_diff(response))


def _diff(response: dict[str, Any]) -> str:
    hunks = response.get("structuredPatch")
    if not hunks or not isinstance(hunks, list):
        created = text_of(response.get("content"))[: decoding.LONG_TEXT * 2]
        return "".join(f"+{line}" for line in created.splitlines(keepends=True))
    return "\n".join(
        "@@ -{},{} +{},{} @@\n".format(*map(hunk.get, ("oldStart", "oldLines", "newStart", "newLines")))
        + text_of(hunk.get("lines"))
        for hunk in hunks
        if isinstance(hunk, dict)
    )


def _task_changes(use: ToolUse, response: Any, at: float) -> list[events.Event]:
    match use.request.name, use.fields, response:
        case "TodoWrite", {"todos": todos}, _:
            return [task_list(at, todos)]
        case "TaskCreate", _, {"task": {"id": id}}:
            return [events.TasksChanged(at=at, tasks={str(id): "pending"})]
        case "TaskUpdate", {"taskId": id, "status": str(status)}, _:
            return [events.TasksChanged(at=at, tasks={str(id): status[:20]})]
    return []


def _delivered(payload: _Payload, result: _Result, at: float, context: Context) -> events.ToolDelivered:
    use, text = TOOLS.use(result.tool_name, result.tool_input, payload.cwd), text_of(result.tool_response)
    event = use.event(events.ToolDelivered, at, result.tool_use_id, payload.agent_id)
    event.batch, event.output_chars = len(payload.tool_calls), len(text)
    event.cut = text.startswith("<persisted-output>")
    # This status counts only for a call that never ran, so had no event of its own.
    if _REFUSAL.match(text.removeprefix("<tool_use_error>")):
        event.status = "denied"
    elif text.startswith("<tool_use_error>"):
        event.status = "failed"
    use.add_result(event, context, text)
    return event
