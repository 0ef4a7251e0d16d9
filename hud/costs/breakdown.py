"""What the money went on, in parts that add up to the total.

Every request pays for its whole context again. So we follow what an actor's context is made of, from how it
grows between requests, and share each request's bill out over that.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from hud.costs.context_parts import CONVERSATION, START_UP, ContextParts, Part
from hud.costs.misses import Cause, Miss, cache_lifetime, find_miss
from hud.costs.model import Request
from hud.costs.prices import Prices
from hud.costs.rates import Rates

LONG_CONTEXT = 100_000  # tokens: half of the commonest window, and well above any start-up
MISSES_KEPT = 100  # the costliest; the sums by cause cover all
SERVER_SEARCH = "web search"


class ToolCost(Struct):
    usd: float = 0.0  # of adding its results, and of carrying them in every later request
    calls: int = 0
    tokens: float = 0.0
    large_calls: int = 0
    excess_usd: float = 0.0  # the part of `usd` that is for large results' tokens past the limit


class MissCost(Struct):
    usd: float = 0.0
    count: int = 0
    tokens: int = 0


class PricedMiss(Struct, frozen=True):
    miss: Miss
    usd: float
    session: str


class Breakdown(Struct):
    """In dollars, unless named otherwise."""

    start_up: float = 0.0
    conversation: float = 0.0
    output: float = 0.0
    tools: dict[str, ToolCost] = field(default_factory=lambda: defaultdict(ToolCost))
    causes: dict[Cause, MissCost] = field(default_factory=lambda: defaultdict(MissCost))
    costliest_misses: list[PricedMiss] = field(default_factory=list)
    requests: int = 0  # that have a price
    partial_requests: int = 0
    unpriced_tokens: int = 0
    start_up_tokens: float = 0.0  # summed over the requests that carried them
    long_requests: int = 0
    long_context_usd: float = 0.0  # of reading the tokens past LONG_CONTEXT; it overlaps the parts

    @property
    def tool_results(self) -> float:
        return sum(tool.usd for tool in self.tools.values())

    @property
    def cache_misses(self) -> float:
        return sum(cause.usd for cause in self.causes.values())

    @property
    def miss_count(self) -> int:
        return sum(cause.count for cause in self.causes.values())

    @property
    def total(self) -> float:
        return self.start_up + self.tool_results + self.conversation + self.output + self.cache_misses


class Analysis:
    """Give it chains one by one. Requests outside its span cost nothing, but still shape the context."""

    def __init__(self, prices: Prices, since: float = -math.inf, until: float = math.inf) -> None:
        self._prices = prices
        self._since = since
        self._until = until
        self._sums = Breakdown()

    def add(self, chain: Iterable[Request], session: str = "") -> None:
        """A chain is one actor's requests, in order."""
        context = ContextParts()
        previous: Request | None = None
        lifetime: float | None = None
        for request in chain:
            is_counted = self._since <= request.at < self._until
            if not request.context:  # a consultation or a failure, which says nothing of the context
                if is_counted:
                    self._add_aside(request)
                continue
            context.advance(previous, request)
            if is_counted and (rates := self._count(request)):
                miss = None
                if previous:
                    miss = find_miss(previous, request, lifetime)
                self._add_step(request, rates, context, miss)
                if miss:
                    self._add_miss(PricedMiss(miss, miss.cost(request, rates), session))
            lifetime = cache_lifetime(request, lifetime)
            previous = request

    def result(self) -> Breakdown:
        """Tools, causes and misses come with the costliest first."""
        sums = self._sums
        self._keep_costliest_misses()
        return replace(
            sums,
            tools=dict(sorted(sums.tools.items(), key=lambda item: -item[1].usd)),
            causes=dict(sorted(sums.causes.items(), key=lambda item: -item[1].usd)),
        )

    def _count(self, request: Request) -> Rates | None:
        """Adds what needs no knowledge of the context."""
        sums = self._sums
        rates = self._prices.rates(request)
        if rates is None:
            sums.unpriced_tokens += request.input + request.output
            return None
        sums.requests += 1
        sums.output += request.output * rates.output
        if request.partial:
            sums.partial_requests += 1
        if request.searches:
            sums.tools[SERVER_SEARCH].calls += request.searches
            sums.tools[SERVER_SEARCH].usd += request.searches * rates.search
        return rates

    def _add_aside(self, request: Request) -> None:
        if rates := self._count(request):
            self._sums.conversation += rates.input_cost(request)

    def _add_step(self, request: Request, rates: Rates, context: ContextParts, miss: Miss | None) -> None:
        """What is new pays the premium on input that was not cached. The rest is shared by size."""
        bill = rates.input_cost(request)
        uncached = request.fresh + request.cache_write
        if miss:
            bill -= miss.cost(request, rates)
            uncached -= miss.tokens
        new = sum(context.added.values())
        if new > 0 and uncached > 0:
            premium = min(new, uncached) * max(0.0, rates.uncached_rate(request) - rates.cache_read)
            self._share(premium / new, context.added)
            bill -= premium
        self._share(bill / context.size, context.held)
        self._note_sizes(rates, context)

    def _share(self, usd_per_token: float, parts: dict[Part, float]) -> None:
        sums = self._sums
        for part, tokens in parts.items():
            usd = tokens * usd_per_token
            if part is START_UP:
                sums.start_up += usd
            elif part is CONVERSATION:
                sums.conversation += usd
            else:
                tool = sums.tools[part.tool]
                tool.usd += usd
                if part.is_excess:
                    tool.excess_usd += usd

    def _note_sizes(self, rates: Rates, context: ContextParts) -> None:
        sums = self._sums
        sums.start_up_tokens += context.held[START_UP]
        if context.size > LONG_CONTEXT:
            sums.long_requests += 1
            sums.long_context_usd += (context.size - LONG_CONTEXT) * rates.cache_read
        for result in context.results:
            tool = sums.tools[result.tool]
            tool.calls += 1
            tool.tokens += result.tokens
            if result.is_large:
                tool.large_calls += 1

    def _add_miss(self, priced: PricedMiss) -> None:
        cause = self._sums.causes[priced.miss.cause]
        cause.usd += priced.usd
        cause.count += 1
        cause.tokens += priced.miss.tokens
        self._sums.costliest_misses.append(priced)
        if len(self._sums.costliest_misses) > 2 * MISSES_KEPT:
            self._keep_costliest_misses()

    def _keep_costliest_misses(self) -> None:
        misses = self._sums.costliest_misses
        self._sums.costliest_misses = heapq.nlargest(MISSES_KEPT, misses, key=lambda priced: priced.usd)
