"""What the process table says about an agent and its HUD."""

import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from hud.base.liveness import is_alive, is_redirected

_SAME_START_SECONDS = 0.005  # half a tick of the clock that dates processes
_SECONDS_TO_TERMINATE = 1
_POLL_SECONDS = 0.02


class AgentProcess(NamedTuple):
    pid: int
    born: float
    arguments: list[str]
    tty: str  # its controlling terminal
    on_terminal: bool  # it reads and writes one
    lineage: frozenset[int | str]  # the pids and terminals of itself and its ancestors


def describe(pid: int) -> AgentProcess | None:
    try:
        process = psutil.Process(pid)
        tty = process.terminal() or ""
        return AgentProcess(
            pid=pid,
            born=_born(process),
            arguments=process.cmdline()[1:],
            tty=tty,
            on_terminal=bool(tty) and not is_redirected(pid),
            lineage=_lineage(process),
        )
    except (psutil.Error, OverflowError):
        return None


def still_runs(pid: int, born: float) -> bool:
    try:
        return is_alive(pid) and abs(_born(psutil.Process(pid)) - born) < _SAME_START_SECONDS
    except psutil.Error:
        return False


def hud_command(pid: int) -> list[str]:
    return [sys.executable, "-I", "-m", "hud", "--pid", str(pid)]


def huds_of(pid: int) -> list[psutil.Process]:
    """Our HUDs for that agent. A pane is closed by ending its HUD, so no other pane can ever be hit."""
    arguments = hud_command(pid)[1:]
    huds = []
    for process in psutil.process_iter(["cmdline"]):
        if _runs_with(process.info["cmdline"] or [], arguments):
            huds.append(process)
    return huds


def wait_then_end(huds: list[psutil.Process], patience: float) -> None:
    """Give HUDs `patience` seconds to leave by themselves, then end them."""
    staying = _alive_after(huds, patience)
    for hud in staying:
        with suppress(psutil.Error):
            hud.terminate()
    for hud in _alive_after(staying, _SECONDS_TO_TERMINATE):
        with suppress(psutil.Error):
            hud.kill()


def _runs_with(command: list[str], arguments: list[str]) -> bool:
    if command[1:] == arguments:
        return True
    is_still_starting = command[:1] == ["/usr/bin/env"]
    return is_still_starting and command[-len(arguments) :] == arguments


def _alive_after(huds: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    deadline = time.monotonic() + seconds
    while True:
        huds = [hud for hud in huds if is_alive(hud.pid)]
        if not huds or time.monotonic() >= deadline:
            return huds
        time.sleep(_POLL_SECONDS)


def _lineage(process: psutil.Process) -> frozenset[int | str]:
    marks: set[int | str] = set()
    for member in (process, *process.parents()):
        marks.add(member.pid)
        with suppress(psutil.Error):
            if terminal := member.terminal():
                marks.add(terminal)
    return frozenset(marks)


def _born(process: psutil.Process) -> float:
    born = process.create_time()
    if psutil.LINUX:  # it dates a process from the boot, whose own date moves whenever the clock is set
        born -= psutil.boot_time()
    return float(born)
