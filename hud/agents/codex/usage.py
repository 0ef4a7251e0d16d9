"""Tokens and rate limits in Codex's rollout."""

from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.codex import threads
from hud.agents.codex.records import Body, Info, Limit, Limits, Usage
from hud.agents.decoding import WORD, Source, text_of
from hud.agents.payload import table, text

_HOUR = 60  # minutes
_DAY = 24 * _HOUR
_REVIEWER = "auto-review"  # the model that answers requests for permission


def of_request(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.usage and body.response_id:
        source.memory.itemised = True
        event = _response(body.response_id, body.usage, at, source)
        event.model = text_of(body.model) or event.model
        yield event


def of_review(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.guardian and body.token_usage and body.response_id:
        event = _response(body.response_id, body.token_usage, at, source)
        event.model = text(table(body.guardian), "model") or None
        event.subagent = _REVIEWER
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
    total = _total(info)
    is_repeat = total == memory.total and at != memory.total_at  # else the same record is being read again
    if memory.itemised or is_repeat:
        return
    memory.total = total
    memory.total_at = at
    if info.last_token_usage is None:
        if not source.subagent:
            yield _totals_alone(total, info.total_token_usage, at, source)
    elif info.last_token_usage.input_tokens:  # else it is Codex's own guess at the context, and no request
        yield _response(total, info.last_token_usage, at, source)


def _total(info: Info) -> str:
    return f"{info.total_token_usage.input_tokens}+{info.total_token_usage.output_tokens}"


def _response(name: str, usage: Usage, at: float, source: Source) -> events.TokensUsed:
    return events.TokensUsed(
        at=at,
        key=_key(name, source),
        input=usage.input_tokens,
        output=usage.output_tokens,
        context=usage.input_tokens or None,
        model=source.memory.model,
        subagent=source.subagent,
        kinds=_token_kinds(usage),
    )


def _totals_alone(name: str, total: Usage, at: float, source: Source) -> events.TokensUsed:
    return events.TokensUsed(
        at=at,
        key=_key(name, source),
        input=total.input_tokens,
        output=total.output_tokens,
        cumulative=True,
        model=source.memory.model,
    )


def _key(name: str, source: Source) -> str:
    """Two threads may well have the same running total."""
    return f"{threads.of_rollout(source.path)} {name}".lstrip()


def _token_kinds(usage: Usage) -> events.TokenKinds:
    read = usage.cached_input_tokens or 0
    written = usage.cache_write_input_tokens or 0
    fresh = max(usage.input_tokens - read - written, 0)
    return events.TokenKinds(fresh=fresh, cache_write_5m=written, cache_read=read, output=usage.output_tokens)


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
