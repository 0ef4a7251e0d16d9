"""pi's session file as events. It is a tree, and is read in the order of writing: every branch did happen."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Source, TranscriptReader, text_of
from hud.agents.payload import text
from hud.agents.pi import messages, records
from hud.agents.pi.hook_io import HOOK_IO
from hud.agents.pi.records import Message, NestedCall
from hud.agents.tools import CallRef, short_text

Found = Iterator[events.Event]

_NESTED_STATUSES: dict[str, events.CallStatus] = {"ok": "ok", "error": "failed"}


class _Asked(NamedTuple):
    """What the model's response says of one call."""

    arguments: Any
    is_timed: bool


class PiTranscript(TranscriptReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Found:
        entry = decoding.validate(records.ENTRY, raw)
        at = decoding.parse_timestamp(entry.timestamp)
        if entry.type == "session":
            source.memory.cwd = entry.cwd
            source.memory.begun_at = at if entry.parent_session else 0
            return
        if entry.type == "model_change":
            source.memory.model = entry.model_id
        if at < source.memory.begun_at:  # a fork begins with copies, which keep their dates
            return
        yield from messages.tokens(entry, at, source.memory.model or "")
        if entry.message:
            yield from _message(entry.message, at, source)
        elif entry.type == "compaction":
            yield events.Compacted(at=at)
        elif entry.type == "session_info" and entry.name and source.context.privacy.prompts:
            yield events.FactsLearned(at=at, name=short_text(entry.name))


def _message(message: Message, at: float, source: Source) -> Found:
    if message.role == "user":
        typed = HOOK_IO.typed_prompt(text_of(message.content))
        yield decoding.recorded_prompt(source, at, typed, message.key)
    elif message.role == "assistant":
        yield from _response(message, at, source)
    elif message.role == "toolResult" and message.tool_name:
        for call in message.nested_calls.calls if message.nested_calls else ():
            yield _nested(call, at, source)
        yield _delivered(message, at, source)


def _response(message: Message, at: float, source: Source) -> Found:
    if message.calls and not message.is_cut_short:
        for call in message.calls:
            use = messages.TOOLS.use(text(call, "name"), call.get("arguments"), source.site())
            yield use.requested(CallRef(at, text(call, "id")))
        return
    ended = messages.turn_end(message, at, source.context)
    ended.from_transcript = True
    ended.tentative = True  # a retry, or an extension, may carry the turn on
    yield ended


def _delivered(result: Message, at: float, source: Source) -> events.ToolDelivered:
    asked = _asked_for(result.tool_call_id, source)
    use = messages.TOOLS.use(result.tool_name, asked.arguments if asked else None, source.site())
    event = use.event(events.ToolDelivered, CallRef(at, result.tool_call_id))
    event.from_transcript = True
    messages.add_result(event, use, result, is_timed=bool(asked and asked.is_timed))
    if asked is None or result.nested_calls:  # so we can't tell whether it holds a secret
        event.preview = event.diff = ""
    return event


def _nested(call: NestedCall, at: float, source: Source) -> events.ToolDelivered:
    """The record has neither its start nor its end, and doesn't tell a refusal from a failure."""
    use = messages.TOOLS.use(call.name, call.arguments, source.site())
    event = use.event(events.ToolDelivered, CallRef(at, call.id))
    event.from_transcript = True
    event.indirect = True
    event.status = _NESTED_STATUSES.get(call.status, "unknown")
    return event


def _asked_for(call_id: str, source: Source) -> _Asked | None:
    for raw in source.look_back(json.dumps(call_id, ensure_ascii=False).encode()):
        with suppress(decoding.Malformed):
            response = decoding.validate(records.ENTRY, raw).message or Message()
            for call in response.calls:
                if call.get("id") == call_id:
                    return _Asked(call.get("arguments"), response.duration_ms is not None)
    return None
