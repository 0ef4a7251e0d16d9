"""What an upgrade still has to do. Each chore is struck off only when done, so a kill costs just that one."""

import time

from hud.agents.withholding import Sites
from hud.base.errors import HudError
from hud.history import journal, retention
from hud.history.database import Damaged, Database

RETRY = 60  # seconds before a chore that met a full disk or a busy lock is tried again


def do_those_due(database: Database, sites: Sites) -> bool:
    """Call with the ingest lock held. Returns whether there were any."""
    # One that is far off was dated by a clock that has stepped back since.
    query = "SELECT number, kind, session FROM chores WHERE not_before NOT BETWEEN ? AND ? ORDER BY number"
    due = database.rows(query, [time.time(), time.time() + RETRY])
    for number, kind, session in due:
        if kind == "session":
            _redo_session(database, number, session, sites)
        else:
            _try(database, number, kind, sites)
    return bool(due)


def _redo_session(database: Database, number: int, key: int, sites: Sites) -> None:
    """An error stops the command, which would else show the old text."""
    from hud.history.redo_sessions import redact_session

    with database.transaction():
        redact_session(database, key, sites)
        journal.rebuild(database, key)
        _strike_off(database, number)


def _try(database: Database, number: int, kind: str, sites: Sites) -> None:
    try:
        _do(kind, database, sites)
    except Damaged:
        raise
    except (HudError, OSError):
        database.rows("UPDATE chores SET not_before = ? WHERE number = ?", [time.time() + RETRY, number])
    else:
        _strike_off(database, number)


def _do(kind: str, database: Database, sites: Sites) -> None:
    from hud.history import redo_files

    if kind == "audit":
        redo_files.redact_audit_log(sites)
    elif kind == "checkpoints":
        redo_files.redact_checkpoints()
    elif kind == "leftovers":
        redo_files.redact_leftovers()
    else:
        retention.scrub(database)


def _strike_off(database: Database, number: int) -> None:
    database.rows("DELETE FROM chores WHERE number = ?", [number])
