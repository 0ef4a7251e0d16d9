"""One session in brief, for a status line. That runs every few seconds, so this loads next to nothing."""

import json
import os
import sqlite3

from hud.base import paths
from hud.base.liveness import is_alive
from hud.history import schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hud.state.model import Phase, Status

_BUSY_SECONDS = 0.5
_SESSIONS = "SELECT key, id, agent, status, pid, pid_seen_alive, active_at, glance FROM sessions"
_NAMED = f"{_SESSIONS} WHERE id = ?"
_LATEST = (
    f"{_SESSIONS} WHERE (project = ?1 OR status != 'ended') AND NOT {schema.IS_IMPORTED}"
    f" ORDER BY project = ?1 DESC, {schema.IS_NESTED}, active_at DESC LIMIT 1"
)
# The first test lets it use the index.
_WAITING = "SELECT key, id, pid FROM sessions WHERE status != 'ended' AND status = 'waiting' AND id != ?"
_FILES = "SELECT path, offset, kind = 'transcript', subagent FROM tails WHERE session = ? AND resting = 0"


class Unreadable(Exception):
    """History is of another format, busy or damaged. Opening it in full mends it, or says why not."""


class FollowedFile:
    def __init__(self, path: str, offset: int, is_transcript: bool, subagent: str) -> None:
        self.path = path
        self.offset = offset
        self.is_transcript = is_transcript  # or else the client's log
        self.subagent = subagent

    def unread_bytes(self) -> int:
        if not os.path.isfile(self.path):
            return 0
        return max(os.path.getsize(self.path) - self.offset, 0)


class Summary:
    """`stored` is what projection.py wrote. With none, it stands for "no session"."""

    def __init__(self, stored: "dict[str, Any]") -> None:
        self.id = ""
        self.agent = ""
        self.status: Status | None = None
        self.pid: int | None = None  # only one that was seen alive
        self.active_at = 0.0
        self.files: list[FollowedFile] = []
        self.others_waiting: dict[str, list[FollowedFile]] = {}  # by session
        self.since: float | None = stored.get("since")
        self.phase: Phase = stored.get("phase", "")
        self.wants: dict[str, Any] | None = stored.get("wants")
        self.mode: str | None = stored.get("mode")
        self.subagents: int = stored.get("subagents", 0)
        self.background: int = stored.get("background", 0)
        self.status_told_at: float = stored.get("status_told_at", 0)
        self.heard_at: float = stored.get("heard_at", 0)
        self.context: int | None = stored.get("context")
        self.window: int | None = stored.get("window")
        self.limit: int | None = stored.get("limit")
        self.warns_at: float | None = stored.get("warns_at")
        self.cost_usd: float | None = stored.get("cost_usd")
        self.cost_old: bool = stored.get("cost_old", False)
        self.limits: dict[str, float] = stored.get("limits", {})
        self.resets_at: dict[str, float] = stored.get("resets_at", {})
        self.alert: str | None = stored.get("alert")
        self.checkpoint: int | None = stored.get("checkpoint")
        self.follows_hooks: bool = stored.get("follows_hooks", False)
        self.has_stop_hooks: bool = stored.get("has_stop_hooks", False)  # other people's

    def others_may_have_answer(self) -> bool:
        """A transcript may be all that tells of one."""
        return any(file.unread_bytes() for files in self.others_waiting.values() for file in files)


def read(session: str, project: str) -> Summary:
    """That session, or else the project's latest, or else the latest that is live anywhere."""
    path = paths.state("history.db")
    if not os.path.exists(path):
        return Summary({})
    try:
        connection = sqlite3.connect(path, timeout=_BUSY_SECONDS)
        connection.row_factory = sqlite3.Row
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
    summary = _summary(connection, row) if row else Summary({})
    for key, id, pid in connection.execute(_WAITING, [summary.id]).fetchall():
        if pid and is_alive(pid):
            summary.others_waiting[id] = _files(connection, key)
    return summary


def _summary(connection: sqlite3.Connection, row: sqlite3.Row) -> Summary:
    summary = Summary(_stored(row))
    summary.id = row["id"]
    summary.agent = row["agent"]
    summary.status = row["status"]
    summary.active_at = row["active_at"]
    if row["pid"] == row["pid_seen_alive"]:
        summary.pid = row["pid"]
    summary.files = _files(connection, row["key"])
    return summary


def _stored(row: sqlite3.Row) -> "dict[str, Any]":
    stored = json.loads(row["glance"])
    if not isinstance(stored, dict):
        raise ValueError("a session's summary is damaged")
    return stored


def _files(connection: sqlite3.Connection, key: int) -> list[FollowedFile]:
    return [FollowedFile(*file) for file in connection.execute(_FILES, [key])]
