"""Tokens and rate limits in Codex's rollout."""

from collections.abc import Iterator

from hud import events
from hud.agents.codex.records import Body, Info, Limit, Usage
from hud.agents.decoding import Source

_HOUR = 60  # minutes
_DAY = 24 * _HOUR


def read(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if body.info:
        yield _response(body.info, at, source)
        if not source.subagent:
            yield events.FactsLearned(at=at, window=body.info.model_context_window)
    if body.rate_limits:
        limits = filter(None, (body.rate_limits.primary, body.rate_limits.secondary))
        if used := {_window_name(limit): limit.used_percent for limit in limits}:
            yield events.UsageReported(at=at, limits=used)


def _response(info: Info, at: float, source: Source) -> events.TokensUsed:
    total = info.total_token_usage
    last = info.last_token_usage or Usage()
    # The running total names a response: it is the same in a repeat, and in the copy that a fork makes.
    event = events.TokensUsed(at=at, key=f"{total.input_tokens}+{total.output_tokens}")
    event.model = source.memory.model
    event.subagent = source.subagent
    if info.last_token_usage:
        event.kinds = _token_kinds(last)
    if source.subagent:
        event.input = last.input_tokens
        event.output = last.output_tokens
    else:
        event.input = total.input_tokens
        event.output = total.output_tokens
        event.cumulative = True
        event.context = last.input_tokens or None
    return event


def _token_kinds(usage: Usage) -> events.TokenKinds:
    read = usage.cached_input_tokens or 0
    written = usage.cache_write_input_tokens or 0
    fresh = max(usage.input_tokens - read - written, 0)
    return events.TokenKinds(fresh=fresh, cache_write_5m=written, cache_read=read, output=usage.output_tokens)


def _window_name(limit: Limit) -> str:
    minutes = limit.window_minutes or 0
    if minutes >= _DAY:
        return f"{minutes / _DAY:.0f}d"
    if minutes >= _HOUR:
        return f"{minutes / _HOUR:.0f}h"
    return "limit"
