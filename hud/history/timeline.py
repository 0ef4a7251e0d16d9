"""A session as numbered rows, any stretch of which can be read without the rest."""

from bisect import bisect_right
from itertools import accumulate, islice
from typing import Literal, NamedTuple

from hud.history.store import EVERY_CALL, OF_SESSION, RUNS, CallFilter, History, conditions, like
from hud.history.turn_time import TurnTimer
from hud.state.model import Call, HookRun, Session, Turn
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


class Timeline:
    """Keep one while a session is on screen. It holds two numbers a turn, and nothing for a call."""

    def __init__(self, history: History) -> None:
        self._history, self._timer = history, TurnTimer(history)
        self._counted: tuple[object, ...] = ()
        self._turns: list[tuple[int, int]] = []  # number, how many of its calls match

    def page(self, session: Session, only: CallFilter, first: int | None, length: int, now: float) -> Page:
        """`length` rows from `first`, or with None the last ones."""
        if self._counted != (key := (session.id, session.events, only)):
            self._turns, self._counted = self._count(session.id, only), key
        before: tuple[Part, ...] = ("prompt", "start") if only == EVERY_CALL else ("prompt",)
        after: tuple[Part, ...] = ("end",) if only == EVERY_CALL else ()
        starts = [0, *accumulate(calls + len(before) + len(after) for _, calls in self._turns)]
        total = starts[-1]
        first = max(min(total if first is None else first, total - length), 0)
        rows: list[Row] = []
        for place in range(bisect_right(starts, first) - 1, len(self._turns)):
            if len(rows) >= length:
                break
            (number, calls), skip = self._turns[place], max(first - starts[place], 0)
            heading = self._turn(session, number, now)
            rows += [heading._replace(part=part) for part in before[skip:]]
            offset = max(skip - len(before), 0)
            if (wanted := min(calls - offset, length - len(rows))) > 0:
                rows += self._calls(session.id, heading, only, offset, wanted)
            rows += [heading._replace(part=part) for part in after]
        return Page(total, sum(calls for _, calls in self._turns), first, tuple(rows[:length]))

    def _count(self, session: str, only: CallFilter) -> list[tuple[int, int]]:
        rows, (where, values) = self._history.database.rows, conditions(only)
        query = f"SELECT turn, count(*) FROM calls WHERE {OF_SESSION} AND {where} GROUP BY turn"
        counts = dict(rows(query, [session, *values]))
        query, found = f"SELECT number, 0 FROM turns WHERE {OF_SESSION}", []
        if only == EVERY_CALL:
            found = rows(query, [session])
        elif only == CallFilter(only.text):
            found = rows(
                f"{query} AND json_extract(data, '$.prompt') LIKE ? ESCAPE '\\'", [session, like(only.text)]
            )
        return sorted((dict(found) | counts).items())

    def _turn(self, session: Session, number: int, now: float) -> TurnRow:
        history = self._history
        turns = {turn.number: turn for turn in history.turns(session.id, number, 2)}
        last = history.calls(session.id, CallFilter(turn=number), limit=1, newest=True)
        # Calls that were heard of before any prompt have no turn of their own.
        until = (last and _done_at(last[0])) or (now if last else 0)
        turn = turns.get(number) or Turn(number, session.started_at, ended_at=until or now, outcome="unknown")
        following = turns[number + 1].started_at if number + 1 in turns else 1e18
        query = f"SELECT data FROM runs WHERE {OF_SESSION} AND call = '' AND at >= ? AND at < ? LIMIT ?"
        runs = [
            RUNS.decode(data)
            for (data,) in history.database.rows(query, [session.id, turn.started_at, following, MOST_RUNS])
        ]
        # A Stop hook's `call` is the client's id for the stop, which is no tool call's.
        late = islice(history.runs(session.id, until or turn.started_at, following), MOST_RUNS)
        runs += [run for run in late if run.call and run.event.endswith("Stop")]
        split = self._timer.split(session, turn, now)
        return TurnRow(turn, "prompt", split, sorted(runs, key=lambda run: run.at), until or turn.started_at)

    def _calls(
        self, session: str, turn: TurnRow, only: CallFilter, offset: int, wanted: int
    ) -> list[CallRow]:
        earlier = int(offset > 0 and only == EVERY_CALL)
        calls = self._history.calls(
            session, only._replace(turn=turn.turn.number), offset - earlier, wanted + earlier
        )
        rows, since = [], turn.turn.started_at if only == EVERY_CALL else None
        for call in calls:
            rows.append(CallRow(call, turn, self._history.runs_around(session, call.id), since))
            since = _done_at(call) if only == EVERY_CALL else None
        return rows[earlier:]


def _done_at(call: Call) -> float | None:
    return None if call.status == "running" else call.delivered_at or call.finished_at or call.ended_at
