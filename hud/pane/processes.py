"""What the process table says about an agent and its HUD."""

import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from hud.base.liveness import is_alive, is_redirected


class Agent(NamedTuple):
    pid: int
    born: float
    arguments: list[str]
    tty: str  # its controlling terminal
    on_terminal: bool  # it reads and writes one
    lineage: frozenset[int | str]  # the pids and terminals of itself and its ancestors


def describe(pid: int) -> Agent | None:
    try:
        process = psutil.Process(pid)
        tty = process.terminal() or ""
        lineage: set[int | str] = set()
        for member in (process, *process.parents()):
            lineage.add(member.pid)
            with suppress(psutil.Error):
                lineage.add(member.terminal() or member.pid)
        on_terminal = bool(tty) and not is_redirected(pid)
        return Agent(pid, _born(process), process.cmdline()[1:], tty, on_terminal, frozenset(lineage))
    except (psutil.Error, OverflowError):
        return None


def still_runs(pid: int, born: float) -> bool:
    try:
        return is_alive(pid) and abs(_born(psutil.Process(pid)) - born) < 0.005
    except psutil.Error:
        return False


def hud_command(pid: int) -> list[str]:
    return [sys.executable, "-I", "-m", "hud", "--pid", str(pid)]


def huds_of(pid: int) -> list[psutil.Process]:
    """Our HUDs for that agent. A pane is closed by ending its HUD, so no other pane can ever be hit."""
    ending = hud_command(pid)[1:]
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if (words := process.info["cmdline"] or [])[1:] == ending
        or (words[:1] == ["/usr/bin/env"] and words[-len(ending) :] == ending)
    ]


def see_out(huds: list[psutil.Process], patience: float) -> None:
    """Give HUDs `patience` seconds to leave by themselves, then end them."""
    for end in (psutil.Process.terminate, psutil.Process.kill):
        deadline = time.monotonic() + patience
        while (huds := [hud for hud in huds if is_alive(hud.pid)]) and time.monotonic() < deadline:
            time.sleep(0.02)
        for hud in huds:
            with suppress(psutil.Error):
                end(hud)
        patience = 1


def _born(process: psutil.Process) -> float:
    # Linux dates a process from the boot, whose own date moves whenever the clock is set.
    return float(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))
