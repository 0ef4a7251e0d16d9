"""Tokens and rate limits in Codex's rollout."""

from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.codex import counting, records
from hud.agents.codex.records import Body, Info, Limit, Limits, Usage
from hud.agents.decoding import WORD, Source, text_of
from hud.agents.payload import table, text

_HOUR = 60  # minutes
_DAY = 24 * _HOUR


def note_item(body: Body, at: float, source: Source) -> None:
    """A part of the conversation. A response's tokens may be told only after its calls have returned."""
    memory = source.memory
    if body.role == "assistant" or body.type == "reasoning" or body.type.endswith("_call"):
        if not memory.answering:
            memory.answering = True
            memory.answer_began_at = at
            memory.begin_response()
    elif not body.type.endswith("_call_output"):
        memory.has_message = True


def of_request(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.usage and body.response_id:
        source.memory.itemised = True
        event = _own_response(body.response_id, body.usage, at, source)
        event.model = text_of(body.model) or event.model
        yield event


def of_review(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.guardian and body.token_usage and body.response_id:
        event = _response(body.response_id, body.token_usage, at, source)
        event.model = text(table(body.guardian), "model") or None
        event.subagent = counting.REVIEWER
        event.context = None
        yield event


def of_totals(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.info:
        yield from _growth(body.info, at, source)
        if not source.subagent:
            yield events.FactsLearned(at=at, window=body.info.model_context_window)
    if body.rate_limits:
        yield _rate_limits(body.rate_limits, at)


def note_inherited(body: Body, source: Source) -> None:
    """A fork's running total goes on from its parent's, which it may repeat before it has grown."""
    if body.info:
        source.memory.total = _total(body.info)
        source.memory.total_at = 0


def _growth(info: Info, at: float, source: Source) -> Iterator[events.Event]:
    memory = source.memory
    if memory.itemised:
        return
    total = _total(info)
    memory.total = memory.total or _total_before(source)
    if total == memory.total and at != memory.total_at:  # else the same record is being read again
        return
    memory.total = total
    memory.total_at = at
    if info.last_token_usage is None:
        if not source.subagent:
            yield _totals_alone(total, info.total_token_usage, at, source)
    elif info.last_token_usage.input_tokens:  # else it is Codex's own guess at the context, and no request
        yield _own_response(total, info.last_token_usage, at, source)


def _total_before(source: Source) -> str:
    """An earlier release may have read up to here. It remembered no total, and gave its events other keys."""
    totals = (_total(body.info) for body in records.earlier(source, '"token_count"') if body.info)
    return next(totals, "")


def _total(info: Info) -> str:
    return counting.name_of_total(info.total_token_usage)


def _own_response(name: str, usage: Usage, at: float, source: Source) -> events.TokensUsed:
    source.memory.answering = False
    event = _response(name, usage, at, source)
    event.began_at = source.memory.answer_began_at
    event.after_message = source.memory.had_message
    return event


def _response(name: str, usage: Usage, at: float, source: Source) -> events.TokensUsed:
    return events.TokensUsed(
        at=at,
        key=counting.key_prefix(source.path) + name,
        input=usage.input_tokens,
        output=usage.output_tokens,
        context=usage.input_tokens or None,
        model=source.memory.model,
        subagent=source.subagent,
        kinds=counting.token_kinds(usage),
    )


def _totals_alone(name: str, total: Usage, at: float, source: Source) -> events.TokensUsed:
    return events.TokensUsed(
        at=at,
        key=counting.key_prefix(source.path) + name,
        input=total.input_tokens,
        output=total.output_tokens,
        cumulative=True,
        model=source.memory.model,
    )


def _rate_limits(limits: Limits, at: float) -> events.UsageReported:
    event = events.UsageReported(at=at)
    for limit in filter(None, (limits.primary, limits.secondary)):
        name = _window_name(limit)
        if limits.limit_id not in (None, "codex"):  # one model's own, beside the account's
            name = f"{(limits.limit_name or limits.limit_id or '')[:WORD]} {name}"
        event.limits[name] = limit.used_percent
        if resets_at := _reset_time(limit, at):
            event.resets_at[name] = resets_at
    return event


def _reset_time(limit: Limit, at: float) -> float | None:
    if isinstance(limit.resets_at, str):
        return decoding.parse_timestamp(limit.resets_at)
    if limit.resets_at:
        return limit.resets_at
    if at and limit.resets_in_seconds is not None:
        return at + limit.resets_in_seconds
    if at and limit.window_minutes:  # at the latest
        return at + limit.window_minutes * 60
    return None


def _window_name(limit: Limit) -> str:
    minutes = limit.window_minutes or 0
    if minutes >= _DAY:
        return f"{minutes / _DAY:.0f}d"
    if minutes >= _HOUR:
        return f"{minutes / _HOUR:.0f}h"
    if minutes > 0:
        return f"{minutes}m"
    return "limit"
