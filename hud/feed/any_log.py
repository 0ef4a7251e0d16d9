"""Asks after a client's log, whether it is a file or rows in a database."""

import os
import stat

from hud import agents
from hud.agents.log_database import LogDatabase
from hud.history.ledger.writing import Stamp


def database_of(agent: str) -> LogDatabase | None:
    return agents.client(agent).log_database if agent in agents.NAMES else None


def exists(agent: str, path: str) -> bool:
    return stamp(agent, path) is not None


def stamp(agent: str, path: str) -> Stamp | None:
    """It changes when the log does. None if there is none."""
    if database := database_of(agent):
        return _stamp_of_rows(database, path)
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return Stamp(status.st_size, status.st_mtime_ns)


def _stamp_of_rows(database: LogDatabase, path: str) -> Stamp | None:
    try:
        end = database.end(path)
    except FileNotFoundError:
        return None
    except OSError:
        return Stamp(0, -1)  # whoever reads it says why that fails
    return None if end is None else Stamp(0, end)
