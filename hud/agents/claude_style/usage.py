"""What a transcript says of tokens, context and cost."""

import glob
import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import limit_notices, records
from hud.agents.claude_style.records import Message, Record
from hud.agents.claude_style.usage_records import Tokens, Usage
from hud.agents.decoding import Follow, Malformed, Source

_BEGINS_CHAIN = b'"parentUuid":null'  # the first message, and each compaction
# How the ids of the client's own requests begin, which older versions record like subagents.
_SIDE_REQUESTS = ("acompact-", "aprompt_suggestion-", "aside_question-")
_MARKS_OF_A_COPY = (b'"forkedFrom"', b'"requestSessionId"')

Found = Iterator[events.Event | Follow]


class _Nested(msgspec.Struct, rename="camel"):
    agent_id: str
    message: Record


class _Progress(msgspec.Struct):
    """Older versions repeat a subagent's records in its parent's file. Often they are all that is left."""

    data: _Nested


class _Origin(msgspec.Struct, rename="camel"):
    session_id: object = None
    request_session_id: object = None
    forked_from: object = None


_PROGRESS = msgspec.json.Decoder(_Progress)
_ORIGIN = msgspec.json.Decoder(_Origin)


def read(record: Record, raw: bytes, source: Source) -> Found:
    subagent = record.subagent_in(source)
    if record.type == "assistant":
        yield from _response(record, subagent, source, _is_copy(record, raw, source))
    elif record.type == "progress" and b'"agent_progress"' in raw:
        yield from _nested_response(raw, source)
    elif record.subtype == "compact_boundary":
        # Its `postTokens` leaves out the system prompt and the tools, so it is not the context's size.
        yield events.Compacted(at=record.at, subagent=subagent)
    elif record.type == "cost-state":
        yield events.UsageReported(at=record.at or records.time_before(source), cost_usd=record.cost)
    elif not subagent:
        yield from limit_notices.read(record, raw, source.memory)
    if not subagent and _BEGINS_CHAIN in raw:
        if record.subtype != "compact_boundary":
            source.memory.begun_at = source.memory.begun_at or records.time_before(source)
        yield from _subagent_transcripts(source.path)


def is_side_request(source: Source) -> bool:
    """Its file repeats the main agent's prompts and calls, so only its tokens count."""
    return source.subagent.startswith(_SIDE_REQUESTS)


def _is_copy(record: Record, raw: bytes, source: Source) -> bool:
    """A fork begins with its parent's records, and those requests are the parent's."""
    if 0 < record.at < source.memory.begun_at:
        return True
    if not any(mark in raw for mark in _MARKS_OF_A_COPY):
        return False
    origin = decoding.validate(_ORIGIN, raw)
    return origin.forked_from is not None or origin.request_session_id not in (None, origin.session_id)


def _response(record: Record, subagent: str, source: Source, is_copy: bool) -> Found:
    message = record.message
    if not (message and message.usage):
        return
    used = _tokens_used(record, message, message.usage, subagent)
    if not used.input:  # an error, and some copies, have a usage of zero
        return
    used.context = message.usage.context
    used.fast = message.usage.speed == "fast"
    used.searches = message.usage.searches
    if subagent == source.subagent:
        used.after_message = _follows_message(used.key, source)
    if is_copy:
        yield replace(used, input=0, output=0, kinds=events.TokenKinds(), searches=0)
    else:
        yield used
        yield from _advice(record, message, message.usage, subagent)
    if not subagent:
        yield events.FactsLearned(at=record.at, model=used.model)
        yield from limit_notices.after_response(used.context, record.at, source.memory)


def _follows_message(key: str, source: Source) -> bool:
    if key != source.memory.response:
        source.memory.response = key
        source.memory.begin_response()
    return source.memory.had_message


def _advice(record: Record, message: Message, usage: Usage, subagent: str) -> Found:
    for key, iteration in usage.advice(_key(record, message)).items():
        yield replace(_tokens_used(record, message, iteration, subagent), key=key, model=iteration.model)


def _nested_response(raw: bytes, source: Source) -> Found:
    with suppress(Malformed):
        nested = decoding.validate(_PROGRESS, raw).data
        if nested.agent_id and nested.message.type == "assistant":
            yield from _response(
                nested.message, nested.agent_id, source, _is_copy(nested.message, raw, source)
            )


def _tokens_used(record: Record, message: Message, tokens: Tokens, subagent: str) -> events.TokensUsed:
    return events.TokensUsed(
        at=record.at,
        key=_key(record, message),
        input=tokens.sent,
        output=tokens.output_tokens,
        model=message.model or None,
        subagent=subagent,
        kinds=_token_kinds(tokens),
        partial=message.stop_reason is None,
    )


def _key(record: Record, message: Message) -> str:
    return message.id or record.uuid or str(record.at)


def _token_kinds(tokens: Tokens) -> events.TokenKinds:
    return events.TokenKinds(
        fresh=tokens.input_tokens,
        cache_write_5m=tokens.written - tokens.written_for_an_hour,
        cache_write_1h=tokens.written_for_an_hour,
        cache_read=tokens.read,
        output=tokens.output_tokens,
    )


def _subagent_transcripts(main_path: str) -> Iterator[Follow]:
    """No result names that of a compaction, of a workflow's agent, or of a subagent that was stopped."""
    folder = os.path.join(main_path.removesuffix(".jsonl"), "subagents")
    for path in sorted(glob.glob(f"{glob.escape(folder)}/**/agent-*.jsonl", recursive=True)):
        subagent = os.path.basename(path).removeprefix("agent-").removesuffix(".jsonl")
        yield Follow(path, subagent, finished=True)
