"""Follows what clients say of their own status. Only that knows of every dialog, and of its answer."""

from typing import NamedTuple

from hud import agents
from hud.agents.tools import short_text
from hud.events import StatusSeen
from hud.history.database import Database
from hud.history.followed import live_processes


class News(NamedTuple):
    session: str
    agent: str
    event: StatusSeen


def paths(database: Database) -> list[str]:
    found = []
    for process in live_processes(database):
        if process.agent in agents.NAMES and (file := agents.client(process.agent).status_file):
            found.append(file.path(process.transcript, process.pid))
    return found


def news(database: Database, until: float) -> list[News]:
    """What came later than `until` must wait, as the hooks' events before it may not be stored yet."""
    found = []
    for process in live_processes(database):
        if process.agent in agents.NAMES and (file := agents.client(process.agent).status_file):
            told = file.read(file.path(process.transcript, process.pid), process.session)
            if told and process.status_told_at < told.at <= until:
                event = StatusSeen(at=told.at, status=told.status, text=short_text(told.text))
                found.append(News(process.session, process.agent, event))
    return found
