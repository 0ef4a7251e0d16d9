"""A session in the Trace Event Format, which Perfetto opens."""

from collections.abc import Iterator

from hud.history.export.activities import Activity, activities
from hud.history.store import History
from hud.state.model import Session

TRACKS = {"turn": "Turns", "tool": "Tools", "wait": "Waiting for you", "hook": "Hooks"}
LANES = 10_000  # thread ids set aside for each track
CONTEXT_POINTS = 5000


def events(history: History, session: Session) -> Iterator[dict[str, object]]:
    yield {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": f"{session.agent} {session.id}"}}
    yield from _slices(history, session)
    for point in history.context_curve(session.id, points=CONTEXT_POINTS):
        if point.context is not None:
            at = _microseconds(point.at)
            yield {"ph": "C", "pid": 1, "ts": at, "name": "context", "args": {"tokens": point.context}}


class _Track:
    """Slices of one thread may not overlap, so each goes to the first of its threads that is free."""

    def __init__(self, number: int, name: str) -> None:
        self._number = number
        self._name = name
        self._free_from: list[int] = []

    def add(self, item: Activity) -> Iterator[dict[str, object]]:
        start = _microseconds(item.start)
        end = _microseconds(item.end)
        lanes = self._free_from
        lane = next((number for number, free in enumerate(lanes) if free <= start), len(lanes))
        thread = {"pid": 1, "tid": self._number * LANES + lane}
        if lane == len(lanes):
            lanes.append(end)
            yield {"ph": "M", **thread, "name": "thread_name", "args": {"name": self._name}}
        lanes[lane] = end
        timing = {"ph": "X", "ts": start, "dur": end - start}
        yield {**timing, **thread, "cat": item.kind, "name": item.title, "args": item.attributes}


def _slices(history: History, session: Session) -> Iterator[dict[str, object]]:
    shared = {kind: _Track(number, name) for number, (kind, name) in enumerate(TRACKS.items(), 1)}
    of_actors: dict[str, _Track] = {}
    for item in activities(history, session):
        owner = item.actor
        if item.kind == "tool":
            owner = item.subagent
        if not owner:
            yield from shared[item.kind].add(item)
            continue
        if owner not in of_actors:
            name = item.title if item.actor else f"subagent {owner}"
            of_actors[owner] = _Track(len(shared) + len(of_actors) + 1, name)
        yield from of_actors[owner].add(item)


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)
