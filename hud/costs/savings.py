"""What a change of habit might have saved. Each figure rests on an assumption, which its words state."""

from collections.abc import Iterator

from msgspec import Struct

from hud.base.text import count, dollars, plural
from hud.costs.breakdown import LONG_CONTEXT, Breakdown
from hud.costs.context_parts import LARGE_RESULT
from hud.costs.misses import Cause

SHOWN = 3
START_UP_CUT = 0.25  # the rest is mostly the client's own prompt and tools, which no user can remove
LEAST_SHARE = 0.01  # of the total: a smaller saving isn't worth a change of habit

_SET_UP_CHANGES: tuple[Cause, ...] = ("model", "tools", "system")


class Saving(Struct, frozen=True):
    kind: str
    usd: float
    title: str
    evidence: str  # what was counted, and what is assumed
    advice: str


def largest_savings(breakdown: Breakdown) -> list[Saving]:
    """They overlap, so they can't be added up."""
    found = [
        *_idle_misses(breakdown),
        *_set_up_misses(breakdown),
        *_large_results(breakdown),
        *_start_up(breakdown),
        *_long_contexts(breakdown),
    ]
    worthwhile = [saving for saving in found if saving.usd > LEAST_SHARE * breakdown.total]
    return sorted(worthwhile, key=lambda saving: -saving.usd)[:SHOWN]


def _idle_misses(breakdown: Breakdown) -> Iterator[Saving]:
    if idle := breakdown.causes.get("idle"):
        yield Saving(
            "idle",
            idle.usd,
            "Avoid pauses in long sessions",
            f"After {plural(idle.count, 'pause')}, {count(idle.tokens)} tokens were paid for again. "
            "Assumes that the cache had lasted.",
            "Answer before the cache expires, or compact before a break.",
        )


def _set_up_misses(breakdown: Breakdown) -> Iterator[Saving]:
    causes = [breakdown.causes[cause] for cause in _SET_UP_CHANGES if cause in breakdown.causes]
    if causes:
        changes = plural(sum(cause.count for cause in causes), "change")
        tokens = count(sum(cause.tokens for cause in causes))
        yield Saving(
            "set_up_changes",
            sum(cause.usd for cause in causes),
            "Keep the model and tools fixed",
            f"After {changes} of model, tools or system prompt, {tokens} tokens were paid for again. "
            "Assumes no such change.",
            "Choose the model and connect MCP servers before the first prompt.",
        )


def _large_results(breakdown: Breakdown) -> Iterator[Saving]:
    """One saving for all tools, named for the costliest, or the three could all say the same."""
    tools = {name: tool for name, tool in breakdown.tools.items() if tool.excess_usd}
    if not tools:
        return
    usd = sum(tool.excess_usd for tool in tools.values())
    results = plural(sum(tool.large_calls for tool in tools.values()), "result")
    if not any(tool.large_calls for tool in tools.values()):
        results = "Earlier results"
    costliest = max(tools, key=lambda name: tools[name].excess_usd)
    yield Saving(
        "large_results",
        usd,
        "Keep tool results short",
        f"{results} had over {count(LARGE_RESULT)} tokens. Assumes each was cut to that; "
        f"~{dollars(tools[costliest].excess_usd)} of it is {costliest}.",
        "Ask for parts of files and quieter commands, or leave wide searches to a subagent.",
    )


def _start_up(breakdown: Breakdown) -> Iterator[Saving]:
    if breakdown.start_up:
        typical = breakdown.start_up_tokens / breakdown.requests
        yield Saving(
            "start_up",
            breakdown.start_up * START_UP_CUT,
            "Trim what loads at start-up",
            f"~{count(typical)} tokens of it went into each of {plural(breakdown.requests, 'request')}. "
            f"Assumes {START_UP_CUT:.0%} less.",
            "Turn off unused MCP servers, plugins and skills, and shorten instruction files.",
        )


def _long_contexts(breakdown: Breakdown) -> Iterator[Saving]:
    if breakdown.long_requests:
        yield Saving(
            "long_context",
            breakdown.long_context_usd,
            "Start afresh between tasks",
            f"{plural(breakdown.long_requests, 'request')} carried over {count(LONG_CONTEXT)} tokens. "
            "Assumes each had stayed at that.",
            "Clear or compact the conversation when the subject changes.",
        )
