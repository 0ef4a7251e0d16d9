"""What the feed keeps of each session beside its events: when and by which hooks it was last heard of."""

from typing import NamedTuple

import msgspec

from hud.history.database import Database
from hud.history.schema import IS_IMPORTED, OF_SESSION


class Activity(msgspec.Struct):
    active_at: float
    origin: str  # which registration of the hooks is being listened to
    origin_at: float


class Identity(NamedTuple):
    id: str
    agent: str


class Unended(NamedTuple):
    id: str
    agent: str
    pid: int | None


class Interrupted(NamedTuple):
    id: str
    agent: str
    project: str
    at: float


def load(database: Database, key: int) -> Activity:
    return Activity(
        *database.rows("SELECT active_at, origin, origin_at FROM sessions WHERE key = ?", [key])[0]
    )


def save(database: Database, key: int, activity: Activity) -> None:
    values = [activity.active_at, activity.origin, activity.origin_at, key]
    database.rows("UPDATE sessions SET active_at = ?, origin = ?, origin_at = ? WHERE key = ?", values)


def note_alive(database: Database, key: int) -> None:
    """Its process was seen, so its death will mean that the session is over."""
    database.rows("UPDATE sessions SET pid_seen_alive = pid WHERE key = ? AND pid_seen_alive != pid", [key])


def set_project(database: Database, key: int, project: str) -> None:
    database.rows("UPDATE sessions SET project = ? WHERE key = ?", [project, key])


def project_of(database: Database, id: str) -> str:
    return database.value("SELECT project FROM sessions WHERE id = ?", [id]) or ""


def agent_of(database: Database, id: str) -> str:
    return database.value("SELECT agent FROM sessions WHERE id = ?", [id]) or ""


def latest(database: Database) -> Identity | None:
    query = f"SELECT id, agent FROM sessions WHERE NOT {IS_IMPORTED} ORDER BY active_at DESC LIMIT 1"
    found = database.rows(query)
    return Identity(*found[0]) if found else None


def live(database: Database) -> list[Identity]:
    return [Identity(*row) for row in database.rows("SELECT id, agent FROM sessions WHERE status != 'ended'")]


def ending_with_their_process(database: Database, quiet_since: float) -> list[Unended]:
    """Live sessions whose process was seen alive, or that have been quiet since that time."""
    query = (
        "SELECT id, agent, pid FROM sessions"
        " WHERE status != 'ended' AND (pid_seen_alive = pid OR active_at < ?)"
    )
    return [Unended(*row) for row in database.rows(query, [quiet_since])]


def is_still_unended(database: Database, session: Unended) -> bool:
    query = "SELECT 1 FROM sessions WHERE id = ? AND pid IS ? AND status != 'ended'"
    return bool(database.value(query, [session.id, session.pid]))


def interrupted_since(database: Database, since: float) -> list[Interrupted]:
    query = (
        "SELECT id, agent, project,"
        " CASE WHEN json_valid(glance) THEN json_extract(glance, '$.since') END AS at"
        " FROM sessions WHERE status = 'interrupted' AND at > ?"
    )
    return [Interrupted(*row) for row in database.rows(query, [since])]


def is_secret_call(database: Database, id: str, call: str) -> bool:
    query = (
        f"SELECT json_extract(data, '$.secret') FROM calls WHERE {OF_SESSION} AND id = ? AND json_valid(data)"
    )
    return bool(database.value(query, [id, call]))
