"""Copilot CLI's hook payloads as events. Its calls have no ids, so they are paired by their summary."""

from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.copilot import home, lookups, results
from hud.agents.copilot.hook_io import BY_MACHINE
from hud.agents.decoding import WORD, Context, Decoded, Follow, HookDecoder, text_of
from hud.agents.tools import CallRef, short_text

# The transcript tells of these, with more. Only hud's hooks for Claude Code listen to them all.
_IGNORED = ("Notification", "PermissionRequest", "SubagentStart", "PreCompact", "ErrorOccurred")
_NOTHING = Decoded(session="", cwd="", events=[])


class _Result(msgspec.Struct, gc=False):
    text_result_for_llm: str = ""


class _Payload(msgspec.Struct, gc=False):
    session_id: str = ""
    camel_session_id: str = msgspec.field(default="", name="sessionId")  # some events know no other form
    hook_event_name: str = ""
    cwd: str = ""
    timestamp: str | float | None = None
    transcript_path: str | None = None
    agent_id: str = ""
    agent_type: str = ""
    parent_agent_id: str = ""
    source: str = ""
    reason: str = ""
    prompt: str = ""
    stop_hook_active: bool = False
    last_assistant_message: str | None = None
    tool_name: str = ""
    tool_input: Any = None
    tool_result: _Result | None = None
    error: Any = None
    notification_type: str = ""


_DECODER = msgspec.json.Decoder(_Payload)


class CopilotDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        if payload.camel_session_id and payload.hook_event_name != "Notification":
            return _NOTHING
        session = payload.session_id or payload.camel_session_id
        if payload.parent_agent_id:
            session = lookups.root_session(payload.parent_agent_id)
        if not session:
            raise decoding.Malformed("no session id")
        fired_at = _time_of(payload, at)
        transcript = home.transcript_of(session)
        if payload.transcript_path and not payload.parent_agent_id:
            transcript = payload.transcript_path
        if payload.hook_event_name == "SessionEnd" and lookups.never_began(transcript):
            return _NOTHING
        found = _events(payload, session, fired_at, context)
        if payload.camel_session_id and not found:
            return _NOTHING
        follow = Follow(transcript) if transcript else None
        return Decoded(session, payload.cwd, found, follow, fired_at=fired_at)


def _time_of(payload: _Payload, default: float) -> float:
    """When the event's first hook began, which may be long before ours."""
    if isinstance(payload.timestamp, str):
        return decoding.parse_timestamp(payload.timestamp, default)
    return min((payload.timestamp or 0) / 1000, default) or default


def _events(payload: _Payload, session: str, at: float, context: Context) -> list[events.Event]:
    subagent = payload.agent_id
    match name := payload.hook_event_name:
        case "PreToolUse" | "PostToolUse" | "PostToolUseFailure":
            return _tool_events(payload, session, at, context)
        case "UserPromptSubmit" if subagent:
            return [events.SubagentStarted(at=at, id=subagent, role=short_text(payload.agent_type))]
        case "UserPromptSubmit":
            by_machine = payload.prompt.startswith(BY_MACHINE)
            return [decoding.prompt(context, at, payload.prompt, by_machine=by_machine)]
        case "Stop" if subagent:
            return []  # SubagentStop follows
        case "Stop":
            return [events.TurnEnded(at=at, continuing=payload.stop_hook_active)]
        case "SubagentStop":
            reply = decoding.reply(context, payload.last_assistant_message)
            return [events.SubagentStopped(at=at, id=subagent, reply=reply)]
        case "Notification" if payload.notification_type == "elicitation_dialog":
            return [events.PermissionAsked(at=at, kind="input", subagent=subagent)]
        case "SessionStart":
            source = "startup" if payload.source == "new" else payload.source[:WORD]
            return [events.SessionStarted(at=at, source=source)]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:WORD])]
    return [] if name in _IGNORED else [decoding.unknown(at, name)]


def _tool_events(payload: _Payload, session: str, at: float, context: Context) -> list[events.Event]:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    use = results.tool_use(payload.tool_name, payload.tool_input, context.sites.of(session, payload.cwd))
    ref = CallRef(at, subagent=payload.agent_id)
    if payload.hook_event_name == "PreToolUse":
        started = use.started(ref)
        if started.name != "AskUserQuestion":
            return [started]
        asked = events.PermissionAsked(
            at=at, kind="question", name=started.name, summary=started.summary, subagent=ref.subagent
        )
        return [started, asked]
    finished = use.event(events.ToolFinished, ref)
    if payload.hook_event_name == "PostToolUseFailure":
        finished.status = "failed"
        use.add_result(finished, text_of(payload.error))
        return [finished]
    result = (payload.tool_result or _Result()).text_result_for_llm
    finished.output_chars = len(result)
    results.fill(finished, use, result)
    return [finished, *results.ends_told(use, result, at)]
