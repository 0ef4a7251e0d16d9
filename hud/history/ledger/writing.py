"""Writing the ledger. Whatever is told twice, or in another order, leaves the same rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple

from hud.agents.past import Found
from hud.base.text import storable
from hud.costs.model import Request
from hud.history.database import Database
from hud.history.ledger.schema import AS_A_COPY, AS_RECORDED, REQUEST

_INPUT = "({0}fresh + {0}cache_write_5m + {0}cache_write_1h + {0}cache_read)"
_HAS_MORE_INPUT = f"{_INPUT.format('excluded.')} > {_INPUT.format('')}"
_INPUTS = ("fresh", "cache_write_5m", "cache_write_1h", "cache_read", "context")
_PUT_REQUEST = f"""
    INSERT INTO requests (agent, session, claim, {REQUEST})
    VALUES (?, ?, ?, {", ".join("?" for _ in Request.__struct_fields__)})
    ON CONFLICT (key, agent) DO UPDATE SET
        session = iif(excluded.claim < claim, excluded.session, session),
        subagent = CASE
            WHEN excluded.session = session AND excluded.subagent = '' THEN ''
            WHEN excluded.claim < claim THEN excluded.subagent
            ELSE subagent END,
        claim = min(claim, excluded.claim),
        at = min(at, excluded.at),
        model = iif(model = '', excluded.model, model),
        {" ".join(f"{name} = iif({_HAS_MORE_INPUT}, excluded.{name}, {name})," for name in _INPUTS)}
        output = max(output, excluded.output),
        partial = partial AND excluded.partial,
        tools = iif(length(excluded.tools) > length(tools), excluded.tools, tools),
        after_compaction = after_compaction OR excluded.after_compaction,
        miss_reason = max(miss_reason, excluded.miss_reason),
        fast = fast OR excluded.fast,
        region = max(region, excluded.region),
        searches = max(searches, excluded.searches)
"""
# The main transcript's word on the project outranks a subagent's, which may work elsewhere.
_PUT_SESSION = """
    INSERT INTO sessions (id, agent, project, transcript, started_at, active_at, is_fork)
    VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET
        project = iif(project = '' OR (excluded.project != '' AND excluded.transcript != ''),
            excluded.project, project),
        transcript = iif(excluded.transcript != '' AND excluded.active_at >= logged_until,
            excluded.transcript, transcript),
        started_at = min(started_at, excluded.started_at),
        active_at = max(active_at, excluded.active_at),
        is_fork = is_fork OR excluded.is_fork
    RETURNING key
"""


class Progress(NamedTuple):
    """How far a file has been read."""

    size: int = 0
    written_ns: int = 0
    offset: int = 0
    checksum: int = 0  # of the bytes just before the offset
    unreadable: int = 0  # lines
    memory: bytes = b""


class Stamp(NamedTuple):
    size: int
    written_ns: int


class Place(NamedTuple):
    agent: str
    project: str
    path: str


def stamps(database: Database) -> dict[bytes, Stamp]:
    """Of the files as they were last read. They go by a digest, so that no name outlasts a purge."""
    rows = database.rows("SELECT digest, size, written_ns FROM files")
    return {digest: Stamp(size, written_ns) for digest, size, written_ns in rows}


def progress(database: Database, digest: bytes) -> Progress:
    query = f"SELECT {', '.join(Progress._fields)} FROM files WHERE digest = ?"
    return Progress(*next(iter(database.rows(query, [digest])), ()))


def save_progress(database: Database, digest: bytes, session: int | None, reached: Progress) -> None:
    database.rows("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [digest, session, *reached])


def add_logged(database: Database, place: Place, found: Found) -> int:
    """What a client's file has told. Returns the session's key."""
    transcript = storable(place.path) if found.is_main else ""
    times = [request.at for request in found.requests.values()]
    span = [min([found.started_at, *times]), max([found.active_at, *times])]
    session = [found.session, place.agent, storable(place.project), transcript, *span, bool(found.copies)]
    key: int = database.value(_PUT_SESSION, session)
    if found.is_main:
        _supersede_recorded(database, key, found.active_at)
    own = [each for each in found.requests.values() if each.key not in found.copies]
    _put_requests(database, place.agent, key, found.started_at, own)
    if found.copies:
        copied = [each for each in found.requests.values() if each.key in found.copies]
        _put_requests(database, place.agent, key, found.started_at + AS_A_COPY, copied)
    for report in found.reports:
        data = msgspec.json.encode(report).decode()
        database.rows("INSERT OR IGNORE INTO reports VALUES (?, ?, ?)", [key, report.usd, data])
    return key


def add_recorded(database: Database, place: Place, session: str, requests: Sequence[Request]) -> None:
    """Requests from the history, oldest first."""
    first = requests[0].at
    key = database.value(
        _PUT_SESSION, [session, place.agent, place.project, "", first, requests[-1].at, False]
    )
    _put_requests(database, place.agent, key, first + AS_RECORDED, requests)


def logged_until(database: Database, session: str) -> float:
    """The latest time that its main transcript has told of."""
    return float(database.value("SELECT logged_until FROM sessions WHERE id = ?", [session]) or 0)


def set_revision(database: Database, session: str, revision: int) -> None:
    database.rows("UPDATE sessions SET revision = ? WHERE id = ?", [revision, session])


def revisions(database: Database) -> dict[str, int | None]:
    """Of each session in the history, when it was last copied from there."""
    return dict(database.rows("SELECT id, revision FROM sessions"))


def remove(database: Database, sessions: Sequence[str] | None) -> None:
    with database.transaction():
        if sessions is None:
            database.rows("DELETE FROM files")
            sessions = list(revisions(database))
        for id in sessions:
            key = database.value("DELETE FROM sessions WHERE id = ? RETURNING key", [id])
            for table in ("requests", "reports", "files"):
                database.rows(f"DELETE FROM {table} WHERE session = ?", [key])


def _supersede_recorded(database: Database, key: int, until: float) -> None:
    """Earlier releases gave some requests other keys, so the two can't be merged."""
    database.rows("UPDATE sessions SET logged_until = max(logged_until, ?) WHERE key = ?", [until, key])
    delete = "DELETE FROM requests WHERE session = ? AND at <= ? AND claim >= ?"
    database.rows(delete, [key, until, AS_RECORDED])


def _put_requests(
    database: Database, agent: str, session: int, claim: float, requests: Iterable[Request]
) -> None:
    owner = (agent, session, claim)
    database.connection.executemany(_PUT_REQUEST, (owner + astuple(each) for each in requests))
