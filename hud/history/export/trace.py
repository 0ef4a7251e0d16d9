"""A session in the Trace Event Format, which Perfetto opens."""

from collections.abc import Iterator

from hud.history.export.activities import activities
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


def _slices(history: History, session: Session) -> Iterator[dict[str, object]]:
    """Slices of one thread may not overlap, so each goes to the first lane that is free."""
    free_from: dict[str, list[int]] = {kind: [] for kind in TRACKS}
    for item in activities(history, session):
        start = _microseconds(item.start)
        end = _microseconds(item.end)
        lanes = free_from[item.kind]
        lane = next((number for number, free in enumerate(lanes) if free <= start), len(lanes))
        track = list(TRACKS).index(item.kind) + 1
        thread = {"pid": 1, "tid": track * LANES + lane}
        if lane == len(lanes):
            lanes.append(end)
            yield {"ph": "M", **thread, "name": "thread_name", "args": {"name": TRACKS[item.kind]}}
        lanes[lane] = end
        timing = {"ph": "X", "ts": start, "dur": end - start}
        yield {**timing, **thread, "cat": item.kind, "name": item.title, "args": item.attributes}


def _microseconds(seconds: float) -> int:
    return round(seconds * 1e6)
