"""How well an open HUD times silent hooks after a plain `hud install`, on each real client, and at what cost.

The hooks write down their own start and end. Those leave out the shell's start, which the watcher includes.
"""

import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from hud import agents
from hud.history.store import History
from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.real_clients.known_hooks import DONE, shell_call
from tests.support import CLIENTS, wait_until
from tests.watching import wait_for_watcher

from .measure import Row

SLEEPS_MS = (100, 300, 800)
CPU_BUDGET_MS = 10  # for an event
IDLE_SECONDS = 5
SCRIPT = """#!/bin/bash
began=$EPOCHREALTIME
sleep {seconds}
echo "$began $EPOCHREALTIME" >>"$0.times"
exit {code}
"""


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    if sys.platform != "linux" or not (CLIENTS / "node_modules").exists():
        print("watcher: skipped, as it needs Linux and the clients (.ci/run tools)", file=sys.stderr)
        return
    for name in agents.NAMES:
        (scratch / name).mkdir()
        yield from _on_client(name, scratch / name, calls=3 if quick else 10)


def _on_client(name: str, folder: Path, calls: int) -> Iterator[Row]:
    client = agents.client(name)
    scripts = {ms: _script(folder / f"sleep{ms}.sh", ms, 0) for ms in SLEEPS_MS}
    groups = [command_hook(str(path)) for path in (*scripts.values(), _script(folder / "failing.sh", 50, 1))]
    hooks = {client.events.before_tool: groups, client.events.after_tool: groups}
    replies = [*(shell_call(name, f"touch {number}") for number in range(calls)), DONE]
    with scenes.client(name, folder, script={"Do the job.": replies}, hooks=hooks) as agent:
        variables = [f"{name}={value}" for name, value in agent.env.items() if name != "TERM"]
        pane = agent.terminal.open(["/usr/bin/env", *variables, sys.executable, "-m", "hud"], agent.project)
        watcher = wait_for_watcher(psutil.Process(int(agent.tmux("display", "-pt", pane, "#{pane_pid}"))))
        before = _cpu_ms(watcher)
        agent.run("Do the job.", timeout=600)
        report = wait_until(lambda: (found := scenes.report(agent))["status"] == "ended" and found)
        time.sleep(2)  # for its last looks
        busy = _cpu_ms(watcher)
        time.sleep(IDLE_SECONDS)
        idle_ms = _cpu_ms(watcher) - busy
        memory = watcher.memory_info().rss / 2**20
        with History(str(agent.home / ".local/state/hud/history.db")) as history:
            runs = [run for run in history.runs(report["session"]) if "process" in run.sources]
    assert {alert["text"].split()[0] for alert in report["alerts"]} == {"failing.sh"}, report["alerts"]

    events = 2 * calls
    lags = []
    for ms, path in scripts.items():
        spans = [list(map(float, line.split())) for line in Path(f"{path}.times").read_text().splitlines()]
        errors = []
        for run in (run for run in runs if run.command == str(path)):
            began, ended = min(spans, key=lambda span: abs(span[1] - run.at))
            lags.append((run.at - ended) * 1000)
            errors.append(abs((run.duration_ms or 0) - (ended - began) * 1000))
        what = f"{client.title}, a {ms} ms hook, named {len(errors)} times of {events}: median error"
        yield Row(what, statistics.median(errors), "10% or 30 ms", max(ms / 10, 30), 1)
        yield Row("Its largest error", max(errors), "the same", max(ms / 10, 30), None)
    what = f"{client.title}, from a script's last line to the end that is seen"
    yield Row(what, statistics.median(lags), "30 ms", 30, None)
    what = f"{client.title}, the watcher's CPU for an event with four hooks"
    yield Row(what, (busy - before) / events, "its budget", CPU_BUDGET_MS, 1)
    yield Row(f"Its CPU in {IDLE_SECONDS} idle seconds, holding {memory:.0f} MB", idle_ms, "nothing", 0, 1)


def _script(path: Path, ms: int, code: int) -> Path:
    path.write_text(SCRIPT.format(seconds=ms / 1000, code=code))
    path.chmod(0o755)
    return path


def _cpu_ms(process: psutil.Process) -> float:
    """To the nanosecond, where psutil has hundredths of a second."""
    return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e6
