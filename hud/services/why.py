"""Why the selected requests cost what they did, and the words that both front ends have for it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hud.base import text
from hud.costs.breakdown import Analysis, Breakdown
from hud.costs.misses import CAUSES, Miss
from hud.costs.savings import Saving, largest_savings
from hud.services.usage import Selection, Usage

NOTICEABLE_SHARE = 0.05  # of requests with no final count: fewer hardly move the parts


class Share(NamedTuple):
    key: str  # in JSON
    name: str
    usd: float
    meaning: str = ""
    details: tuple["Share", ...] = ()


class Why(NamedTuple):
    breakdown: Breakdown
    savings: list[Saving]

    def parts(self, most_tools: int) -> list[Share]:
        """They add up to the total, and a part's details to that part."""
        sums = self.breakdown
        tools = _tool_shares(sums, most_tools)
        causes = _cause_shares(sums)
        return [
            Share("start_up", "start-up", sums.start_up, "system prompt, tools, instructions"),
            Share("tool_results", "tool results", sums.tool_results, "added once, then carried", tools),
            Share("conversation", "conversation", sums.conversation, "prompts and replies, carried"),
            Share("output", "output", sums.output, "what the model wrote and thought"),
            Share("cache_misses", "cache misses", sums.cache_misses, "input that was paid for again", causes),
        ]

    def fraction(self, usd: float) -> float:
        total = self.breakdown.total
        if not total:
            return 0.0
        return usd / total

    def caveats(self) -> Iterator[str]:
        sums = self.breakdown
        if sums.unpriced_tokens:
            yield f"{text.count(sums.unpriced_tokens)} tokens have no price, and are left out."
        if sums.partial_requests > NOTICEABLE_SHARE * sums.requests:
            yield (
                f"{sums.partial_requests:,} of {text.plural(sums.requests, 'request')} have no final count"
                " in the log, so output is too low and tool results too high."
            )


def explain(usage: Usage, selection: Selection, is_wanted: Callable[[], bool] = lambda: True) -> Why:
    """It stops short, with a part of the answer, once that is no longer wanted."""
    analysis = Analysis(usage.prices, selection.since, selection.until)
    for chain in usage.chains(selection):
        if not is_wanted():
            break
        analysis.add(chain.requests, chain.session.id)
    breakdown = analysis.result()
    return Why(breakdown, largest_savings(breakdown))


def estimate(usd: float) -> str:
    return f"~{text.dollars(usd)}"


def cause_of(miss: Miss) -> str:
    if miss.cause == "idle":
        return f"idle for {_pause(miss.idle)}"
    return CAUSES[miss.cause]


def _pause(seconds: float) -> str:
    if seconds >= 2 * 86_400:
        return text.age(seconds)
    return text.duration(seconds * 1000)


def _tool_shares(sums: Breakdown, most: int) -> tuple[Share, ...]:
    shares = [
        Share(name, name, tool.usd, f"{text.plural(tool.calls, 'call')}, ~{text.count(tool.tokens)} tokens")
        for name, tool in sums.tools.items()
    ]
    if len(shares) <= most:
        return tuple(shares)
    rest = shares[most - 1 :]
    others = Share("", f"{len(rest)} others", sum(share.usd for share in rest))
    return (*shares[: most - 1], others)


def _cause_shares(sums: Breakdown) -> tuple[Share, ...]:
    return tuple(
        Share(cause, CAUSES[cause], cost.usd, f"×{cost.count:,}, {text.count(cost.tokens)} tokens")
        for cause, cost in sums.causes.items()
    )
