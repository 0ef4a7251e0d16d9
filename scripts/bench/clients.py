"""What the default install adds to one call of each real client, beside hooks or a plugin that do nothing.

A call lasts from one request to the scripted model until the next, so a client's start and end are left out.
The model answers at once and the commands are trivial. A real model's time would add to both sides alike.
"""

import json
import statistics
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from hud import agents, events
from hud.base import own_hooks
from hud.history.store import History
from tests.driver import every
from tests.driver.clients import Agent
from tests.support import CLIENTS, hud_json

from .measure import Row, wait_out

ANSWER = "All of it is done."
TARGET = 1.25
_CALLS = 28  # at 30 requests Gemini CLI asks the model about loops, and retries a stock answer for minutes
_WARM_UP_CALLS = 3  # of each run: meanwhile the client still loads, and hud takes its first checkpoint
_HISTORY = ".local/state/hud/history.db"
_DOES_NOTHING = "cat >/dev/null"
_EMPTY_PLUGIN = "export default async function () { return {}; }\n"


def measure(scratch: Path, quick: bool, only: str = "") -> Iterator[Row]:
    if only and only not in every.EVERY:
        sys.exit(f"no such client: {only}; choose from {', '.join(every.EVERY)}")
    for name in [only] if only else every.EVERY:
        if (CLIENTS / "node_modules" / ".bin" / name).exists():
            yield _measure_client(name, scratch, quick)
        else:
            print(f"clients: {name} is not among the test tools (.ci/run tools)", file=sys.stderr)


def _measure_client(name: str, scratch: Path, quick: bool) -> Row:
    calls, rounds = (8, 1) if quick else (_CALLS, 4)
    commands = [f"echo {number}" for number in range(calls)]
    replies = [*map(every.EVERY[name].shell, commands), ANSWER]
    script = {f"Do job {number}.": replies for number in range(rounds)}  # each can be played once
    with (
        every.installed(name, scratch / "idle", script) as idle,
        every.installed(name, scratch / "hud", script) as installed,
    ):
        baseline_name = _empty_the_hooks(idle)
        times: dict[Agent, list[float]] = {idle: [], installed: []}
        for number, prompt in enumerate(script):
            for agent in (installed, idle) if number % 2 else (idle, installed):
                times[agent] += _call_times(agent, prompt, calls)
                wait_out(scratch)
            _check_recorded(installed, commands)
        assert not (idle.home / _HISTORY).exists(), f"{name}: hud ran in the baseline"
    what = f"{agents.client(name).title}, one call, default install"
    ours = statistics.median(times[installed])
    return Row(what, ours, baseline_name, statistics.median(times[idle]), None if quick else TARGET)


def _empty_the_hooks(agent: Agent) -> str:
    """Leave each of hud's hooks where it is, with nothing to do. Returns what the client then has."""
    [record] = agent.home.glob(".local/*/hud/installs.json")
    [file] = map(Path, json.loads(record.read_text())["files"])
    if not agents.client(agent.name).rules.has_command_hooks:
        file.write_text(_EMPTY_PLUGIN)
        return "an empty plugin"
    file.write_text(json.dumps(json.loads(file.read_text(), object_hook=_emptied)))
    return f"`{_DOES_NOTHING}` hooks on the same events"


def _emptied(table: dict[str, object]) -> dict[str, object]:
    if own_hooks.name_of(str(table.get("command"))):
        return table | {"command": _DOES_NOTHING}
    return table


def _call_times(agent: Agent, prompt: str, calls: int) -> list[float]:
    """Of one run, in ms."""
    known = len(agent.model.reported)
    done = agent.run(prompt, timeout=600)
    assert ANSWER in done.stdout, done.stdout + done.stderr
    asked_at = [usage.at for usage in agent.model.reported[known:] if not usage.is_side]
    assert len(asked_at) > calls, f"{agent.name} made {len(asked_at)} requests for {calls} calls"
    timed = asked_at[_WARM_UP_CALLS : calls + 1]
    return [(later - earlier) * 1000 for earlier, later in pairwise(timed)]


def _check_recorded(agent: Agent, commands: list[str]) -> None:
    report = hud_json("report", env=agent.env, cwd=agent.project)
    listed = [(tool["summary"], tool["status"]) for tool in report["tools"]]
    assert listed == [(command, "ok") for command in commands], f"{agent.name}: {listed}"
    assert report["checkpoints"], f"{agent.name}: no checkpoint was taken"
    # A transcript alone would give those calls too.
    with History(str(agent.home / _HISTORY)) as history:
        told = list(history.events(history.find(None).id))
    for kind in (events.ToolStarted, events.ToolFinished):
        heard = [event.summary for event in told if type(event) is kind and not event.from_transcript]
        assert heard == commands, f"{agent.name}: its hooks told of {heard}"
