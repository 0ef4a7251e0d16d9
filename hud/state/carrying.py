"""What the parts of a context have cost: each is written once, and paid for again in every later request.

A cache holds the start of a request. So its tokens are priced by their place: read from the cache, then
written to it, then fresh. The start-up comes first, and what the request added comes last.
"""

import heapq
from typing import NamedTuple

from msgspec import Struct

from hud.base import text
from hud.costs.model import Request
from hud.costs.rates import Rates
from hud.state.model import PARTS, Part, Step

LARGEST = 20


class Cost(Struct, frozen=True, gc=False):
    """At list prices."""

    usd: float = 0
    unpriced: float = 0  # tokens that this leaves out, as their model has no price

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.usd + other.usd, self.unpriced + other.unpriced)

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.usd - other.usd, self.unpriced - other.unpriced)

    def __mul__(self, factor: float) -> "Cost":
        return Cost(self.usd * factor, self.unpriced * factor)

    @property
    def known_usd(self) -> float | None:
        """None if nothing of it has a price."""
        if self.unpriced and not self.usd:
            return None
        return max(self.usd, 0)

    def __str__(self) -> str:
        """A + marks a sum that leaves out tokens with no price."""
        if self.known_usd is None:
            return "unpriced"
        figure = text.dollars(self.known_usd)
        if not figure.startswith("<"):
            figure = f"~{figure}"
        return f"{figure}+" if self.unpriced else figure


_UNPRICED_TOKEN = Cost(0, 1)


class Result(NamedTuple):
    """Sorts by size."""

    tokens: int
    step: int
    call: str


class _Totals(NamedTuple):
    """As they stood after one request."""

    number: int
    context: int
    parts: dict[Part, Cost]  # of what is in the context
    dropped: Cost  # of what has been compacted away
    new_token: Cost  # what it paid for a token that it was the first to read
    old_token: Cost  # summed over the era: what each request paid for a token that had been read before
    largest: list[Result]
    era: int  # how often the context has begun afresh


class _FirstRead(NamedTuple):
    tokens: int
    new_token: Cost
    old_token: Cost
    era: int


_NOTHING = _Totals(0, 0, dict.fromkeys(PARTS, Cost()), Cost(), Cost(), Cost(), [], 0)


class Carrying:
    """Follows one actor's requests. Each takes the same time, however many came before."""

    def __init__(self) -> None:
        self._before = _NOTHING
        self._latest = _NOTHING
        self._first_reads: dict[str, _FirstRead] = {}  # by call
        self._old_token: dict[int, Cost] = {}  # by era, at its end

    @property
    def steps(self) -> int:
        return self._latest.number

    @property
    def dropped(self) -> Cost:
        return self._latest.dropped

    @property
    def largest(self) -> list[Result]:
        """Of the results that are in the context, the largest first."""
        return self._latest.largest

    def of_part(self, part: Part) -> Cost:
        """The conversation's includes the model's output."""
        return self._latest.parts[part]

    def of_result(self, call: str) -> Cost | None:
        """Up to now, or to the compaction that dropped it. None if no request has read it."""
        first = self._first_reads.get(call)
        if first is None:
            return None
        read_again = self._old_token[first.era] - first.old_token
        return (first.new_token + read_again) * first.tokens

    def add(self, step: Step, request: Request, rates: Rates | None) -> None:
        """The next request, or the latest again."""
        if step.number != self._latest.number:
            self._before = _after_compaction(self._latest) if step.afresh else self._latest
        totals = _after(self._before, step, request, rates)
        self._latest = totals
        self._old_token[totals.era] = totals.old_token
        for call, tokens in step.results.items():
            self._first_reads[call] = _FirstRead(tokens, totals.new_token, totals.old_token, totals.era)


def cost_of(request: Request, rates: Rates | None) -> Cost:
    if rates is None:
        return Cost(0, request.input + request.output)
    return Cost(rates.cost(request))


def _after_compaction(totals: _Totals) -> _Totals:
    kept = dict.fromkeys(PARTS, Cost())
    kept["startup"] = totals.parts["startup"]
    dropped = sum((cost for part, cost in totals.parts.items() if part != "startup"), totals.dropped)
    return _NOTHING._replace(parts=kept, dropped=dropped, era=totals.era + 1)


def _after(before: _Totals, step: Step, request: Request, rates: Rates | None) -> _Totals:
    tokens = step.composition.tokens
    context = step.composition.total
    startup = tokens.get("startup", 0)
    old_until = max(min(before.context, context - sum(step.added.values())), startup)
    old_token = _token_between(startup, old_until, request, rates)
    new_token = _token_between(old_until, context, request, rates)

    paid: dict[Part, Cost] = {"startup": _token_between(0, startup, request, rates) * startup}
    for part in ("hooks", "results"):
        new = min(step.added.get(part, 0), tokens.get(part, 0))
        paid[part] = new_token * new + old_token * (tokens.get(part, 0) - new)
    paid["conversation"] = cost_of(request, rates) - sum(paid.values(), Cost())

    largest = before.largest
    if step.results:
        results = [Result(size, step.number, call) for call, size in step.results.items()]
        largest = heapq.nlargest(LARGEST, largest + results)
    return before._replace(
        number=step.number,
        context=context,
        parts={part: before.parts[part] + paid[part] for part in PARTS},
        new_token=new_token,
        old_token=before.old_token + old_token,
        largest=largest,
    )


def _token_between(start: int, end: int, request: Request, rates: Rates | None) -> Cost:
    """What the request paid, on average, for a token in that stretch of its context."""
    if end <= start or not request.context:
        return Cost()
    passes = request.input / request.context  # a fork's copy has none, and a server may make several
    if rates is None:
        return _UNPRICED_TOKEN * passes
    kinds = (
        (request.cache_read, rates.cache_read),
        (request.cache_write_1h, rates.cache_write_1h),
        (request.cache_write_5m, rates.cache_write_5m),
        (request.fresh, rates.fresh),
    )
    usd = 0.0
    place = 0
    for count, rate in kinds:
        overlap = min(place + count, end * passes) - max(place, start * passes)
        usd += max(overlap, 0) * rate
        place += count
    return Cost(usd / (end - start))
