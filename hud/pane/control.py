"""Opens and closes the pane. Both may be repeated and raced."""

import os
import subprocess
from collections.abc import Iterable

from hud import agents
from hud.base.errors import HudError
from hud.pane import notice, processes, records, terminals
from hud.pane.place import Place
from hud.pane.records import PaneRecord
from hud.pane.settings import Settings
from hud.pane.shape import NoRoom

# A new pane gets the variables of the terminal's server, which may be days old. These decide which files
# the HUD reads, so it gets the hook's, set or not. None is a secret: they show in the process table.
_FOLDERS = ("HOME", "HUD_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_IF_SET = ("PATH", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "NO_COLOR")
_NEVER = ("COLUMNS", "LINES", "HUD_ZOOM_KEY")  # they would be true of another pane

_SESSIONS_KEPT = 50
_SECONDS_TO_LEAVE = 1.5


def open_pane(client: str, pid: int, session: str, directory: str, settings: Settings) -> None:
    """Raises HudError, once the user has been told, if the terminal fails or refuses."""
    agent = processes.describe(pid)
    if agent is None or not agents.hook_io(client).is_attended(agent.arguments, agent.on_terminal):
        return
    with records.locked():
        others = {record.pid: record for record in _living_records()}
        earlier = others.pop(pid, None)
        if earlier and not session:  # a hook has been quicker than the launch
            return
        sessions = _sessions_ending_with(session, earlier)
        if earlier and earlier.hud == "opened":
            records.write(earlier._replace(sessions=sessions))
            return
        if earlier:
            _end_huds_of(pid)
        place = _find_place(agent, settings)
        if place is None:
            return
        _drop_wrong_guesses(agent, others)
        record = PaneRecord(pid, agent.born, place, sessions)
        records.write(record)
        if not settings.enabled or _has_a_hud(place, others.values()):
            return
        try:
            _split(record, settings, directory)
        except NoRoom as error:
            if earlier is None:
                notice.tell(str(error), agent.tty, place)
        except HudError as error:
            notice.tell(str(error), agent.tty, place)
            raise
        else:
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


def _find_place(agent: processes.AgentProcess, settings: Settings) -> Place | None:
    try:
        return terminals.find_place(agent)
    except HudError as error:
        if not settings.enabled:
            return None
        notice.tell(str(error), agent.tty, None)
        raise


def _sessions_ending_with(session: str, earlier: PaneRecord | None) -> list[str]:
    if earlier is None:
        return [session]
    before = [each for each in earlier.sessions if each != session]
    return [*before[-_SESSIONS_KEPT:], session]


def _has_a_hud(place: Place, others: Iterable[PaneRecord]) -> bool:
    return any(other.hud == "opened" and other.place.address == place.address for other in others)


def _drop_wrong_guesses(agent: processes.AgentProcess, others: dict[int, PaneRecord]) -> None:
    """A pane that was opened at launch, for a process that only started the one which has the session."""
    for pid in [pid for pid, other in others.items() if other.sessions == [""] and pid in agent.lineage]:
        _end_huds_of(pid)
        records.remove(pid)
        del others[pid]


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


def _split(record: PaneRecord, settings: Settings, directory: str) -> None:
    place = record.place
    command = [*_with_our_variables(place), *processes.hud_command(record.pid)]
    try:
        terminals.named(place.terminal).split(place, settings, directory, command)
    except subprocess.TimeoutExpired as error:  # it may yet appear, and none is better than two
        records.write(record._replace(hud="opened"))
        raise terminals.failure(place.terminal, error) from error
    except terminals.FAILURES as error:
        if not processes.huds_of(record.pid):
            raise terminals.failure(place.terminal, error) from error


def _with_our_variables(place: Place) -> list[str]:
    folders = [*_FOLDERS, *(agents.hook_io(name).home_variable for name in agents.NAMES)]
    command = ["/usr/bin/env"]
    for name in _NEVER:
        command += ["-u", name]
    for name in folders:
        if name not in os.environ:
            command += ["-u", name]
    for name in (*folders, *_IF_SET):
        if name in os.environ:
            command.append(f"{name}={os.environ[name]}")
    if place.zoom_key:
        command.append(f"HUD_ZOOM_KEY={place.zoom_key}")
    return command
