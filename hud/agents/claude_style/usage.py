"""What a transcript says of tokens, context and cost."""

from collections.abc import Iterator

from hud import events
from hud.agents.claude_style.records import Message, Record
from hud.agents.claude_style.usage_records import Usage
from hud.agents.decoding import Follow, Source

Found = Iterator[events.Event | Follow]


def read(record: Record, raw: bytes, source: Source) -> Found:
    if record.type == "assistant" and record.message and record.message.usage:
        yield from _response(record, record.message, record.message.usage, source)
    elif record.subtype == "compact_boundary" and not record.subagent_in(source):
        yield events.Compacted(at=record.at)
    elif record.type == "cost-state":
        yield events.UsageReported(at=record.at, cost_usd=record.cost)


def _response(record: Record, message: Message, usage: Usage, source: Source) -> Found:
    kinds = _token_kinds(usage)
    sent = kinds.fresh + kinds.cache_write_5m + kinds.cache_write_1h + kinds.cache_read
    if not sent:  # an error, and a message copied into a fork, have a usage of zero
        return
    is_main = not record.subagent_in(source)
    yield events.TokensUsed(
        at=record.at,
        key=message.id or record.uuid or str(record.at),
        input=sent,
        output=kinds.output,
        context=sent if is_main else None,
        model=message.model or None,
        subagent=record.subagent_in(source),
        kinds=kinds,
        partial=message.stop_reason is None,
    )
    if is_main and message.model:
        yield events.FactsLearned(at=record.at, model=message.model)


def _token_kinds(usage: Usage) -> events.TokenKinds:
    written = usage.cache_creation_input_tokens or 0
    for_an_hour = 0
    if usage.cache_creation:
        for_an_hour = min(usage.cache_creation.ephemeral_1h_input_tokens or 0, written)
    return events.TokenKinds(
        fresh=usage.input_tokens,
        cache_write_5m=written - for_an_hour,
        cache_write_1h=for_an_hour,
        cache_read=usage.cache_read_input_tokens or 0,
        output=usage.output_tokens,
    )
