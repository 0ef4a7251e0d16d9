"""Gemini CLI's transcript as events: tokens, results as the model got them, refusals and interruptions."""

import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Count, Follow, Source, text_of
from hud.agents.gemini import traces
from hud.agents.gemini.decode import TOOLS, shell_status

SEPARATOR = b"\n"

_REFUSAL = re.compile(r"Tool execution (?:blocked|denied|for .* (?:denied|requires user))|.*User denied")


class _Tokens(msgspec.Struct):
    input: Count = 0
    output: Count = 0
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
    agent_id: str = ""


class _Record(msgspec.Struct, rename="camel"):
    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: Any = None
    model: str = ""
    tokens: _Tokens | None = None
    tool_calls: list[_Call] = []
    rewind_to: str = msgspec.field(default="", name="$rewindTo")


_DECODER = msgspec.json.Decoder(_Record)


def translate(raw: bytes, source: Source) -> Iterator[events.Event | Follow]:
    record = decoding.validate(_DECODER, raw)
    at, is_main = decoding.moment(record.timestamp), not source.subagent
    if tokens := record.tokens:
        output, context = tokens.output + tokens.thoughts, tokens.input if is_main else None
        yield events.TokensUsed(
            at=at, key=record.id or str(at), input=tokens.input, output=output, context=context
        )
        if is_main and record.model:
            yield events.FactsLearned(at=at, model=record.model)
    for call in record.tool_calls:
        if call.status in ("success", "error", "cancelled"):
            yield (delivered := _delivered(call, decoding.moment(call.timestamp, at), source))
            failed = call.status == "error"
            yield from traces.in_result(delivered.key, _result_text(call), failed, delivered.at)
            if call.agent_id:
                folder = os.path.join(os.path.dirname(source.path), source.session)
                yield Follow(os.path.join(folder, f"{call.agent_id}.jsonl"), call.agent_id)
    yield from traces.in_message(record.type, record.content, at)
    # No hook event tells of Esc or of a failed request.
    if is_main and record.type == "info" and record.content == "Request cancelled.":
        yield events.TurnEnded(at=at, outcome="interrupted", from_transcript=True)
    elif is_main and (record.type == "error" or record.rewind_to):
        message = decoding.keep(text_of(record.content), decoding.PREVIEW)
        yield events.TurnEnded(at=at, outcome="error", message=message, from_transcript=True)


def _responses(call: _Call) -> list[dict[str, Any]]:
    return [part.function_response.response for part in call.result or () if part.function_response]


def _result_text(call: _Call) -> str:
    return text_of([response.get("output") or response.get("error") for response in _responses(call)])


def _delivered(call: _Call, at: float, source: Source) -> events.ToolDelivered:
    text = _result_text(call)
    use = TOOLS.use(call.name, call.args, source.cwd)
    event = use.event(events.ToolDelivered, at, "", source.subagent)
    event.key, event.from_transcript = call.id or str(at), True
    event.output_chars = len(text) if _responses(call) else None
    event.cut = text.startswith("Output too large.") or "[Tool output truncated" in text[-1000:]
    if call.status == "success":
        event.status = shell_status(text) if use.request.kind == "shell" else "ok"
    else:
        refused = _REFUSAL.match(text[:300])
        event.status = "denied" if refused else "failed" if call.status == "error" else "interrupted"
        use.add_result(event, source.context, text)
    return event
