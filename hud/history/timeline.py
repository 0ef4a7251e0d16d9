"""A session as numbered rows, any stretch of which can be read without the rest."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import Literal, NamedTuple

from hud import agents
from hud.history import lanes, time_axis
from hud.history.lanes import Lane, Placed, TurnLanes
from hud.history.store import EVERY_CALL, FOREVER, CallFilter, History
from hud.history.time_axis import Axis, Period
from hud.history.turn_time import TurnTimer
from hud.state import actors
from hud.state.attribution.model import HookRun
from hud.state.model import Actor, Call, Session, Turn
from hud.state.spans import Split

Part = Literal["prompt", "start", "end"]

MOST_RUNS = 100


class TurnRow(NamedTuple):
    turn: Turn
    part: Part  # its heading, and what the main agent did before its first call and after its last
    split: Split
    runs: list[HookRun]  # those that belong to no call
    calls_until: float  # when the main agent's last call was done
    axis: Axis


class ActorRow(NamedTuple):
    """The head of a lane."""

    actor: Actor
    turn: TurnRow
    depth: int
    launcher: Call | None


class CallRow(NamedTuple):
    call: Call
    turn: TurnRow
    runs: list[HookRun]
    model_since: float | None  # when its actor was last free to think, unless a filter hides that
    depth: int


Row = TurnRow | ActorRow | CallRow


class Page(NamedTuple):
    total: int = 0
    matches: int = 0  # calls
    first: int = 0
    rows: tuple[Row, ...] = ()
    latest: int = 0  # the row where the last turn grows


class _Outline(NamedTuple):
    """A turn's rows: parts, the main agent's calls, parts again, and then the lanes."""

    turn: int
    before: tuple[Part, ...]
    after: tuple[Part, ...]
    lanes: TurnLanes

    @property
    def main_rows(self) -> int:
        return len(self.before) + self.lanes.main.calls + len(self.after)

    @property
    def rows(self) -> int:
        return len(self.before) + len(self.after) + self.lanes.calls + len(self.lanes.actors)


class Timeline:
    """Keep one while a session is on screen. It holds a number for each call, and nothing else of it."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._timer = TurnTimer(history)
        self._outlined_for: tuple[object, ...] = ()
        self._outlines: list[_Outline] = []
        self._starts = [0]
        self._matches = 0
        self._is_filtered = False
        # The axis of a turn with thousands of actors is too slow to make for each page.
        self._actors = lru_cache(8)(self._read_actors)
        self._waits = lru_cache(32)(self._read_waits)

    def page(self, session: Session, only: CallFilter, first: int | None, length: int, now: float) -> Page:
        """`length` rows from `first`, or with None those around the latest."""
        self._outline(session, only)
        total = self._starts[-1]
        latest = self._latest_row(session)
        if first is None:
            first = latest - length // 2
        first = max(min(first, total - length), 0)
        rows: list[Row] = []
        for place in range(bisect_right(self._starts, first) - 1, len(self._outlines)):
            if len(rows) >= length:
                break
            outline = self._outlines[place]
            start = first - self._starts[place]
            wanted = range(max(start, 0), start + length)
            rows += self._rows(outline, self.heading(session, outline.turn, now), wanted)
        return Page(total, self._matches, first, tuple(rows), latest)

    def heading(self, session: Session, number: int, now: float) -> TurnRow:
        turns = {turn.number: turn for turn in self._history.turns(session.id, number, limit=2)}
        calls_until = self._calls_until(session.id, number, now)
        turn = turns.get(number)
        if turn is None:  # calls that were heard of before any prompt have no turn of their own
            turn = Turn(number, session.started_at, ended_at=calls_until or now, outcome="unknown")
        calls_until = max(calls_until or turn.started_at, turn.resumed_at)
        next_start = turns[number + 1].started_at if number + 1 in turns else FOREVER
        split = self._timer.split(session, turn, now)
        axis = self._axis(session, turn, turn.started_at + split.total + turn.paused)
        runs = self._history.runs_of_no_call(session.id, turn.started_at, next_start, MOST_RUNS)
        runs = [run for run in runs if run.turn >= number or not _is_stop(session, run)]
        runs += self._stop_runs(session, turn, calls_until, next_start)
        runs.sort(key=lambda run: run.at)
        return TurnRow(turn, "prompt", split, runs, calls_until, axis)

    def _outline(self, session: Session, only: CallFilter) -> None:
        history = self._history
        outlining_for = (session.id, session.events, only, history.nested_revisions(session.id))
        if outlining_for == self._outlined_for:
            return
        self._is_filtered = only != EVERY_CALL
        found = lanes.by_turn(history, session.id, only)
        saying = set()
        if only == CallFilter(only.text):  # a search by text alone finds prompts and replies too
            saying = set(history.turn_numbers(session.id, saying=only.text))
        self._outlines = []
        for number in sorted(found.keys() | saying):
            before: tuple[Part, ...] = ("prompt",) if self._is_filtered else ("prompt", "start")
            after: tuple[Part, ...] = ("end",) if number in saying or not self._is_filtered else ()
            self._outlines.append(_Outline(number, before, after, found.get(number) or TurnLanes(session.id)))
        self._starts = [0, *accumulate(outline.rows for outline in self._outlines)]
        self._matches = sum(each.calls for each in found.values())
        self._outlined_for = outlining_for

    def _latest_row(self, session: Session) -> int:
        """The end of the main agent's rows, or of the last lane that it waits for."""
        if self._is_filtered or not self._outlines:
            return max(self._starts[-1] - 1, 0)
        outline = self._outlines[-1]
        is_at_work = session.turn is not None and session.turn.number == outline.turn and session.turn.is_open
        working = [actor for actor in session.running.values() if actor.kind != "command"]
        awaited = {actor.id for actor in working if not (is_at_work and actor.background)}
        latest = row = self._starts[-2] + outline.main_rows - 1
        for lane, _ in outline.lanes.in_order():
            row += 1 + lane.calls
            if lane.id in awaited:
                latest = row
        return latest

    def _rows(self, outline: _Outline, heading: TurnRow, wanted: range) -> Iterator[Row]:
        """`wanted` counts from the turn's first row."""
        main = outline.lanes.main
        for row, part in enumerate(outline.before):
            if row in wanted:
                yield heading._replace(part=part)
        row = len(outline.before)
        yield from self._calls(main, heading, None, 0, _from(row, wanted))
        row += main.calls
        for part in outline.after:
            if row in wanted:
                yield heading._replace(part=part)
            row += 1
        for placed in outline.lanes.in_order():
            if row >= wanted.stop:
                return
            if row + placed.lane.calls >= wanted.start:
                yield from self._lane(placed, heading, _from(row, wanted))
            row += 1 + placed.lane.calls

    def _lane(self, placed: Placed, heading: TurnRow, wanted: range) -> Iterator[Row]:
        lane, depth = placed
        actor = self._history.actor(lane.session, lane.id)
        if actor is None or not actor.number:  # only its calls tell of it
            actor = Actor(lane.id, turn=heading.turn.number, status="unknown", calls=lane.calls)
        if wanted.start == 0:
            launcher = self._history.call(lane.session, actor.call) if actor.call else None
            yield ActorRow(actor, heading, depth, launcher)
        yield from self._calls(lane, heading, actor, depth + 1, _from(1, wanted))

    def _calls(
        self, lane: Lane, heading: TurnRow, actor: Actor | None, depth: int, wanted: range
    ) -> Iterator[CallRow]:
        if not wanted or wanted.start >= lane.calls:
            return
        free_since = actor.started_at if actor else heading.turn.started_at
        offset = max(wanted.start - 1, 0)  # the call before tells when the model began
        place = offset
        for batch in lane.stretch(offset, wanted.stop - offset):
            for call in self._history.numbered_calls(batch.session, batch.turn, batch.numbers):
                if place in wanted:
                    runs = self._history.runs_around(batch.session, call.id)
                    since = None if self._is_filtered else _thinking_since(call, free_since, heading, actor)
                    yield CallRow(call, heading, runs, since, depth)
                free_since = done_at(call)
                place += 1

    def _calls_until(self, session: str, turn: int, now: float) -> float | None:
        last = self._history.last_own_call(session, turn)
        if last is None:
            return None
        return done_at(last) or now

    def _axis(self, session: Session, turn: Turn, end: float) -> Axis:
        if not (turn.resumed_at or turn.worked_until or actors.running_of_kind(session, "subagent")):
            return time_axis.make(turn, end, (), ())
        # What makes an actor begin or end changes one of these.
        version = (session.actors, turn.resumed_at, turn.worked_until, *session.running)
        everyone = self._actors(session.id, turn.number, version)
        earlier = self._waits(session.id, turn.number, turn.resumed_at) if turn.resumed_at else []
        return time_axis.make(turn, end, earlier, everyone)

    def _read_actors(self, session: str, turn: int, _version: object) -> list[Actor]:
        return list(self._history.actors(session, turn))

    def _read_waits(self, session: str, number: int, _resumed_at: float) -> list[Period]:
        history = self._history
        calls = [Period(*times) for times in history.own_call_times(session, number)]
        turn = history.turns(session, number, limit=1)[0]
        return time_axis.earlier_waits(turn, history.actors(session, number), calls)

    def _stop_runs(self, session: Session, turn: Turn, since: float, until: float) -> list[HookRun]:
        """Their `call` is the client's id for the stop, which is no tool call's."""
        if turn.resumed_at:  # it may have stopped long after the next turn began
            until = FOREVER
        runs = islice(self._history.runs(session.id, since, until), MOST_RUNS)
        stops = [run for run in runs if run.call and _is_stop(session, run)]
        if turn.resumed_at:
            return [run for run in stops if run.turn == turn.number]
        return [run for run in stops if run.turn >= turn.number]


@lru_cache(1)
def of(history: History) -> Timeline:
    """The one that the tab and a turn's page share, on the thread that `history` belongs to."""
    return Timeline(history)


def done_at(call: Call) -> float | None:
    """When its actor had the result, which for work in the background is that of the launch."""
    if call.task:
        return call.delivered_at or call.finished_at or call.timing.recorded_at or call.started_at
    if call.status == "running":
        return None
    return call.delivered_at or call.finished_at or call.ended_at


def _thinking_since(call: Call, free: float | None, heading: TurnRow, actor: Actor | None) -> float | None:
    if free is None or call.started_at is None:
        return None
    if actor is None:
        return max(free, heading.axis.awake_since(call.started_at))
    if actor.resumed_at > call.started_at:  # it may have lain still at any time before
        return None
    return max(free, actor.resumed_at)


def _is_stop(session: Session, run: HookRun) -> bool:
    names = agents.client(session.agent).events
    return run.event in (names.stop, names.subagent_stop)


def _from(row: int, wanted: range) -> range:
    """The same rows, counted from that one."""
    return range(max(wanted.start - row, 0), max(wanted.stop - row, 0))
