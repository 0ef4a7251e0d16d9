"""A session in the Trace Event Format, which Perfetto opens."""

from collections.abc import Iterator

from hud.history.export.activities import activities
from hud.history.store import History
from hud.state.model import Session

TRACKS = {"turn": "Turns", "tool": "Tools", "wait": "Waiting for you", "hook": "Hooks"}
LANES = 10_000  # thread ids set aside for each track


def events(history: History, session: Session) -> Iterator[dict[str, object]]:
    yield {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": f"{session.agent} {session.id}"}}
    # Slices of one thread may not overlap, so each goes to the first lane that is free.
    free_from: dict[str, list[int]] = {kind: [] for kind in TRACKS}
    for item in activities(history, session):
        start, end, lanes = round(item.start * 1e6), round(item.end * 1e6), free_from[item.kind]
        lane = next((place for place, free in enumerate(lanes) if free <= start), len(lanes))
        place = {"pid": 1, "tid": (list(TRACKS).index(item.kind) + 1) * LANES + lane}
        if lane == len(lanes):
            lanes.append(end)
            yield {"ph": "M", **place, "name": "thread_name", "args": {"name": TRACKS[item.kind]}}
        lanes[lane] = end
        timing = {"ph": "X", "ts": start, "dur": end - start}
        yield {**timing, **place, "cat": item.kind, "name": item.title, "args": item.attributes}
    for point in history.context_curve(session.id, points=5000):
        if point.context is not None:
            yield {
                "ph": "C",
                "pid": 1,
                "ts": round(point.at * 1e6),
                "name": "context",
                "args": {"tokens": point.context},
            }
