"""CPU time, which other work on the machine moves far less than it does wall time."""

import ctypes
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_PR_SET_CHILD_SUBREAPER = 36


class Times(NamedTuple):
    wall: float  # until the command returns
    cpu: float  # of all its processes and threads, on Linux also those that it leaves in the background


def interleaved_times(rounds: int, *jobs: Callable[[], object]) -> list[Times]:
    """Each job's medians in ms. The jobs take turns, after one round that warms the caches."""
    _adopt_orphans(True)
    try:
        measured = [[_measure(job) for job in jobs] for _ in range(rounds + 1)]
    finally:
        _adopt_orphans(False)
    medians = []
    for series in zip(*measured[1:], strict=True):
        walls, cpus = zip(*series, strict=True)
        medians.append(Times(statistics.median(walls), statistics.median(cpus)))
    return medians


def _measure(job: Callable[[], object]) -> Times:
    cpu_before = _cpu_of_children()
    started = time.perf_counter()
    job()
    wall = time.perf_counter() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return Times(wall * 1000, (_cpu_of_children() - cpu_before) * 1000)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _adopt_orphans(wanted: bool) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, int(wanted), 0, 0, 0)
