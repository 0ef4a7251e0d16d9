"""What every benchmark row shares: a scratch HOME, interleaved timing, and the row itself."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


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


def interleaved(
    rounds: int, *jobs: Callable[[], object], prepare: Callable[[], object] = lambda: None
) -> list[float]:
    """Each job's median wall time in ms. The jobs take turns, after one round that warms the caches.

    `prepare` runs untimed before each job, such as to wait out what the last one left in the background.
    """
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, series in zip(jobs, times, strict=True):
            prepare()
            started = time.perf_counter()
            job()
            series.append((time.perf_counter() - started) * 1000)
    return [statistics.median(series[1:]) for series in times]


def wait_for(condition: Callable[[], object], what: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.005)


def wait_out(folder: Path, seconds: float = 120) -> None:
    wait_for(lambda: not processes_in(folder), "detached work to end", seconds)


def processes_in(folder: Path) -> list[psutil.Process]:
    """Those younger than we are that work in a scratch folder, even if they have left their parent."""
    since, found = psutil.Process().create_time(), []
    for one in psutil.process_iter():
        with suppress(psutil.Error):
            if one.create_time() >= since and one.pid != os.getpid():
                places = one.cwd(), *(file.path for file in one.open_files())
                if any(Path(place).is_relative_to(folder) for place in places):
                    found.append(one)
    return found
