"""One session at a glance, for a status line. It runs every few seconds, so it loads next to nothing."""

import json
import os
import sqlite3

from hud.base import paths
from hud.base.liveness import is_alive
from hud.history import schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def glance(session: str, project: str) -> "dict[str, Any] | None":
    """That session, or else the project's latest, or else the latest that is live anywhere.

    "behind" says that history lacks news which only an ingest would bring.
    """
    if not os.path.exists(path := paths.state("history.db")):
        return None
    connection = sqlite3.connect(path, timeout=0.5)
    try:
        if connection.execute("PRAGMA user_version").fetchone()[0] != len(schema.STEPS):
            return {"behind": True}
        query = "SELECT key, status, pid, pid_seen_alive, glance FROM sessions WHERE "
        if session:
            row = connection.execute(query + "id = ?", [session]).fetchone()
        else:
            query += "project = ?1 OR status != 'ended' ORDER BY project = ?1 DESC, active_at DESC LIMIT 1"
            row = connection.execute(query, [project.encode(errors="replace").decode()]).fetchone()
        if row is None:
            return None
        key, status, pid, seen_alive, summary = row
        tails = connection.execute("SELECT path, offset FROM tails WHERE session = ?", [key]).fetchall()
    except sqlite3.Error:
        return {"behind": True}
    finally:
        connection.close()
    behind = status != "ended" and (
        (pid == seen_alive and not is_alive(pid))
        or any(os.path.isfile(tail) and os.path.getsize(tail) > offset for tail, offset in tails)
    )
    return {**json.loads(summary), "status": status, "behind": behind}
