"""Opens and closes the pane. Both may be repeated and raced."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress

from hud import agents
from hud.base.liveness import is_alive
from hud.pane import processes, records, terminals, tmux
from hud.pane.place import Place
from hud.pane.records import PaneRecord
from hud.pane.settings import Settings

# A new pane gets the variables of the terminal's server, which may be days old. These decide which files
# the HUD reads, so it gets the hook's, set or not. None is a secret: they show in the process table.
_FOLDERS = ("HOME", "HUD_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_IF_SET = ("PATH", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "NO_COLOR")

_SESSIONS_KEPT = 50
_SECONDS_TO_LEAVE = 1.5


def find_place(agent: processes.AgentProcess) -> Place | None:
    """The agent's pane. Variables alone can't tell: an editor started from a pane passes them on for ever."""
    for name in terminals.NAMES:
        with suppress(*terminals.FAILURES):
            place = terminals.named(name).locate(agent.tty)
            if place and _may_hold(place, agent):
                return _with_visible_marks(place)
    return None


def open_pane(client: str, pid: int, session: str, directory: str, settings: Settings) -> None:
    agent = processes.describe(pid)
    if agent is None or not agents.hook_io(client).is_attended(agent.arguments, agent.on_terminal):
        return
    with records.locked():
        others = {record.pid: record for record in _living_records()}
        earlier = others.pop(pid, None)
        sessions = _sessions_ending_with(session, earlier)
        if earlier and earlier.hud == "opened":
            records.write(earlier._replace(sessions=sessions))
            return
        if earlier:
            _end_huds_of(pid)
        place = find_place(agent)
        if place is None:
            return
        record = PaneRecord(pid, agent.born, place, sessions)
        records.write(record)
        if not settings.enabled or _has_a_hud(place, others.values()):
            return
        if place.columns < settings.columns_needed:
            if earlier is None:
                _say_too_narrow(place, settings)
        elif _split(record, settings, directory):
            records.write(record._replace(hud="opened"))


def close_pane(pid: int, session: str) -> None:
    with records.locked():
        record = records.read(pid)
        if record is None or record.hud != "opened":
            return
        if session in record.earlier_sessions:  # its end may come long after the next has begun
            return
        huds = processes.huds_of(pid)
        if huds:
            records.write(record._replace(hud="dismissed"))
    processes.wait_then_end(huds, _SECONDS_TO_LEAVE)


def _may_hold(place: Place, agent: processes.AgentProcess) -> bool:
    """Whether the pane's terminal or first process is in the agent's lineage, or there is no telling."""
    marks = {mark for mark in (place.tty, place.root) if mark}
    if not agent.tty or not marks:
        return True
    return not marks.isdisjoint(agent.lineage)


def _with_visible_marks(place: Place) -> Place:
    """Only what we can see now can tell us later that the pane has gone."""
    if not os.path.exists(place.tty):
        place = place._replace(tty="")
    if place.root and not is_alive(place.root):
        place = place._replace(root=0)
    return place


def _sessions_ending_with(session: str, earlier: PaneRecord | None) -> list[str]:
    if earlier is None:
        return [session]
    before = [each for each in earlier.sessions if each != session]
    return [*before[-_SESSIONS_KEPT:], session]


def _has_a_hud(place: Place, others: Iterable[PaneRecord]) -> bool:
    return any(other.hud == "opened" and other.place.address == place.address for other in others)


def _say_too_narrow(place: Place, settings: Settings) -> None:
    if place.terminal == "tmux":  # the others have no status bar that we can write to
        with suppress(*terminals.FAILURES):
            tmux.tell(place, f"hud needs {settings.columns_needed} columns to split; run hud elsewhere")


def _end_huds_of(pid: int) -> None:
    processes.wait_then_end(processes.huds_of(pid), patience=0)


def _living_records() -> list[PaneRecord]:
    """The records of agents that still run. The others go, with any HUD that has yet to notice."""
    living = []
    for record in records.every():
        if processes.still_runs(record.pid, record.born):
            living.append(record)
            continue
        if record.hud != "none":
            _end_huds_of(record.pid)
        records.remove(record.pid)
    return living


def _split(record: PaneRecord, settings: Settings, directory: str) -> bool:
    command = [*_with_our_variables(), *processes.hud_command(record.pid)]
    try:
        return terminals.named(record.place.terminal).split(record.place, settings, directory, command)
    except subprocess.TimeoutExpired:
        return True  # it may yet appear, and none is better than two
    except terminals.FAILURES:
        return bool(processes.huds_of(record.pid))


def _with_our_variables() -> list[str]:
    folders = [*_FOLDERS, *(agents.hook_io(name).home_variable for name in agents.NAMES)]
    command = ["/usr/bin/env"]
    for name in folders:
        if name not in os.environ:
            command += ["-u", name]
    for name in (*folders, *_IF_SET):
        if name in os.environ:
            command.append(f"{name}={os.environ[name]}")
    return command
