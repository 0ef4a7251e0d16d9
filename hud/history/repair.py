"""Finds the sessions whose rows must be made again, and has that done."""

import time

from hud.history import journal, schema
from hud.history.database import Database
from hud.state import reducer

# Not those of a newer reducer: two open HUDs would undo each other's work for ever.
_OUTDATED = "SELECT key FROM sessions WHERE projection < ?"
_NOT_JSON = "CASE typeof({0}) WHEN 'text' THEN NOT json_valid({0}) ELSE 1 END"


def rebuild(database: Database, key: int) -> None:
    with database.transaction():
        journal.rebuild(database, key)


def has_outdated(database: Database) -> bool:
    return database.value(f"{_OUTDATED} LIMIT 1", [reducer.VERSION]) is not None


def rebuild_outdated(database: Database, seconds: float) -> bool:
    """The latest first, until that time is used up. Returns whether there were any."""
    deadline = time.monotonic() + seconds
    outdated = database.rows(f"{_OUTDATED} ORDER BY +active_at DESC", [reducer.VERSION])
    for (key,) in outdated:
        rebuild(database, key)
        if time.monotonic() > deadline:
            break
    return bool(outdated)


def rebuild_damaged(database: Database) -> None:
    """After a query over all sessions has met a row that it could not read."""
    damaged = set(database.rows(f"SELECT key FROM sessions WHERE {_NOT_JSON.format('glance')}"))
    for table in schema.PROJECTION_TABLES:
        damaged.update(database.rows(f"SELECT session FROM {table} WHERE {_NOT_JSON.format('data')}"))
    for (key,) in damaged:
        rebuild(database, key)
