"""Where a turn's time went."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from hud.state.attribution.model import HookRun
from hud.state.model import Call

Share = Literal["waiting", "hooks", "tools", "unknown"]
PRECEDENCE: tuple[Share, ...] = ("waiting", "hooks", "tools", "unknown")  # who gets a moment that spans share
CLIENT_WORK = 0.5  # seconds that a client may itself take around a prompt or a call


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
    unknown: float = 0  # the client was held up, and no hook that we know of explains it

    @property
    def total(self) -> float:
        return self.tools + self.hooks + self.waiting + self.unknown + self.rest

    def without_pause(self, seconds: float) -> "Split":
        return self._replace(rest=max(self.rest - seconds, 0))

    def plus(self, other: "Split") -> "Split":
        return Split(
            tools=self.tools + other.tools,
            hooks=self.hooks + other.hooks,
            waiting=self.waiting + other.waiting,
            rest=self.rest + other.rest,
            estimated=self.estimated | other.estimated,
            unknown=self.unknown + other.unknown,
        )


class _Edge(NamedTuple):
    at: float
    share: Share
    step: int  # 1 where a span starts, -1 where it ends


def call_spans(call: Call) -> Iterator[Span]:
    """When a call waited for the user, and when it ran."""
    end = None if call.status == "running" else call.finished_at or call.ended_at
    began = _began_to_run(call, end)
    if call.task:  # the agent waited only for its launch
        began = call.ran_from or call.approved_at or call.answered_at or call.started_at
        end = min(filter(None, (call.finished_at, call.timing.recorded_at, call.ended_at)), default=began)
    if call.asked_at is not None:
        # With no word of the answer, the wait is taken to last until the call ended.
        is_guess = began is None and call.status != "denied"
        yield Span("waiting", call.asked_at, began or end, estimated=is_guess)
    # A subagent's own calls stand for the time of the call that launched it.
    if began is not None and call.status != "denied" and not call.spawned:
        yield Span("tools", began, end, estimated=call.estimated)


def held_spans(call: Call) -> Iterator[Span]:
    """When the model had asked for a call and not yet got its result, and the tool was not running."""
    if not call.hooked or call.started_at is None:
        return
    refused_at = call.ended_at if call.status == "denied" else None
    if began := call.asked_at or call.ran_from or refused_at:
        yield Span("unknown", call.started_at, began)
    passed_on = [call.timing.recorded_at]
    if call.timing.batch == 1:  # else it may have waited for the model to ask for the others
        passed_on.append(call.delivered_at)
    end = min(filter(None, passed_on), default=None)
    if call.finished_at and end and not call.task:
        yield Span("unknown", call.finished_at, end)


def run_span(run: HookRun) -> Span:
    return Span("hooks", run.at - (run.duration_ms or 0) / 1000, run.at, run.estimated)


def split(start: float, end: float, spans: Iterable[Span]) -> Split:
    """Share out the time from `start` to `end`. Hooks that outlast the turn's last event lengthen it."""
    edges = []
    estimated = set()
    until = end
    for span in spans:
        first = max(span.start, start)
        last = _clipped_end(span, end)
        if last <= first:
            continue
        edges += [_Edge(first, span.share, 1), _Edge(last, span.share, -1)]
        until = max(until, last)
        if span.estimated:
            estimated.add(span.share)
    seconds = _seconds_by_share(sorted(edges), start)
    rest = max(until - start - sum(seconds.values()), 0)
    return Split(
        tools=seconds["tools"],
        hooks=seconds["hooks"],
        waiting=seconds["waiting"],
        rest=rest,
        estimated=frozenset(estimated),
        unknown=seconds["unknown"],
    )


def _began_to_run(call: Call, end: float | None) -> float | None:
    if end is not None and call.duration_ms is not None and not call.estimated:
        return end - call.duration_ms / 1000
    if call.asked_at is not None:
        return call.approved_at or call.answered_at
    return call.started_at


def _clipped_end(span: Span, end: float) -> float:
    if span.end is None:
        return end
    if span.share == "hooks":
        return span.end
    return min(span.end, end)


def _seconds_by_share(edges: list[_Edge], start: float) -> dict[Share, float]:
    seconds = dict.fromkeys(PRECEDENCE, 0.0)
    under_way = Counter[Share]()
    previous = start
    for edge in edges:
        share = next((share for share in PRECEDENCE if under_way[share]), None)
        length = edge.at - previous
        if share and (share != "unknown" or length > CLIENT_WORK):
            seconds[share] += length
        under_way[edge.share] += edge.step
        previous = edge.at
    return seconds
