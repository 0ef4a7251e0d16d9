"""The capture hook, the reader's pace through a backlog, and the status line."""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from hud.base import own_hooks, paths
from hud.feed.ingest import ingest_pending
from hud.feed.live import LiveFeed
from hud.history.database import Database

from .measure import Row, interleaved, process, scratch_environment
from .workload import fill_spool, payloads

PYTHON_HOOK = "import json, sys; json.load(sys.stdin)"
NODE_HOOK = "JSON.parse(require('fs').readFileSync(0, 'utf8'))"


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    env = scratch_environment(scratch / "home")
    with patch.dict(os.environ, env, clear=True):
        yield from _capture(env, 20 if quick else 200)
        yield _status_line(env, scratch, 10 if quick else 60)
        yield _backlog(scratch, 2 if quick else 7)
        yield _pace(scratch, 1 if quick else 10)


def _capture(env: dict[str, str], rounds: int) -> Iterator[Row]:
    hook = own_hooks.command(paths.packaged_hooks(), "claude", "capture-event")
    cat = "sh -c 'cat >/dev/null'"
    for name, size, target in (("1 kB", 1000, 1.5), ("1 MB", 1_000_000, 3)):
        event = {"session_id": "bench", "hook_event_name": "MessageDisplay", "delta": ""}
        event["delta"] = "x" * (size - len(json.dumps(event)))
        stdin = json.dumps(event).encode()
        jobs = [process(["sh", "-c", command], env, stdin) for command in ("cat >/dev/null", hook)]
        baseline, ours = interleaved(rounds, *jobs)
        yield Row(f"Capture hook, {name}, no HUD", ours, cat, baseline, target)
        ingest_pending()
        feed = LiveFeed(lambda _: None)
        feed.start()
        baseline, ours = interleaved(rounds, *jobs)
        feed.stop()
        yield Row(f"Capture hook, {name}, a reader running", ours, cat, baseline, target)
        others = {"Python": [sys.executable, "-c", PYTHON_HOOK], "Node": ["node", "-e", NODE_HOOK]}
        for language, command in others.items():
            if shutil.which(command[0]):
                baseline, theirs = interleaved(rounds // 5, jobs[0], process(command, env, stdin))
                yield Row(f"A {language} hook that only parses it, {name}", theirs, cat, baseline, None)


def _status_line(env: dict[str, str], scratch: Path, rounds: int) -> Row:
    fill_spool(payloads("status", scratch, 300))
    ingest_pending()
    given = json.dumps({"session_id": "status"}).encode()
    ours, baseline = interleaved(
        rounds,
        process(["hud", "statusline"], env, given),
        process([sys.executable, "-I", "-c", ""], env, given),
    )
    return Row("`hud statusline`", ours, "bare `python -I`", baseline, 3)


def _backlog(scratch: Path, rounds: int) -> Row:
    ours, baseline = [], []
    for attempt in range(rounds):
        fill_spool(payloads(f"backlog-{attempt}", scratch, 10_000))
        started = time.perf_counter()
        for entry in os.scandir(paths.state("spool")):
            with open(entry.path, "rb") as file:
                json.loads(file.read().partition(b"\n")[2][:-1])
        baseline.append(time.perf_counter() - started)
        ours.append(_timed_ingest())
    medians = (statistics.median(series) * 1000 for series in (ours, baseline))
    return Row(
        "Ingest of a backlog of 10,000 events", next(medians), "reading and `json.loads`", next(medians), 5
    )


def _pace(scratch: Path, scale: int) -> Row:
    """One event at a time, as a live HUD takes them, into a short session and into a long one by turns."""
    sizes, live = (1000 * scale, 10_000 * scale), 300
    streams = [payloads(f"pace-{size}", scratch, size + live) for size in sizes]
    for size, stream in zip(sizes, streams, strict=True):
        for _ in range(size // 1000):
            fill_spool(next(stream) for _ in range(1000))
            ingest_pending()
    times: list[list[float]] = [[], []]
    with closing(Database()):  # or each ingest would be the last to close, and tidy the journal
        for _ in range(live):
            for stream, series in zip(streams, times, strict=True):
                fill_spool([next(stream)])
                series.append(_timed_ingest() * 1000)
    short, long = map(statistics.median, times)
    return Row(f"Time per event at {sizes[1]:,} events", long, f"the same at {sizes[0]:,}", short, 1.2)


def _timed_ingest() -> float:
    started = time.perf_counter()
    ingest_pending()
    return time.perf_counter() - started
