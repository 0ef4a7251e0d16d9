"""Which process runs each session, and which session started it. `hud.feed.nesting` finds that out."""

import json
import os
import time
from contextlib import suppress
from typing import NamedTuple

from hud.base import files, paths
from hud.base.liveness import is_alive

_FOLDER = "processes"
_KEPT_SECONDS = 3600  # after its process is found gone, for a command of its that starts an agent later
_NAME_CHARS = 100


class Host(NamedTuple):
    """The process that runs a session."""

    session: str
    agent: str
    pid: int
    birth: float  # seconds since the boot; it tells the process from a later one with its pid
    since: float  # when the session began in it
    parent: str = ""  # the session whose agent started it
    entered_at: float = 0  # when the process last turned to it
    gone_at: float = 0  # when it was first found gone


def host_of(session: str) -> Host | None:
    host = _read(_path(session))
    if host and host.session == session:
        return host
    return None


def ancestors_of(session: str) -> list[str]:
    """Its parent first."""
    line = [session]
    while (host := host_of(line[-1])) and host.parent and host.parent not in line:
        line.append(host.parent)
    return line[1:]


def runs_inside(session: str, agent: str) -> bool:
    """Whether a session of that client stands above it."""
    hosts = map(host_of, ancestors_of(session))
    return any(host and host.agent == agent for host in hosts)


def has_died(session: str) -> bool:
    host = host_of(session)
    return host is not None and not is_alive(host.pid)


def every_host() -> list[Host]:
    hosts = (_read(path) for path in _every_path())
    return [host for host in hosts if host]


def note(host: Host) -> None:
    files.private_dir(paths.state(_FOLDER))
    files.replace_file(_path(host.session), json.dumps(host._asdict()).encode())


def drop_the_gone() -> None:
    now = time.time()
    for host in every_host():
        if host.gone_at and abs(now - host.gone_at) > _KEPT_SECONDS:
            forget(host.session)
        elif not host.gone_at and not is_alive(host.pid) and host_of(host.session) == host:
            note(host._replace(gone_at=now))


def forget(session: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(session))


def forget_all() -> None:
    for path in _every_path():
        with suppress(FileNotFoundError):
            os.unlink(path)


def _path(session: str) -> str:
    """A session's id is foreign text, so it is spelled in hex."""
    return paths.state(_FOLDER, session.encode(errors="replace")[:_NAME_CHARS].hex() + ".json")


def _every_path() -> list[str]:
    with suppress(FileNotFoundError):
        names = os.listdir(paths.state(_FOLDER))
        return [paths.state(_FOLDER, name) for name in names if name.endswith(".json")]
    return []


def _read(path: str) -> Host | None:
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        return Host(**json.load(file))
    return None
