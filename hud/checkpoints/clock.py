"""Tells time that has passed from a clock that was set."""

import time
from contextlib import suppress
from typing import NamedTuple

DAY = 86400
_SMALLEST_STEP = 1  # seconds; less is the time between reading the two clocks


class Boot(NamedTuple):
    """When the machine started, by the clock. Within one boot, this moves only if the clock is set."""

    id: str = ""  # empty where the system doesn't name its boots
    started: float = 0


def current_boot() -> Boot:
    with suppress(OSError, AttributeError), open("/proc/sys/kernel/random/boot_id", "rb") as file:
        started = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
        return Boot(file.read().decode().strip(), started)
    return Boot()


def step_between(then: Boot, now: Boot) -> float:
    """By how many seconds the clock was set forward between the two; 0 if that can't be told."""
    if not now.id or now.id != then.id:
        return 0
    step = now.started - then.started
    if abs(step) >= _SMALLEST_STEP:
        return step
    return 0


def in_order(earlier: float, later: float) -> bool:
    """Whether `later` came after `earlier`. A time in the future is from before the clock was set back."""
    return earlier < later <= time.time()
