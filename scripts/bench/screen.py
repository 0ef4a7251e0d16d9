"""The HUD on a pseudo-terminal, beside the bare app."""

import json
import os
import random
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

from hud.base import own_hooks, paths
from hud.feed.ingest import ingest_pending
from hud.history.store import EVERY_CALL, CallFilter, History
from hud.history.timeline import Timeline
from scripts.bench import workload
from scripts.bench.measure import Row, interleaved, scratch_environment
from scripts.bench.terminal import Terminal

BARE = "bare app"
PAINTED = "Output sizes"  # a panel's heading: a tab's name could show before any panel
PAGE_ROWS = 105  # what the timeline reads for a terminal of 35
HUD = [sys.executable, "-m", "hud"]

Environment = dict[str, str]


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    os.mkfifo(fifo := scratch / "fifo")
    sizes = (100, 1000, 10_000) if quick else (100, 10_000, 100_000)
    fresh, short, long = (_with_history(scratch, events) for events in sizes)
    bare = partial(
        Terminal, [sys.executable, str(Path(__file__).with_name("bare_app.py")), str(fifo)], fresh, scratch
    )

    def hud(env: Environment) -> Terminal:
        return Terminal([*HUD, "--pid", str(os.getpid())], env, scratch)  # as a pane runs it

    baseline, small, full = interleaved(
        3 if quick else 15,
        partial(_paint, bare, "ready"),
        partial(_paint, partial(hud, fresh), PAINTED),
        partial(_paint, partial(hud, long), PAINTED),
    )
    yield Row("First paint", small, BARE, baseline, 1.6)
    yield Row(f"First paint, session of {sizes[2]:,} events", full, BARE, baseline, 1.6)

    with bare() as theirs, hud(fresh) as ours:
        theirs.wait_for("ready")
        ours.wait_for(PAINTED)
        ours.settle(2)
        late, baseline = _latencies(ours, theirs, fresh, scratch, 30 if quick else 200)
        yield Row("Hook start to the row on screen, p95", late, BARE, baseline, 2)
        yield Row("Memory", ours.megabytes, BARE, theirs.megabytes, 1.6, "MB")
        fire_hook(fresh, scratch, {"hook_event_name": "Stop"})
        ours.settle(15)
        seconds, before = 10 if quick else 120, (ours.cpu_seconds, theirs.cpu_seconds)
        ours.settle(seconds)
        used = [
            (each.cpu_seconds - earlier) / seconds * 100
            for each, earlier in zip((ours, theirs), before, strict=True)
        ]
        yield Row("Idle CPU", used[0], BARE, used[1], 3, "%")

    smaller, larger = (_browse(hud(env)) for env in (short, long))
    for what, figure in larger.items():
        unit, target = ("MB", 1.2) if what.startswith("Memory") else ("ms", None)
        yield Row(f"{what}, {sizes[2]:,} events", figure, f"{sizes[1]:,} events", smaller[what], target, unit)

    smaller = _reading(short, scratch, sizes[1])
    larger = _reading(long, scratch, sizes[2])
    for (what, figure), tenth in zip(larger.items(), smaller.values(), strict=True):
        yield Row(f"Timeline CPU, {what}", figure, "a tenth of that", tenth, None)


def _reading(env: Environment, project: Path, events: int) -> dict[str, float]:
    calls = events // 5
    subagents = events // 50
    with mock.patch.dict(os.environ, env, clear=True):
        workload.fill_spool(workload.one_turn("long", project, calls, subagents=0))
        workload.fill_spool(workload.one_turn("wide", project, 2 * subagents, subagents))
        ingest_pending()
        sessions = {
            "bench": f"{events:,} events",
            "long": f"a turn of {calls:,} calls",
            "wide": f"a turn of {subagents:,} subagents",
        }
        return {f"{what}: {name}": ms for id, what in sessions.items() for name, ms in _pages(id).items()}


def _pages(id: str) -> dict[str, float]:
    """The CPU time that the timeline's thread takes for each, in ms."""
    with History() as history:
        session = history.find(id)
        timeline = Timeline(history)

        def page_ms(only: CallFilter, first: int | None) -> float:
            started = time.process_time()
            timeline.page(session, only, first, PAGE_ROWS, session.updated_at)
            return (time.process_time() - started) * 1000

        times = {"first page": page_ms(EVERY_CALL, None), "another page": page_ms(EVERY_CALL, 1000)}
        session.events += 1
        times["page after an event"] = page_ms(EVERY_CALL, None)
        times["rare search"] = page_ms(CallFilter("-k step_299"), None)
        times["common search"] = page_ms(CallFilter("e"), None)
    return times


def _with_history(scratch: Path, events: int) -> Environment:
    env = scratch_environment(scratch / f"home-{events}")
    with mock.patch.dict(os.environ, env, clear=True):
        workload.fill_spool(workload.payloads("bench", scratch, events))
        ingest_pending()
    return env


def _paint(start: Callable[[], Terminal], text: str) -> None:
    with start() as terminal:
        terminal.wait_for(text)


def fire_hook(env: Environment, project: Path, fields: dict[str, object]) -> subprocess.Popen[bytes]:
    payload = {"session_id": "bench", "cwd": str(project), **fields}
    return _hook(
        own_hooks.command(paths.packaged_hooks(), "claude", "capture-event"), env, json.dumps(payload)
    )


def _hook(command: str, env: Environment, payload: str) -> subprocess.Popen[bytes]:
    hook = subprocess.Popen(["sh", "-c", command], stdin=subprocess.PIPE, env=env)
    assert hook.stdin
    hook.stdin.write(payload.encode())
    hook.stdin.close()
    return hook


def _latencies(ours: Terminal, theirs: Terminal, env: Environment, project: Path, rounds: int) -> list[float]:
    times: dict[Terminal, list[float]] = {ours: [], theirs: []}
    pauses = random.Random(1)
    for number in range(rounds):
        word = f"mark{number}x"
        call: dict[str, object] = {"tool_name": "Bash", "tool_input": {"command": word}, "tool_use_id": word}
        for terminal, fire in (
            (ours, partial(fire_hook, env, project, call | {"hook_event_name": "PreToolUse"})),
            (theirs, partial(_hook, f"cat >{shlex.quote(str(project))}/fifo", env, word)),
        ):
            ours.settle(pauses.uniform(0.08, 0.12))  # so that no event keeps step with the frames
            started = time.perf_counter()
            with fire():
                terminal.wait_for(word)
                times[terminal].append((time.perf_counter() - started) * 1000)
        fire_hook(env, project, call | {"hook_event_name": "PostToolUse", "duration_ms": 1}).wait()
    return [statistics.quantiles(series, n=20)[-1] for series in times.values()]


def _browse(terminal: Terminal) -> dict[str, float]:
    with terminal:
        terminal.wait_for(PAINTED)
        terminal.settle(2)
        return {
            "Opening the timeline": terminal.answer_ms("2", "Carry on with step"),
            "Scrolling to its start": terminal.answer_ms("\x1b[H", "Carry on with step 0"),
            # For a call that is out of sight: any repaint would send one that is in it.
            "Searching it": terminal.answer_ms("/\x1b[200~-k step_299\x1b[201~\r", "pytest -q -k step_299"),
            "Memory after that": terminal.megabytes,
        }
