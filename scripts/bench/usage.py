"""`hud usage` beside ccusage and tokscale on a generated history, and the live view during an import."""

import json
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scripts.bench import importing
from scripts.bench.measure import Row, scratch_environment
from scripts.bench.past_logs import Claude, Writer
from tests.support import TOOLS

_PEERS = TOOLS / "usage-peers/node_modules"
CCUSAGE = [str(_PEERS / "@ccusage/ccusage-linux-x64/bin/ccusage"), "daily", "--offline", "--json"]
TOKSCALE = [str(_PEERS / "@tokscale/cli-linux-x64-gnu/bin/tokscale"), "graph", "--no-spinner"]
HUD = ["hud", "usage", "--json"]

_NO_NETWORK = ["unshare", "--map-root-user", "--net"]
# A process's peak memory starts at that of its parent, so a small one starts it.
_METER = """
import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{used.ru_utime + used.ru_stime} {time.perf_counter() - started} {used.ru_maxrss}", file=sys.stderr)
sys.exit(bool(status))
"""


class Run(NamedTuple):
    cpu_ms: float
    wall_ms: float
    megabytes: float


class Program(NamedTuple):
    command: Sequence[str]
    is_right: Callable[[Any], bool]  # given its JSON
    is_first: bool = False  # hud starts without its ledger


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    if not (shutil.which(CCUSAGE[0]) and shutil.which(TOKSCALE[0])):
        raise SystemExit("ccusage or tokscale is missing; on Linux, install them with: bash .ci/run tools")
    if quick:  # the targets are for 1 GB: at this size, Python's start is much of the time
        yield from (row._replace(target=None) for row in _history(scratch / "history", 200, 3))
    else:
        yield from _history(scratch / "history", 1000, 7)
    yield from importing.measure(scratch, scratch / "history", 30 if quick else 200)
    shutil.rmtree(scratch / "history")
    yield from _one_file(scratch / "one-file", 70 if quick else 700)


def _history(home: Path, megabytes: int, rounds: int) -> Iterator[Row]:
    logs = Writer(home)
    logs.write_history(megabytes * 10**6)
    first = _hud(logs)._replace(is_first=True)
    programs = [_ccusage(logs), first, _tokscale(logs), _hud(logs)]
    _medians(1, home, programs)  # warms the caches, tokscale's own among them
    ccusage, ours, tokscale, repeat = _medians(rounds, home, programs)

    what = f"First `hud usage`, {megabytes:,} MB"
    yield Row(f"{what}, CPU time", ours.cpu_ms, "ccusage", ccusage.cpu_ms, 1)
    yield Row(f"{what}, wall time", ours.wall_ms, "ccusage", ccusage.wall_ms, None)
    yield Row(f"{what}, peak memory", ours.megabytes, "ccusage", ccusage.megabytes, 0.5, "MB")
    yield Row("A repeat, CPU time", repeat.cpu_ms, "tokscale's repeat", tokscale.cpu_ms, 0.5)
    yield Row("A repeat, wall time", repeat.wall_ms, "tokscale's repeat", tokscale.wall_ms, None)
    yield Row("A repeat, peak memory", repeat.megabytes, "ccusage", ccusage.megabytes, 0.5, "MB")


def _one_file(home: Path, megabytes: int) -> Iterator[Row]:
    logs = Writer(home)
    logs.write_file(Claude, megabytes * 10**6)
    ccusage, ours = _medians(1, home, [_ccusage(logs), _hud(logs)])
    what = f"First `hud usage`, one file of {megabytes} MB"
    yield Row(f"{what}, CPU time", ours.cpu_ms, "ccusage", ccusage.cpu_ms, None)
    yield Row(f"{what}, peak memory", ours.megabytes, "ccusage", ccusage.megabytes, 0.5, "MB")


def _hud(logs: Writer) -> Program:
    wanted = logs.tokens._asdict().items()
    return Program(HUD, lambda output: wanted <= output["total"].items())


def _ccusage(logs: Writer) -> Program:
    names = ("inputTokens", "cacheCreationTokens", "cacheReadTokens", "outputTokens")
    wanted = dict(zip(names, logs.tokens, strict=True)).items()
    return Program(CCUSAGE, lambda output: wanted <= output["totals"].items())


def _tokscale(logs: Writer) -> Program:
    """It leaves out the subagents' requests that are nested in their parent's file."""
    return Program(
        TOKSCALE, lambda output: output["summary"]["totalTokens"] == sum(logs.tokens) - logs.nested
    )


def _medians(rounds: int, home: Path, programs: Sequence[Program]) -> list[Run]:
    """The programs take turns."""
    turns = [[_run(program, home) for program in programs] for _ in range(rounds)]
    return [Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)]


def _run(program: Program, home: Path) -> Run:
    state = home / "hud-state"
    if program.is_first and state.exists():
        shutil.rmtree(state)
    command = [*_NO_NETWORK, sys.executable, "-IS", "-c", _METER, *program.command]
    env = scratch_environment(home) | {"HUD_DIR": str(state)}
    done = subprocess.run(command, env=env, cwd=home, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{program.command[0]} failed: {done.stderr}")
    if not program.is_right(json.loads(done.stdout)):
        raise RuntimeError(f"{program.command[0]} gave another total than the logs hold")
    cpu, wall, kibibytes = map(float, done.stderr.splitlines()[-1].split())
    return Run(cpu * 1000, wall * 1000, kibibytes * 1024 / 1e6)
