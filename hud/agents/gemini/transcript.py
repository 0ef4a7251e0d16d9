"""Gemini CLI's transcript as events. A message is written again, whole, each time that it grows."""

import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Count, Follow, Source, TranscriptReader, text_of
from hud.agents.gemini import decode, traces
from hud.agents.gemini.decode import TOOLS
from hud.agents.tools import CallRef, ToolUse

_REFUSAL = re.compile(r"Tool execution (?:blocked|denied|for .* (?:denied|requires user))|.*User denied")
_ENDED = ("success", "error", "cancelled")
_ENVIRONMENT_ID = "d04923d38bb0f6017037e74183378ef4"  # of the message with which the client opens a session
# What the client adds to a prompt: hooks' text, and the files that it names.
_ADDED = re.compile(r"<hook_context>|--- Content from referenced files ---")
_HEAD = 300  # characters of a result that hold the client's own words
_TAIL = 1000

Found = Iterator[events.Event | Follow]


class _Tokens(msgspec.Struct):
    input: Count = 0  # with those of the cache
    cached: Count = 0
    output: Count = 0  # without thoughts
    thoughts: Count = 0


class _Response(msgspec.Struct):
    response: dict[str, Any] = {}


class _Part(msgspec.Struct, rename="camel"):
    function_response: _Response | None = None


class _Call(msgspec.Struct, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    timestamp: str | None = None
    result: list[_Part] | None = None
    result_display: Any = None
    agent_id: str = ""

    @property
    def responses(self) -> list[dict[str, Any]]:
        return [part.function_response.response for part in self.result or () if part.function_response]


class _Record(msgspec.Struct, rename="camel"):
    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: Any = None
    model: str = ""
    tokens: _Tokens | None = None
    tool_calls: list[_Call] = []
    rewind_to: str = msgspec.field(default="", name="$rewindTo")
    changed: dict[str, msgspec.Raw] | None = msgspec.field(default=None, name="$set")


_DECODER = msgspec.json.Decoder(_Record)


class GeminiTranscript(TranscriptReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Found:
        record = decoding.validate(_DECODER, raw)
        if record.changed is not None:
            # It names the session anew when it compresses the history, and then writes all that it kept.
            source.memory.restating = "sessionId" in record.changed
            return
        at = decoding.parse_timestamp(record.timestamp)
        if record.tokens:
            yield from _response(record, record.tokens, at, source)
        for call in record.tool_calls:
            yield from _call(call, at, source)
        if _is_prompt(record, source):
            typed = _ADDED.split(text_of(record.content), maxsplit=1)[0]
            yield decoding.recorded_prompt(source, at, typed.rstrip())
        yield from traces.in_message(record.type, record.content, at)
        if not source.subagent and (end := _end_of_turn(record, at)):
            yield end


def _is_prompt(record: _Record, source: Source) -> bool:
    if record.type != "user" or record.id == _ENVIRONMENT_ID or source.subagent or source.memory.restating:
        return False
    parts = record.content if isinstance(record.content, list) else []
    if any(isinstance(part, dict) and "functionResponse" in part for part in parts):
        return False
    text = text_of(record.content)
    return bool(text) and not text.startswith("<session_context>")


def _end_of_turn(record: _Record, at: float) -> events.TurnEnded | None:
    """No hook event tells of Esc or of a failed request."""
    if record.type == "info" and record.content == "Request cancelled.":
        return events.TurnEnded(at=at, outcome="interrupted", from_transcript=True)
    if record.type == "error" or record.rewind_to:
        message = decoding.redact_and_truncate(text_of(record.content), decoding.PREVIEW)
        return events.TurnEnded(at=at, outcome="error", message=message, from_transcript=True)
    is_answer = record.type == "gemini" and record.content and isinstance(record.content, str)
    if is_answer and not record.tool_calls:
        return decoding.tentative_end(at)
    return None


def _response(record: _Record, tokens: _Tokens, at: float, source: Source) -> Found:
    output = tokens.output + tokens.thoughts
    yield events.TokensUsed(
        at=at,
        key=record.id or str(at),
        input=tokens.input,
        output=output,
        context=None if source.subagent else tokens.input,
        model=record.model or None,
        subagent=source.subagent,
        kinds=events.TokenKinds(fresh=tokens.input - tokens.cached, cache_read=tokens.cached, output=output),
    )
    if record.model and not source.subagent:
        yield events.FactsLearned(at=at, model=record.model)


def _call(call: _Call, requested_at: float, source: Source) -> Found:
    use = TOOLS.use(call.name, call.args, source.site())
    if call.id:
        requested = use.requested(CallRef(requested_at, subagent=source.subagent))
        requested.key = call.id
        yield requested
    if call.status not in _ENDED:
        return
    text = text_of([response.get("output") or response.get("error") for response in call.responses])
    ref = CallRef(decoding.parse_timestamp(call.timestamp, requested_at), subagent=source.subagent)
    result = _delivered(call, use, text, ref)
    yield result
    yield from decode.task_changes(use, result)
    yield from traces.in_result(result.key, text, call.status == "error", result.at)
    if call.agent_id:
        path = os.path.join(os.path.dirname(source.path), source.session, f"{call.agent_id}.jsonl")
        yield Follow(path, call.agent_id, finished=True)


def _delivered(call: _Call, use: ToolUse, text: str, ref: CallRef) -> events.ToolDelivered:
    event = use.event(events.ToolDelivered, ref)
    event.key = call.id or str(ref.at)
    event.from_transcript = True
    event.status = _status(call, use, text)
    event.spawned = call.agent_id
    if call.responses:
        event.output_chars = len(text)
    event.cut = text.startswith("Output too large.") or "[Tool output truncated" in text[-_TAIL:]
    decode.add_result(event, use, text, call.result_display)
    return event


def _status(call: _Call, use: ToolUse, text: str) -> events.CallStatus:
    if call.status == "success":
        return decode.shell_status(text) if use.request.kind == "shell" else "ok"
    if _REFUSAL.match(text[:_HEAD]):
        return "denied"
    return "failed" if call.status == "error" else "interrupted"
