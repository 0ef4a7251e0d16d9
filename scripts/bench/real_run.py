"""What the default install adds to a scripted run of the real Claude Code.

The scripted model answers at once and the calls are trivial, so the baseline is the client's own work.
A real model's time would add to both sides alike.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from hud import agents
from tests.driver.clients import Claude, command_hook
from tests.support import CLIENTS, hud, hud_json

from .measure import Row, interleaved, wait_out

ANSWER = "All of it is done."


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    if not (CLIENTS / "node_modules" / ".bin" / "claude").exists():
        print(
            "real_run: skipped, as Claude Code is not among the test tools (.ci/run tools)", file=sys.stderr
        )
        return
    calls, rounds = (10, 1) if quick else (100, 5)
    replies = [*([_call(number)] for number in range(calls)), ANSWER]
    script = {f"Do job {number}.": replies for number in range(rounds + 1)}  # each can be played once
    idle = {
        event: [command_hook("cat >/dev/null")] for event in agents.client("claude").setup.captured_events
    }
    with (
        Claude(CLIENTS, scratch / "bare", script, capture=False) as bare,
        Claude(CLIENTS, scratch / "idle", script, capture=False, hooks=idle) as hooked,
        Claude(CLIENTS, scratch / "installed", script, capture=False) as installed,
    ):
        there = {"env": installed.env, "cwd": installed.project}
        hud("install", "--agent", "claude", **there).check_returncode()
        settle = partial(wait_out, scratch)
        jobs = (partial(_run, client, iter(script)) for client in (bare, hooked, installed))
        baseline, floor, ours = interleaved(rounds, *jobs, prepare=settle)
        settle()
        report = hud_json("report", **there)
    assert [tool["status"] for tool in report["tools"]] == ["ok"] * calls, report["tools"]
    assert report["checkpoints"], "no checkpoint was taken"
    target = None if quick else 1.4  # a short run is mostly the client's start and the checkpoints
    yield Row(f"Claude Code, {calls} scripted calls, default install", ours, "no hooks", baseline, target)
    yield Row("The same run", ours, "`cat >/dev/null` hooks on the same events", floor, None)
    added = (ours - baseline) / calls
    yield Row(
        "What the install adds to each call, checkpoints included", added, "a call", baseline / calls, None
    )


def _call(number: int) -> dict[str, object]:
    command = f"echo {number} >> work.txt" if number % 2 else f"echo {number}"
    return {"name": "Bash", "input": {"command": command}}


def _run(client: Claude, prompts: Iterator[str]) -> None:
    done = client.run(next(prompts), timeout=600)
    assert ANSWER in done.stdout, done.stdout + done.stderr
