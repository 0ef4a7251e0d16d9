"""A session as numbered rows, any stretch of which can be read without the rest."""

from bisect import bisect_right
from itertools import accumulate, islice
from typing import Literal, NamedTuple

from hud import agents
from hud.history.store import EVERY_CALL, FOREVER, CallFilter, History
from hud.history.turn_time import TurnTimer
from hud.state.attribution.model import HookRun
from hud.state.model import Call, Session, Turn
from hud.state.spans import Split

Part = Literal["prompt", "start", "end"]

MOST_RUNS = 100


class TurnRow(NamedTuple):
    turn: Turn
    part: Part  # its heading, and what came before its first call and after its last
    split: Split
    runs: list[HookRun]  # those that belong to no call
    calls_until: float  # when its last call was done


class CallRow(NamedTuple):
    call: Call
    turn: TurnRow
    runs: list[HookRun]
    model_since: float | None  # when the call before it was done, unless a filter hides that one


Row = TurnRow | CallRow


class Page(NamedTuple):
    total: int = 0
    matches: int = 0  # calls
    first: int = 0
    rows: tuple[Row, ...] = ()


class _Counted(NamedTuple):
    turn: int
    calls: int  # that match


class _Layout(NamedTuple):
    """The rows that a turn has around its calls."""

    before: tuple[Part, ...]
    after: tuple[Part, ...]


_WHOLE = _Layout(("prompt", "start"), ("end",))
_FILTERED = _Layout(("prompt",), ())


class Timeline:
    """Keep one while a session is on screen. It holds two numbers a turn, and nothing for a call."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._timer = TurnTimer(history)
        self._counted_for: tuple[object, ...] = ()
        self._turns: list[_Counted] = []

    def page(self, session: Session, only: CallFilter, first: int | None, length: int, now: float) -> Page:
        """`length` rows from `first`, or with None the last ones."""
        self._count(session, only)
        layout = _WHOLE if only == EVERY_CALL else _FILTERED
        around = len(layout.before) + len(layout.after)
        starts = [0, *accumulate(counted.calls + around for counted in self._turns)]
        total = starts[-1]
        last_page = max(total - length, 0)
        first = last_page if first is None else max(min(first, last_page), 0)
        rows: list[Row] = []
        for place in range(bisect_right(starts, first) - 1, len(self._turns)):
            if len(rows) >= length:
                break
            counted = self._turns[place]
            skipped = max(first - starts[place], 0)
            heading = self._heading(session, counted.turn, now)
            rows += [heading._replace(part=part) for part in layout.before[skipped:]]
            offset = max(skipped - len(layout.before), 0)
            wanted = min(counted.calls - offset, length - len(rows))
            if wanted > 0:
                rows += self._calls(session.id, heading, only, offset, wanted)
            rows += [heading._replace(part=part) for part in layout.after]
        matches = sum(counted.calls for counted in self._turns)
        return Page(total, matches, first, tuple(rows[:length]))

    def _count(self, session: Session, only: CallFilter) -> None:
        counting_for = (session.id, session.events, only)
        if counting_for == self._counted_for:
            return
        counts = self._history.calls_by_turn(session.id, only)
        if only == CallFilter(only.text):  # a search by text alone finds prompts and replies too
            for number in self._history.turn_numbers(session.id, saying=only.text):
                counts.setdefault(number, 0)
        self._turns = [_Counted(turn, calls) for turn, calls in sorted(counts.items())]
        self._counted_for = counting_for

    def _heading(self, session: Session, number: int, now: float) -> TurnRow:
        turns = {turn.number: turn for turn in self._history.turns(session.id, number, limit=2)}
        calls_until = self._calls_until(session.id, number, now)
        turn = turns.get(number)
        if turn is None:  # calls that were heard of before any prompt have no turn of their own
            turn = Turn(number, session.started_at, ended_at=calls_until or now, outcome="unknown")
        calls_until = calls_until or turn.started_at
        next_start = turns[number + 1].started_at if number + 1 in turns else FOREVER
        runs = self._history.runs_of_no_call(session.id, turn.started_at, next_start, MOST_RUNS)
        runs += self._stop_runs(session, calls_until, next_start)
        runs.sort(key=lambda run: run.at)
        return TurnRow(turn, "prompt", self._timer.split(session, turn, now), runs, calls_until)

    def _calls_until(self, session: str, turn: int, now: float) -> float | None:
        for last in self._history.calls(session, CallFilter(turn=turn), limit=1, newest=True):
            return _done_at(last) or now
        return None

    def _stop_runs(self, session: Session, since: float, until: float) -> list[HookRun]:
        """Their `call` is the client's id for the stop, which is no tool call's."""
        names = agents.client(session.agent).events
        runs = islice(self._history.runs(session.id, since, until), MOST_RUNS)
        return [run for run in runs if run.call and run.event in (names.stop, names.subagent_stop)]

    def _calls(
        self, session: str, turn: TurnRow, only: CallFilter, offset: int, wanted: int
    ) -> list[CallRow]:
        history = self._history
        of_turn = only._replace(turn=turn.turn.number)
        if only != EVERY_CALL:
            calls = history.calls(session, of_turn, offset, wanted)
            return [CallRow(call, turn, history.runs_around(session, call.id), None) for call in calls]
        model_since: float | None = turn.turn.started_at
        if offset > 0:
            for previous in history.calls(session, of_turn, offset - 1, limit=1):
                model_since = _done_at(previous)
        rows = []
        for call in history.calls(session, of_turn, offset, wanted):
            rows.append(CallRow(call, turn, history.runs_around(session, call.id), model_since))
            model_since = _done_at(call)
        return rows


def _done_at(call: Call) -> float | None:
    if call.status == "running":
        return None
    return call.delivered_at or call.finished_at or call.ended_at
