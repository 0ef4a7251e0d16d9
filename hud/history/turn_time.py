"""A turn's split into tools, hooks, waiting and the rest, worked out a page at a time."""

from collections.abc import Iterable
from itertools import islice, takewhile
from typing import NamedTuple

from hud.history.store import PAGE, History
from hud.state import spans
from hud.state.model import Call, Session, Turn
from hud.state.spans import Span, Split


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
        later = self._history.every_call(session.id, after=(turn.number, done.last_call))
        remaining = takewhile(lambda call: call.turn == turn.number, later)
        page = list(islice(remaining, PAGE // 5))
        while following := list(islice(remaining, PAGE // 5)):
            done = self._fold(session, turn, done, page, following[0].started_at or done.until)
            page = following
            if len(following) == PAGE // 5:  # far enough back that no late news will change it
                self._folded[session.id, turn.number] = done
        end = turn.ended_at or max(now, turn.started_at)
        found = self._spans(session, turn, self._carried(session, done) + page, done.until, end)
        if turn.ended_at is None:
            found += [
                Span("hooks", hook.since, None, hook.estimated) for hook in session.running_hooks.values()
            ]
        return _add(done.split, spans.split(done.until, max(end, done.until), found))

    def _fold(self, session: Session, turn: Turn, done: _Folded, page: list[Call], until: float) -> _Folded:
        until, calls = max(until, done.until), self._carried(session, done) + page
        found = self._spans(session, turn, calls, done.until, until)
        clipped = (span._replace(end=min(span.end or until, until)) for span in found)
        unfinished = tuple(call.id for call in calls if call.ended_at is None or call.ended_at > until)
        return _Folded(
            until, page[-1].number, unfinished, _add(done.split, spans.split(done.until, until, clipped))
        )

    def _carried(self, session: Session, done: _Folded) -> list[Call]:
        return [call for id in done.unfinished if (call := self._history.call(session.id, id))]

    def _spans(
        self, session: Session, turn: Turn, calls: Iterable[Call], since: float, until: float
    ) -> list[Span]:
        slowest = max((hook.older.max_ms or 0 for hook in session.hooks.values()), default=0)
        slowest = max(
            [slowest, *(run.duration_ms or 0 for hook in session.hooks.values() for run in hook.recent)]
        )
        runs = map(spans.run_span, self._history.runs(session.id, since, until + slowest / 1000 + 1))
        began_in_time = [span for span in runs if span.start <= until + 0.3]  # Stop hooks start with our own
        return [span for call in calls for span in spans.call_spans(call)] + began_in_time


def _add(first: Split, second: Split) -> Split:
    tools, hooks, waiting, rest = (a + b for a, b in zip(first[:4], second[:4], strict=True))
    return Split(tools, hooks, waiting, rest, first.estimated | second.estimated)
