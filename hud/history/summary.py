"""One session in brief, for a status line. That runs every few seconds, so this loads next to nothing."""

import json
import os
import sqlite3

from hud.base import paths
from hud.history import schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BUSY_SECONDS = 0.5
_SESSIONS = "SELECT key, id, agent, status, pid, pid_seen_alive, active_at, glance FROM sessions"
_NAMED = f"{_SESSIONS} WHERE id = ?"
_LATEST = (
    f"{_SESSIONS} WHERE project = ?1 OR status != 'ended' ORDER BY project = ?1 DESC, active_at DESC LIMIT 1"
)
_FILES = (
    "SELECT path, offset, kind = 'transcript' AND subagent = '' FROM tails WHERE session = ? AND resting = 0"
)


class Unreadable(Exception):
    """History is of another format, busy or damaged. Opening it in full mends it, or says why not."""


class FollowedFile:
    def __init__(self, path: str, offset: int, is_main_transcript: bool) -> None:
        self.path = path
        self.offset = offset
        self.is_main_transcript = is_main_transcript

    def unread_bytes(self) -> int:
        if not os.path.isfile(self.path):
            return 0
        return max(os.path.getsize(self.path) - self.offset, 0)


class Summary:
    """`stored` is what projection.py wrote. With none, it stands for "no session"."""

    def __init__(self, stored: "dict[str, Any]") -> None:
        self.id = ""
        self.agent = ""
        self.status: str | None = None
        self.pid: int | None = None  # only one that was seen alive
        self.active_at = 0.0
        self.files: list[FollowedFile] = []
        self.since: float | None = stored.get("since")
        self.context: int | None = stored.get("context")
        self.window: int | None = stored.get("window")
        self.cost_usd: float | None = stored.get("cost_usd")
        self.limits: dict[str, float] = stored.get("limits", {})
        self.alert: str | None = stored.get("alert")
        self.checkpoint: int | None = stored.get("checkpoint")
        self.follows_hooks: bool = stored.get("follows_hooks", False)


def read(session: str, project: str) -> Summary:
    """That session, or else the project's latest, or else the latest that is live anywhere."""
    path = paths.state("history.db")
    if not os.path.exists(path):
        return Summary({})
    try:
        connection = sqlite3.connect(path, timeout=_BUSY_SECONDS)
        try:
            return _read(connection, session, project)
        finally:
            connection.close()
    except (sqlite3.Error, ValueError) as error:
        raise Unreadable(f"{path}: {error}") from None


def _read(connection: sqlite3.Connection, session: str, project: str) -> Summary:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version != len(schema.STEPS):
        raise ValueError(f"it is of format {version}")
    if session:
        row = connection.execute(_NAMED, [session]).fetchone()
    else:
        row = connection.execute(_LATEST, [project.encode(errors="replace").decode()]).fetchone()
    if row is None:
        return Summary({})
    key, id, agent, status, pid, pid_seen_alive, active_at, text = row
    stored = json.loads(text)
    if not isinstance(stored, dict):
        raise ValueError("a session's summary is damaged")
    summary = Summary(stored)
    summary.id = id
    summary.agent = agent
    summary.status = status
    summary.active_at = active_at
    if pid == pid_seen_alive:
        summary.pid = pid
    summary.files = [FollowedFile(*file) for file in connection.execute(_FILES, [key])]
    return summary
