"""Where removed sessions ended, so that their transcripts aren't read in again. A row holds no text."""

from typing import NamedTuple

from hud.history.database import Database

EVERYTHING = "everything"


class Tombstone(NamedTuple):
    at: float = 0  # when it was removed
    until: float = 0  # what is dated no later than this is gone
    offset: int = 0  # for a file: so is all that comes before this place


def of_session(id: str) -> str:
    return f"session {id}"


def of_expiry(id: str) -> str:
    """It equals the session's own for as long as retention was the last to remove that."""
    return f"expiry {id}"


def of_purge(id: str) -> str:
    """For a session that went on after a purge and then expired, which hides the purge in its own."""
    return f"purge {id}"


def of_project(project: str) -> str:
    return f"project {project}"


def of_file(path: str) -> str:
    return f"file {path}"


def put(database: Database, subject: str, tombstone: Tombstone) -> None:
    database.rows(
        "INSERT INTO tombstones VALUES (?1, ?2, ?3, ?4) ON CONFLICT (digest) DO UPDATE"
        " SET at = max(at, ?2), until = max(until, ?3), offset = ?4",
        [_digest(subject), *tombstone],
    )


def for_file(database: Database, path: str, session: str, project: str) -> Tombstone:
    """What to skip in a session's transcript or log. One that was not known then goes by its dates alone."""
    if not database.value("SELECT 1 FROM tombstones LIMIT 1"):
        return Tombstone()
    own = _get(database, of_file(path))
    wider = max(_get(database, subject) for subject in (EVERYTHING, of_project(project), of_session(session)))
    if own.at >= wider.at:
        return own
    return own._replace(until=max(own.until, wider.until))


def purged_until(database: Database, path: str, session: str, project: str) -> float:
    """What a file tells of up to then was purged by the user. A session that has only expired was not."""
    if not database.value("SELECT 1 FROM tombstones LIMIT 1"):
        return 0
    wider = max(
        _get(database, subject).until for subject in (EVERYTHING, of_project(project), of_purge(session))
    )
    if _get(database, of_expiry(session)) == (removed := _get(database, of_session(session))):
        return wider
    own = _get(database, of_file(path))
    has_expired = own.at == own.until == removed.at  # a purge is later than the last that was heard
    return wider if has_expired else max(wider, removed.until)


def _get(database: Database, subject: str) -> Tombstone:
    found = database.rows("SELECT at, until, offset FROM tombstones WHERE digest = ?", [_digest(subject)])
    return Tombstone(*found[0]) if found else Tombstone()


def _digest(subject: str) -> bytes:
    import hashlib  # slow to load, and most histories have no tombstone

    return hashlib.sha256(subject.encode(errors="replace")).digest()[:16]
