"""What every benchmark row shares: a scratch HOME, interleaved timing, and the row itself."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    value: float
    baseline_name: str
    baseline: float
    target: float | None  # the most that value / baseline may be; None for a row that only informs
    unit: str = "ms"


def scratch_environment(home: Path) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "TERM": "xterm-256color"}


def process(
    command: Sequence[str], env: Mapping[str, str], stdin: bytes = b"", cwd: Path | None = None
) -> Callable[[], object]:
    return lambda: subprocess.run(command, input=stdin, env=env, cwd=cwd, capture_output=True, check=True)


def interleaved(rounds: int, *jobs: Callable[[], object]) -> list[float]:
    """Each job's median wall time in ms. The jobs take turns, after one round that warms the caches."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, series in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            series.append((time.perf_counter() - started) * 1000)
    return [statistics.median(series[1:]) for series in times]
