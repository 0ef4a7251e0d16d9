"""Hook payloads as events."""

from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import background, facts, prompts, responses, subagents, waits
from hud.agents.decoding import WORD, Context, Decoded, Follow, HookDecoder, text_of
from hud.agents.tools import CallRef, Tools, ToolUse, short_text

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_OF_SUBAGENTS = ("SubagentStart", "SubagentStop", "StopFailure", "Interrupt")
# Known, and of no use to the HUD.
_IGNORED = """Setup InstructionsLoaded UserPromptExpansion MessageDisplay CwdChanged ConfigChange FileChanged
    DirectoryAdded TeammateIdle PreModelSwitch PostModelSwitch ElicitationResult PreSkillShellCommand
    WorktreeCreate WorktreeRemove"""


class _Window(msgspec.Struct, gc=False):
    context_window_size: decoding.Count | None = None


class _Result(msgspec.Struct, gc=False):
    tool_name: str
    tool_use_id: str
    tool_input: Any = None
    tool_response: Any = None


class HookPayload(msgspec.Struct, gc=False):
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
    background_tasks: list[background.Listed] | None = None
    message: Any = ""
    mcp_server_name: str = ""
    session_title: Any = None
    task_id: str | int = ""
    task_subject: Any = None


_DECODER = msgspec.json.Decoder(HookPayload)


class ClaudeStyleDecoder(HookDecoder):
    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        return self.decoded(payload, self.events_of(payload, at, context), _transcript(payload), at, context)

    def decoded(
        self,
        payload: HookPayload,
        found: list[events.Event],
        follow: Follow | None,
        at: float,
        context: Context,
    ) -> Decoded:
        """With what any payload tells of the session."""
        if payload.agent_id:
            return Decoded(payload.session_id, payload.cwd, found, follow)
        if payload.session_title:
            found += facts.told(at, None, payload.session_title, context)
        model = payload.model if isinstance(payload.model, str) else None
        window = payload.context_window.context_window_size if payload.context_window else None
        mode = payload.permission_mode[:WORD] or None
        return Decoded(payload.session_id, payload.cwd, found, follow, model, window, mode)

    def events_of(self, payload: HookPayload, at: float, context: Context) -> list[events.Event]:
        name = payload.hook_event_name
        if name == "PostToolBatch":
            return [self._delivered(payload, result, at, context) for result in payload.tool_calls]
        if payload.tool_name:
            site = context.sites.of(payload.session_id, payload.cwd)
            use = self._tools.use(payload.tool_name, payload.tool_input, site)
            if found := _tool_events(payload, use, at):
                return found
        elif name in _TOOL_EVENTS:
            raise decoding.Malformed("a tool event that names no tool")
        if name in _IGNORED.split():
            return []
        if payload.agent_id and name in _OF_SUBAGENTS:
            return _subagent_events(payload, at, context)
        if name == "Notification":
            message = text_of(payload.message)
            return waits.notification(at, payload.notification_type, message, payload.agent_id)
        if name in ("PreCompact", "PostCompact") and payload.agent_id:
            return []
        if found := _turn_events(payload, at, context):
            return found
        return [_session_event(payload, at) or decoding.unknown(at, name)]

    def _delivered(self, payload: HookPayload, result: _Result, at: float, context: Context) -> events.Event:
        site = context.sites.of(payload.session_id, payload.cwd)
        use = self._tools.use(result.tool_name, result.tool_input, site)
        text = text_of(result.tool_response)
        event = use.event(events.ToolDelivered, CallRef(at, result.tool_use_id, payload.agent_id))
        event.batch = len(payload.tool_calls)
        event.output_chars = len(text)
        event.cut = text.startswith(responses.SHORTENED)
        # This status counts only for a call that never ran, so had no event of its own.
        if responses.tells_of_refusal(text):
            event.status = "denied"
        elif text.startswith(responses.INVALID):
            event.status = "failed"
        use.add_result(event, text)
        return event


def _transcript(payload: HookPayload) -> Follow | None:
    if not payload.transcript_path:
        return None
    if not payload.agent_id:
        return Follow(payload.transcript_path)
    if not payload.agent_type:  # compaction stops a subagent of no type, which never started
        return None
    has_stopped = payload.hook_event_name in ("SubagentStop", "StopFailure")
    if payload.agent_type == "workflow-subagent":
        return subagents.workflow_transcript(payload.transcript_path, payload.agent_id, has_stopped)
    return subagents.transcript(payload.transcript_path, payload.agent_id, has_stopped)


def _turn_events(payload: HookPayload, at: float, context: Context) -> list[events.Event]:
    turn = payload.prompt_id
    match payload.hook_event_name:
        case "UserPromptSubmit":
            return prompts.heard(payload.prompt, turn, at, context)
        case "Stop":
            reply = decoding.reply(context, payload.last_assistant_message)
            end = events.TurnEnded(at=at, key=turn, continuing=payload.stop_hook_active, reply=reply)
            return [end, *background.listing(payload.background_tasks, at)]
        case "StopFailure":
            reason = payload.last_assistant_message or str(payload.error)
            message = decoding.redact_and_truncate(reason, decoding.PREVIEW)
            return [events.TurnEnded(at=at, key=turn, outcome="error", message=message)]
        case "Interrupt" if payload.reason == "permission_denied":
            return [events.TurnEnded(at=at, key=turn, outcome="refused")]
        case "Interrupt":
            return [events.TurnEnded(at=at, key=turn, outcome="interrupted")]
        case "Elicitation":
            return [waits.form(at, payload.mcp_server_name, text_of(payload.message), payload.agent_id)]
    return []


def _subagent_events(payload: HookPayload, at: float, context: Context) -> list[events.Event]:
    """A subagent's failure is not its session's."""
    id = payload.agent_id
    if payload.hook_event_name == "SubagentStart":
        return [events.SubagentStarted(at=at, id=id, role=short_text(payload.agent_type))]
    stopped = events.SubagentStopped(at=at, id=id)
    if payload.agent_type:  # else it is the client's own, and its words are a summary of the conversation
        stopped.reply = decoding.reply(context, payload.last_assistant_message)
    if payload.hook_event_name == "StopFailure":
        stopped.status = "failed"
    elif payload.hook_event_name == "Interrupt":
        stopped.status = "interrupted"
    return [stopped]


def _session_event(payload: HookPayload, at: float) -> events.Event | None:
    match payload.hook_event_name:
        case "SessionStart":
            return events.SessionStarted(at=at, source=str(payload.source)[:WORD])
        case "SessionEnd":
            return events.SessionEnded(at=at, reason=str(payload.reason)[:WORD])
        case "PreCompact":
            return events.CompactionStarted(at=at)
        case "PostCompact":
            return events.CompactionEnded(at=at)
        case "TaskCreated":
            return responses.task_changed(at, payload.task_id, "pending", payload.task_subject)
        case "TaskCompleted":
            return responses.task_changed(at, payload.task_id, "completed", payload.task_subject)
    return None


def _tool_events(payload: HookPayload, use: ToolUse, at: float) -> list[events.Event]:
    ref = CallRef(at, payload.tool_use_id, payload.agent_id)
    match payload.hook_event_name:
        case "PreToolUse":
            started = use.started(ref)
            started.turn = payload.prompt_id
            started.screened = payload.permission_mode == "auto"
            return [started]
        case "PostToolUse":
            finished = use.event(events.ToolFinished, ref)
            finished.status = "ok"
            finished.duration_ms = payload.duration_ms
            responses.read_into(finished, use, payload.tool_response)
            return [finished, *responses.news_in(finished, use, payload.tool_response)]
        case "PostToolUseFailure":
            return [_failed(payload, use, ref)]
        case "PermissionRequest":
            return [waits.permission_request(use, ref)]
        case "PermissionDenied":
            denied = use.event(events.ToolDelivered, ref)
            denied.status = "denied"
            use.add_result(denied, text_of(payload.reason))
            return [denied]
    return []


def _failed(payload: HookPayload, use: ToolUse, ref: CallRef) -> events.ToolFinished:
    error = text_of(payload.error)
    event = use.event(events.ToolFinished, ref)
    was_stopped = payload.is_interrupt or responses.tells_of_interrupt(error)
    event.status = "interrupted" if was_stopped else "failed"
    event.duration_ms = payload.duration_ms
    event.output_chars = len(error)
    use.add_result(event, error)
    return event
