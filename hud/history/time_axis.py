"""A turn's time axis. It is even, but for the main agent's waits, which may be hours in a turn of seconds."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from hud.state.model import Actor, Turn

# The most of the axis that the waits take, beside one part for the main agent's own work.
FOR_SUBAGENTS = 2
# The most that the waits in which no agent works take, beside one part for all the rest.
FOR_PAUSES = 0.15


class Period(NamedTuple):
    start: float
    end: float


class Axis(NamedTuple):
    moments: tuple[float, ...]  # where its scale changes, with its two ends
    places: tuple[float, ...]  # of those, from 0 to 1
    waits: tuple[Period, ...]

    @property
    def end(self) -> float:
        return self.moments[-1]

    def place(self, moment: float) -> float:
        if moment <= self.moments[0]:
            return 0
        if moment >= self.end:
            return 1
        after = bisect_right(self.moments, moment)
        start, end = self.moments[after - 1 : after + 1]
        first, last = self.places[after - 1 : after + 1]
        return first + (last - first) * (moment - start) / (end - start)

    def awake_since(self, moment: float) -> float:
        """The end of the last wait before that moment."""
        earlier = bisect_right(self.waits, moment, key=lambda wait: wait.end)
        return self.waits[earlier - 1].end if earlier else self.moments[0]


def earlier_waits(turn: Turn, actors: Iterable[Actor], calls: Iterable[Period]) -> list[Period]:
    """Up to the time when the client last took the turn up. `calls` are the main agent's.

    Only that time is kept. So the main agent is taken to have waited from a call's result until the next end
    of some background work, unless it made another call first.
    """
    ends = {actor.ended_at for actor in actors if actor.background and actor.ended_at}
    busy = _merged([Period(turn.started_at, turn.started_at), *calls])
    waits = []
    for woken in ends | {turn.resumed_at}:
        if turn.started_at < woken <= turn.resumed_at:
            latest = busy[bisect_right(busy, woken, key=lambda period: period.start) - 1]
            if latest.end < woken:
                waits.append(Period(latest.end, woken))
    return _merged(waits)


def make(turn: Turn, end: float, earlier: Sequence[Period], actors: Iterable[Actor]) -> Axis:
    waits = list(earlier)
    if turn.ended_at is not None and (stopped := max(turn.ended_at, turn.hooks_until)) < end:
        waits = _merged([*waits, Period(stopped, end)])
    if not waits:
        return Axis((turn.started_at, end), (0, 1), ())
    delegated = _merged(_life(actor, end) for actor in actors if actor.kind != "command")
    edges = {edge for period in (*waits, *delegated) for edge in period if turn.started_at < edge < end}
    moments = (turn.started_at, *sorted(edges), end)
    pieces = [Period(*pair) for pair in pairwise(moments)]
    kinds = [_kind(piece, waits, delegated) for piece in pieces]
    scales = _scales(pieces, kinds)
    lengths = [(piece.end - piece.start) * scales[kind] for piece, kind in zip(pieces, kinds, strict=True)]
    whole = sum(lengths) or 1
    places = tuple(length / whole for length in accumulate(lengths, initial=0.0))
    return Axis(moments, places, tuple(waits))


def _life(actor: Actor, end: float) -> Period:
    start = actor.started_at or end
    return Period(start, max(actor.ended_at or end, start))


def _kind(piece: Period, waits: Sequence[Period], delegated: Sequence[Period]) -> str:
    if not _covers(waits, piece):
        return "own"
    return "delegated" if _covers(delegated, piece) else "paused"


def _scales(pieces: Sequence[Period], kinds: Sequence[str]) -> dict[str, float]:
    seconds = dict.fromkeys(("own", "delegated", "paused"), 0.0)
    for piece, kind in zip(pieces, kinds, strict=True):
        seconds[kind] += piece.end - piece.start
    delegated = _shrinking(seconds["delegated"], FOR_SUBAGENTS * seconds["own"])
    at_work = seconds["own"] + seconds["delegated"] * delegated
    return {"own": 1, "delegated": delegated, "paused": _shrinking(seconds["paused"], FOR_PAUSES * at_work)}


def _shrinking(seconds: float, room: float) -> float:
    return room / seconds if 0 < room < seconds else 1


def _covers(periods: Sequence[Period], piece: Period) -> bool:
    earlier = bisect_right(periods, piece.start, key=lambda period: period.start)
    return earlier > 0 and periods[earlier - 1].end >= piece.end


def _merged(periods: Iterable[Period]) -> list[Period]:
    merged: list[Period] = []
    for period in sorted(periods):
        if merged and period.start <= merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, period.end))
        else:
            merged.append(period)
    return merged
