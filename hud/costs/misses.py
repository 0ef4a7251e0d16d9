"""When a request paid again for input that the one before had left in the cache, and why."""

from typing import Literal

from msgspec import Struct

from hud.costs.model import Request
from hud.costs.rates import Rates

SHORT_LIFETIME = 300.0
LONG_LIFETIME = 3600.0

Cause = Literal["idle", "compaction", "model", "tools", "system", "messages", "prompt", "unknown"]

CAUSES: dict[Cause, str] = {
    "idle": "idle until the cache expired",
    "compaction": "compaction",
    "model": "change of model or speed",
    "tools": "the tools changed",
    "system": "the system prompt changed",
    "messages": "earlier messages changed",
    "prompt": "unknown, at a prompt",
    "unknown": "unknown, in mid-turn",
}

_REPORTED: dict[str, Cause] = {
    "model_changed": "model",
    "tools_changed": "tools",
    "system_changed": "system",
    "messages_changed": "messages",
}


class _Threshold(Struct, frozen=True):
    """A smaller loss is ordinary: a client moves its reminders, and a cache keeps whole blocks."""

    tokens: int
    share: float  # of the earlier request's input


_WRITTEN_CACHE = _Threshold(2_000, 0.05)
_AUTOMATIC_CACHE = _Threshold(5_000, 0.2)  # it promises nothing, and often lags a request behind


class Miss(Struct, frozen=True):
    at: float
    tokens: int  # that were paid for again
    cause: Cause
    idle: float  # seconds since the request before

    def cost(self, request: Request, rates: Rates) -> float:
        """What the request that missed paid, beyond the price of reading those tokens."""
        return self.tokens * max(0.0, rates.uncached_rate(request) - rates.cache_read)


def cache_lifetime(request: Request, before: float | None = None) -> float | None:
    """Seconds for which the cache outlives this request, given the answer for the one before.

    None until a request has written to it: an automatic cache states no lifetime.
    """
    if request.cache_write_1h:
        return LONG_LIFETIME
    if request.cache_write_5m:
        return SHORT_LIFETIME
    return before


def find_miss(previous: Request, request: Request, lifetime: float | None) -> Miss | None:
    """For consecutive steps of one actor. `lifetime` is `cache_lifetime` as of the earlier one."""
    cached = previous.cache_read + previous.cache_write
    if not cached or previous.context is None or request.context is None:
        return None
    threshold = _WRITTEN_CACHE
    if lifetime is None:
        cached = previous.input
        threshold = _AUTOMATIC_CACHE
    # Counts exceed the context where a response took several passes on the server.
    lost = min(cached, previous.context, request.context) - request.cache_read
    if lost <= threshold.tokens or lost <= threshold.share * previous.context:
        return None
    return Miss(request.at, lost, _cause(previous, request, lifetime), max(0.0, request.at - previous.at))


def _cause(previous: Request, request: Request, lifetime: float | None) -> Cause:
    if request.after_compaction:
        return "compaction"
    if request.miss_reason in _REPORTED:
        return _REPORTED[request.miss_reason]
    if request.model != previous.model or request.fast != previous.fast:
        return "model"
    if request.at - previous.at > (lifetime or LONG_LIFETIME):
        return "idle"
    if previous.tools:
        return "unknown"
    return "prompt"
