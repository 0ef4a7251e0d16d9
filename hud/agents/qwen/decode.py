"""Qwen Code's hook payloads as events, where they differ from Claude Code's."""

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import background
from hud.agents.claude_style.decode import ClaudeStyleDecoder, HookPayload
from hud.agents.decoding import Context, Decoded, Follow, text_of
from hud.agents.payload import table
from hud.agents.qwen import results
from hud.agents.tools import CallRef

_IGNORED = ("PostToolBatch", "TodoCreated", "TodoCompleted", "SessionDelete")


class _Payload(HookPayload):
    timestamp: str = ""
    tool_call_id: str = ""
    submitted_prompt: str = ""
    context_limit: decoding.Count | None = None


_DECODER = msgspec.json.Decoder(_Payload)


class QwenDecoder(ClaudeStyleDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        at = decoding.parse_timestamp(payload.timestamp, at)
        if payload.hook_event_name == "UserPromptSubmit":
            found = _prompt(payload, at, context)
        else:
            payload.tool_use_id = payload.tool_call_id or payload.tool_use_id
            payload.prompt_id = ""  # some events of a turn lack it, and two turns may share it
            found = self.events_of(payload, at, context)
        decoded = self.decoded(payload, found, _transcript(payload), at, context)
        return decoded._replace(
            window=payload.context_limit, detached=payload.hook_event_name == "StopFailure"
        )

    def events_of(self, payload: HookPayload, at: float, context: Context) -> list[events.Event]:
        match payload.hook_event_name:
            case name if name in _IGNORED:
                return []
            case "PostToolUse" if payload.tool_name:
                return self._finished(payload, at, context)
            case "Notification":
                return _notified(payload, at)
            case "Stop":
                ends = _ends_in_list(payload, at)
                payload.background_tasks = None  # it lacks the commands, which would pass for ended
                return [*super().events_of(payload, at, context), *ends]
        return super().events_of(payload, at, context)

    def _finished(self, payload: HookPayload, at: float, context: Context) -> list[events.Event]:
        site = context.sites.of(payload.session_id, payload.cwd)
        use = self._tools.use(payload.tool_name, payload.tool_input, site)
        event = use.event(events.ToolFinished, CallRef(at, payload.tool_use_id, payload.agent_id))
        event.status = "ok"
        event.duration_ms = payload.duration_ms
        response = table(payload.tool_response)
        return results.read(event, use, text_of(response.get("llmContent")), response.get("returnDisplay"))


def _prompt(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    if not (payload.prompt or payload.submitted_prompt):
        return []
    event = decoding.prompt(context, at, payload.submitted_prompt or payload.prompt, payload.prompt_id)
    # A Stop hook's reason and a message in mid-turn come without it. So does a prompt from the history.
    event.may_continue = not payload.submitted_prompt
    return [event]


def _notified(payload: HookPayload, at: float) -> list[events.Event]:
    match payload.notification_type:
        case "idle_prompt":  # the only news of Esc. Like a transcript's, it ends only a turn that is open.
            return [events.TurnEnded(at=at, outcome="interrupted", from_transcript=True)]
        case "permission_prompt":
            return [events.PermissionAsked(at=at, subagent=payload.agent_id)]
    return []


def _ends_in_list(payload: HookPayload, at: float) -> list[events.Event]:
    tasks = [{"taskId": task.id, "status": task.status} for task in payload.background_tasks or ()]
    return [end for task in tasks for end in background.polled_end(task, at)]


def _transcript(payload: HookPayload) -> Follow | None:
    if not payload.transcript_path:
        return None
    if not payload.agent_id:
        return Follow(payload.transcript_path)
    has_stopped = payload.hook_event_name == "SubagentStop"
    return results.subagent_transcript(
        payload.transcript_path, payload.session_id, payload.agent_id, has_stopped
    )
