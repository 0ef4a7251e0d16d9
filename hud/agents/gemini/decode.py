"""Gemini CLI's hook payloads as events. Its calls have no ids, so the reducer pairs them by their summary."""

import os
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import WORD, Context, Decoded, Follow, HookDecoder, text_of
from hud.agents.gemini import prompts, questions, results
from hud.agents.payload import Payload, table
from hud.agents.tools import CallRef, ToolUse
from hud.base.request import ToolRequest

_SHELL_LIMIT = 40_000  # the model gets the first 8,000 and the last 32,000 characters
_NO_REPLY = "[no response text]"
# The last fires before every request, mostly with nothing to compress.
_IGNORED = ("Notification", "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress")


class _Response(msgspec.Struct, rename="camel"):
    llm_content: Any = None
    return_display: Any = None
    error: Any = None


class _Payload(msgspec.Struct, gc=False):
    session_id: str
    hook_event_name: str
    cwd: str = ""
    transcript_path: str | None = None
    timestamp: str | None = None
    source: str = ""
    reason: str = ""
    prompt: str = ""
    prompt_response: str = ""  # all that the agent said in the turn
    trigger: str = ""
    stop_hook_active: bool = False
    tool_name: str = ""
    tool_input: Any = None
    tool_response: _Response | None = None
    notification_type: str = ""
    details: Any = None


_DECODER = msgspec.json.Decoder(_Payload)


class GeminiDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        found = _events(payload, decoding.parse_timestamp(payload.timestamp, at), context)
        follow = Follow(payload.transcript_path) if payload.transcript_path else None
        return Decoded(payload.session_id, payload.cwd, found, follow)

    def described_calls(self, payload: Payload) -> list[ToolRequest]:
        """A question has the command or the file that it asks about."""
        details = table(payload.get("details"))
        if not details:
            return []
        command = ToolRequest("", "shell", text_of(details.get("command")))
        edit = ToolRequest("", "write", paths=(text_of(details.get("filePath")),))
        return [command, edit]


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    match name := payload.hook_event_name:
        case "BeforeTool" | "AfterTool":
            return _tool_events(payload, at, context)
        case "BeforeAgent":
            return [
                *prompts.heard(context, at, payload.prompt),
                events.CompactionStarted(at=at, if_full=True),
            ]
        case "AfterAgent":
            reply = decoding.reply(context, payload.prompt_response.removesuffix(_NO_REPLY))
            return [events.TurnEnded(at=at, continuing=payload.stop_hook_active, reply=reply)]
        case "Notification" if payload.notification_type == "ToolPermission":
            site = context.sites.of(payload.session_id, payload.cwd)
            return [questions.asked(at, table(payload.details), site, _plans_folder(payload))]
        case "PreCompress" if payload.trigger == "manual":
            return [events.CompactionStarted(at=at)]
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:WORD])]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:WORD])]
    return [] if name in _IGNORED else [decoding.unknown(at, name)]


def _plans_folder(payload: _Payload) -> str:
    if not payload.transcript_path:
        return ""
    chats = os.path.dirname(payload.transcript_path)
    return os.path.join(os.path.dirname(chats), payload.session_id, "plans")


def _tool_events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    site = context.sites.of(payload.session_id, payload.cwd)
    use = results.tool_use(payload.tool_name, payload.tool_input, site)
    if payload.hook_event_name == "BeforeTool":
        return [use.started(CallRef(at))]
    response = payload.tool_response or _Response()
    if table(response.error).get("type") == "sandbox_expansion_required":
        return []  # the client will ask for more rights, and run it again
    finished = _finished(use, response, at)
    return [finished, *results.effects(use, finished, text_of(response.llm_content))]


def _finished(use: ToolUse, response: _Response, at: float) -> events.ToolFinished:
    event = use.event(events.ToolFinished, CallRef(at))
    text = text_of(response.llm_content)
    event.status = "failed" if response.error else results.status(use, text)
    event.full_chars = len(text)
    if use.request.kind == "shell" and len(text) > _SHELL_LIMIT:
        event.cut = True  # the transcript will tell to what size
    else:
        event.output_chars = len(text)
    results.fill(event, use, text, response.return_display)
    return event
