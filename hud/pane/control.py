"""Opens and closes the pane. Both may be repeated and raced."""

import os
import subprocess
from contextlib import suppress

from hud import agents
from hud.base.liveness import is_alive
from hud.pane import processes, records, terminals, tmux
from hud.pane.place import Place
from hud.pane.records import Record
from hud.pane.settings import Settings

# A new pane gets the variables of the terminal's server, which may be days old. These decide which files
# the HUD reads, so it gets the hook's, set or not. None is a secret: they show in the process table.
_FOLDERS = ("HOME", "HUD_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_IF_SET = ("PATH", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "NO_COLOR")

_SESSIONS_KEPT = 50
_SECONDS_TO_LEAVE = 1.5


def find_place(agent: processes.Agent) -> Place | None:
    """The agent's pane. Variables alone can't tell: an editor started from a pane passes them on for ever."""
    for name in terminals.NAMES:
        with suppress(*terminals.FAILURES):
            place = terminals.named(name).locate(agent.tty)
            if place is None:
                continue
            marks = {place.tty, place.root} - {"", 0}
            if not (agent.tty and marks) or marks & agent.lineage:
                # Only what we can see now can tell us later that the pane has gone.
                return place._replace(
                    tty=place.tty if os.path.exists(place.tty) else "",
                    root=place.root if place.root and is_alive(place.root) else 0,
                )
    return None


def open_pane(client: str, pid: int, session: str, directory: str, settings: Settings) -> None:
    agent = processes.describe(pid)
    if agent is None or not agents.part(client, "launch").is_attended(agent.arguments, agent.on_terminal):
        return
    with records.locked():
        others = {record.pid: record for record in _living()}
        earlier = others.pop(pid, None)
        sessions = [each for each in (earlier.sessions if earlier else ()) if each != session]
        sessions = [*sessions[-_SESSIONS_KEPT:], session]
        if earlier and earlier.hud == "opened":
            records.write(earlier._replace(sessions=sessions))
            return
        if earlier:
            processes.see_out(processes.huds_of(pid), 0)
        if (place := find_place(agent)) is None:
            return
        records.write(record := Record(pid, agent.born, place, sessions))
        taken = {other.place.address for other in others.values() if other.hud == "opened"}
        if place.address in taken or not settings.enabled:
            return
        if place.columns >= settings.columns_needed:
            if _split(record, settings, directory):
                records.write(record._replace(hud="opened"))
        elif place.terminal == "tmux" and not earlier:
            with suppress(*terminals.FAILURES):
                tmux.tell(place, f"hud needs {settings.columns_needed} columns to split; run hud elsewhere")


def close_pane(pid: int, session: str) -> None:
    with records.locked():
        record = records.read(pid)
        if record is None or record.hud != "opened" or session in record.sessions[:-1]:
            return  # the end of an earlier session may come long after the next has begun
        if huds := processes.huds_of(pid):
            records.write(record._replace(hud="dismissed"))
    processes.see_out(huds, _SECONDS_TO_LEAVE)


def _living() -> list[Record]:
    """The records of agents that still run. The others go, with any HUD that has yet to notice."""
    living = []
    for record in records.every():
        if processes.still_runs(record.pid, record.born):
            living.append(record)
            continue
        if record.hud != "none":
            processes.see_out(processes.huds_of(record.pid), 0)
        records.remove(record.pid)
    return living


def _split(record: Record, settings: Settings, directory: str) -> bool:
    command = [*_with_our_variables(), *processes.hud_command(record.pid)]
    try:
        return terminals.named(record.place.terminal).split(record.place, settings, directory, command)
    except subprocess.TimeoutExpired:
        return True  # it may yet appear, and none is better than two
    except terminals.FAILURES:
        return bool(processes.huds_of(record.pid))


def _with_our_variables() -> list[str]:
    folders = [*_FOLDERS, *(name for each in agents.NAMES for name in agents.part(each, "launch").FOLDERS)]
    unset = [word for name in folders if name not in os.environ for word in ("-u", name)]
    values = [f"{name}={os.environ[name]}" for name in (*folders, *_IF_SET) if name in os.environ]
    return ["/usr/bin/env", *unset, *values]
