"""Where a turn's time went."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from hud.state.model import Call, HookRun

Share = Literal["waiting", "hooks", "tools"]
PRECEDENCE: tuple[Share, ...] = ("waiting", "hooks", "tools")  # who gets a moment that spans share


class Span(NamedTuple):
    share: Share
    start: float
    end: float | None  # None while it goes on
    estimated: bool = False


class Split(NamedTuple):
    """Seconds, each moment counted once. The rest is mostly the model."""

    tools: float
    hooks: float
    waiting: float
    rest: float
    estimated: frozenset[Share] = frozenset()

    @property
    def total(self) -> float:
        return self.tools + self.hooks + self.waiting + self.rest


def call_spans(call: Call) -> Iterator[Span]:
    """When a call waited for the user, and when it ran."""
    end = None if call.status == "running" else call.finished_at or call.ended_at
    began = call.approved_at if call.asked_at is not None else call.started_at
    measured = call.duration_ms is not None and not call.estimated
    if measured and end is not None and call.duration_ms is not None:
        began = end - call.duration_ms / 1000
    if call.asked_at is not None:
        # With no word of the answer, the wait is taken to last until the call ended.
        yield Span(
            "waiting", call.asked_at, began or end, estimated=began is None and call.status != "denied"
        )
    # A subagent's own calls stand for the time of the call that launched it.
    if began is not None and call.status != "denied" and not call.spawned:
        yield Span("tools", began, end, estimated=call.estimated)


def run_span(run: HookRun) -> Span:
    return Span("hooks", run.at - (run.duration_ms or 0) / 1000, run.at, run.estimated)


def split(start: float, end: float, spans: Iterable[Span]) -> Split:
    """Share out the time from `start` to `end`. Hooks that outlast the turn's last event lengthen it."""
    edges, estimated, until = [], set(), end
    for span in spans:
        first, last = max(span.start, start), end if span.end is None else span.end
        if span.share != "hooks":
            last = min(last, end)
        if last > first:
            rank = PRECEDENCE.index(span.share)
            edges += [(first, rank, 1), (last, rank, -1)]
            until = max(until, last)
            if span.estimated:
                estimated.add(span.share)
    depth, seconds, previous = [0, 0, 0], [0.0, 0.0, 0.0], start
    for moment, rank, step in sorted(edges):
        if any(depth):
            seconds[0 if depth[0] else 1 if depth[1] else 2] += moment - previous
        depth[rank] += step
        previous = moment
    waiting, hooks, tools = seconds
    return Split(tools, hooks, waiting, max(until - start - sum(seconds), 0), frozenset(estimated))
