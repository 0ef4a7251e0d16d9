"""A turn's split into tools, hooks, waiting and the rest, worked out a page at a time."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from hud.history.store import History
from hud.state import actors, spans
from hud.state.attribution.candidates import SAME_MOMENT
from hud.state.model import Call, Session, Turn
from hud.state.spans import Span, Split

CALLS_AT_ONCE = 100
_RECORDING_DELAY = 1  # seconds


class _Folded(NamedTuple):
    """The part of a long turn that is already summed up."""

    until: float
    last_call: int = 0
    unfinished: tuple[str, ...] = ()
    split: Split = Split(0, 0, 0, 0)


class TurnTimer:
    """Keep one while a session is on screen: it remembers the early part of long turns."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._folded: dict[tuple[str, int], _Folded] = {}

    def split(self, session: Session, turn: Turn, now: float) -> Split:
        done = self._folded.get((session.id, turn.number), _Folded(turn.started_at))
        calls_after = partial(self._history.calls_of_turn, session.id, turn.number, limit=CALLS_AT_ONCE)
        page = calls_after(done.last_call)
        while page and (following := calls_after(page[-1].number)):
            done = self._fold(session, turn, done, page, following[0].started_at or done.until)
            page = following
            if len(following) == CALLS_AT_ONCE:  # far enough back that no late news will change it
                self._folded[session.id, turn.number] = done
        end = end_of(session, turn, now)
        found = self._spans(session, turn, self._carried(session, done) + page, done.until, end)
        if turn.is_open:
            for hook in session.running_hooks.values():
                found.append(Span("hooks", hook.since, None, hook.estimated))
        whole = done.split.plus(spans.split(done.until, max(end, done.until), found))
        return whole.without_pause(turn.paused)

    def _fold(self, session: Session, turn: Turn, done: _Folded, page: list[Call], until: float) -> _Folded:
        until = max(until, done.until)
        calls = self._carried(session, done) + page
        found = self._spans(session, turn, calls, done.until, until)
        clipped = (span._replace(end=min(span.end or until, until)) for span in found)
        split = done.split.plus(spans.split(done.until, until, clipped))
        unfinished = tuple(call.id for call in calls if call.ended_at is None or call.ended_at > until)
        return _Folded(until, page[-1].number, unfinished, split)

    def _carried(self, session: Session, done: _Folded) -> list[Call]:
        calls = (self._history.call(session.id, id) for id in done.unfinished)
        return [call for call in calls if call]

    def _spans(
        self, session: Session, turn: Turn, calls: Iterable[Call], since: float, until: float
    ) -> list[Span]:
        found = [Span("unknown", turn.started_at, turn.held_until)]
        for call in calls:
            found += [*spans.call_spans(call), *spans.held_spans(call)]
        latest_end = until + _slowest_hook_ms(session) / 1000 + _RECORDING_DELAY
        has_spread = bool(turn.resumed_at) or until > (turn.ended_at or until)  # over the turns that follow
        for run in self._history.runs(session.id, since, latest_end):
            span = spans.run_span(run)
            if run.background or (has_spread and run.turn != turn.number):
                continue
            if span.start <= until + SAME_MOMENT:  # stop hooks start with our own
                found.append(span)
        return found


def end_of(session: Session, turn: Turn, now: float) -> float:
    """A turn lasts for as long as its subagents do."""
    subagents = actors.running_of_kind(session, "subagent")
    if turn.ended_at is None or any(actor.turn == turn.number for actor in subagents):
        return max(now, turn.started_at)
    return max(turn.ended_at, turn.worked_until)


def _slowest_hook_ms(session: Session) -> float:
    slowest = 0.0
    for hook in session.hooks.values():
        slowest = max(slowest, hook.older.max_ms or 0, *(run.duration_ms or 0 for run in hook.recent))
    return slowest
