"""Finds out whether another session's agent started this one. Only the living processes can tell.

The surest sign is to descend from that agent's process. A command that was left in the background has lost
its place in the tree, but keeps the variables by which a client names its session. So does all that runs in a
tmux server or an editor which an agent once started, and those sessions are the user's own.
"""

import os
import time
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING

import psutil

from hud import agents
from hud.base import lineage, spool
from hud.base.lineage import Host

if TYPE_CHECKING:
    from hud.base.reports import AgentStarted

# What stands between a command line and the client that it names.
_WRAPPERS = ("sh", "bash", "dash", "zsh", "ash", "ksh", "fish", "timeout", "time", "xargs", "setsid", "make")
_SAME_BIRTH_SECONDS = 2  # Linux tells a process's start by the time of the boot, which wavers


def note_start(agent: str, session: str, pid: int, resumed: bool) -> bool:
    """Note the session's process, and tell it and its parent of each other. Whether it has a parent."""
    try:
        client = psutil.Process(pid)
        above = client.parents()
        host = Host(session, agent, pid, _birth(client), since=_hook_time())
    except psutil.Error:  # it has gone already
        return False
    earlier = lineage.host_of(session)
    if earlier and _is_process_of(earlier, client):  # a compaction, or a return to it with /resume
        lineage.note(earlier._replace(entered_at=host.since))
        return bool(earlier.parent)
    if earlier and any(_is_process_of(earlier, process) for process in above):  # it has resumed itself
        return True
    parent = _find_parent(session, client, above)
    lineage.note(host._replace(parent=parent.session if parent else "", entered_at=host.since))
    if parent:
        _tell(host, parent)
    elif resumed:  # it may once have been a child
        _tell_child(host, parent="")
    lineage.drop_the_gone()
    return parent is not None


def _tell(host: Host, parent: Host) -> None:
    started: AgentStarted = {"type": "AgentStarted", "id": host.session, "agent": host.agent}
    spool.report(parent.agent, parent.session, started, at=host.since)
    _tell_child(host, parent.session)


def _tell_child(host: Host, parent: str) -> None:
    spool.report(host.agent, host.session, {"type": "FactsLearned", "parent": parent}, at=host.since)


def _find_parent(session: str, client: psutil.Process, above: list[psutil.Process]) -> Host | None:
    hosts = [host for host in lineage.every_host() if not _is_or_descends_from(host, session)]
    if not hosts:
        return None
    named = _sessions_named_by(client)
    for process in above:
        if in_process := [host for host in hosts if _is_process_of(host, process)]:
            # One process goes through several sessions, and a daemon runs many at once.
            return max(in_process, key=lambda host: (host.session in named, host.entered_at))
    if any(_is_process_of(host, client) for host in hosts):  # its variables are older than this session
        return None
    latest = max((host for host in hosts if host.session in named), key=lambda host: host.since, default=None)
    if latest and _was_left_in_background(client, above, latest):
        return latest
    return None


def _is_or_descends_from(host: Host, session: str) -> bool:
    return host.session == session or session in lineage.ancestors_of(host.session)


def _was_left_in_background(client: psutil.Process, above: list[psutil.Process], parent: Host) -> bool:
    """Whether no more than a command line stands between the parent and the client."""
    try:
        if client.terminal():  # an agent's commands have none, or lose it when their shell ends
            return False
        heirs = takewhile(lambda process: parent.session in _sessions_named_by(process), above)
        return all(_is_wrapper(process) for process in heirs) and _is_own_process(client)
    except psutil.Error:
        return False


def _is_wrapper(process: psutil.Process) -> bool:
    """A client's own launcher counts, as in `node .../bin/NAME`, and so does a shell script."""
    programs = [os.path.basename(word).partition(".")[0] for word in process.cmdline()[:2]]
    if programs and programs[0] in _WRAPPERS:
        return True
    return any(program in agents.NAMES for program in programs)


def _is_own_process(client: psutil.Process) -> bool:
    """A daemon that serves every terminal keeps the variables of whoever started it."""
    return not any(agents.hook_io(name).is_daemon(client.cmdline()[1:]) for name in agents.NAMES)


def _sessions_named_by(process: psutil.Process) -> set[str]:
    """By the variables that it was started with. Nothing else of them is looked at or kept."""
    with suppress(psutil.Error, OSError):
        inherited = process.environ()
        variables = (variable for name in agents.NAMES for variable in agents.hook_io(name).session_variables)
        return {inherited[variable] for variable in variables if variable in inherited}
    return set()


def _is_process_of(host: Host, process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return host.pid == process.pid and abs(host.birth - _birth(process)) < _SAME_BIRTH_SECONDS
    return False


def _birth(process: psutil.Process) -> float:
    """In seconds since the boot, which setting the clock doesn't change."""
    return process.create_time() - psutil.boot_time()


def _hook_time() -> float:
    """When this process began. The parent's command was running then, however late we come to say so."""
    own = psutil.Process()
    with suppress(AttributeError):  # only Linux has this clock, and only Linux needs it
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + _birth(own)
    return own.create_time()
