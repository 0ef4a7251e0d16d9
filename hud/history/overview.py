"""Queries over all sessions."""

from typing import NamedTuple

import msgspec

from hud.base.text import storable
from hud.history import call_filter, projection, repair
from hud.history.call_filter import TURN_TEXT, CallFilter, Where, like
from hud.history.database import Database
from hud.history.schema import IS_IMPORTED, PARTLY_READ
from hud.state.changes import DamagedRow
from hud.state.model import Phase, Status, Want

_HOOK_COSTS = """
    SELECT agent, json_extract(data, '$.command') AS command, json_extract(data, '$.event') AS event,
        count(*),
        total(json_extract(data, '$.outcome') IN ('failed', 'cannot_start', 'timed_out')),
        total(json_extract(data, '$.duration_ms')) AS ms,
        max(json_extract(data, '$.sources[0]') = 'gap')
    FROM sessions JOIN runs ON session = key
    WHERE at >= ?1 AND (?2 IS NULL OR project = ?2) AND typeof(command) = 'text' AND typeof(event) = 'text'
    GROUP BY agent, command, event ORDER BY ms DESC
"""
_READABLE = "typeof(state) = 'text' AND json_valid(state)"
_ERROR = f"""
    SELECT json_extract(state, '$.notices.api_error'),
        json_extract(state, '$.seen_at') >= json_extract(state, '$.stopped_at')
    FROM sessions WHERE key = ? AND {_READABLE}
"""
_START_FOLDER = (
    f"SELECT json_extract(state, '$.attribution.folder') FROM sessions WHERE id = ? AND {_READABLE}"
)


class SessionRow(msgspec.Struct, kw_only=True):
    id: str = ""
    agent: str = ""
    project: str = ""
    pid: int | None = None
    status: Status = "idle"
    active_at: float = 0
    is_imported: bool = False  # it is from its client's log, and no hook has told of it
    is_unread: bool = False  # so its turns, calls and the like are unknown
    folder: str = ""  # where its client was started; only of one that is unread
    # The rest is from the session's summary.
    since: float = 0  # of the status
    started_at: float = 0
    branch: str | None = None
    title: str = ""  # the first prompt
    name: str | None = None
    parent: str | None = None
    phase: Phase = ""
    wants: Want | None = None
    reply: str = ""
    mode: str | None = None
    subagents: int = 0  # that are running
    background: int = 0  # commands that are
    heard_at: float = 0  # the latest sign of work
    turns: int = 0
    calls: int = 0
    context: int | None = None
    percent: int | None = None
    cost_usd: float | None = None
    cost_old: bool = False
    alert: str | None = None  # the worst
    # These are from its state, and only where the phase is "api_error".
    error: str = ""
    error_seen: bool = False


class HookCost(NamedTuple):
    agent: str
    command: str  # one of ours goes by its name
    event: str
    runs: int
    failures: int
    total_ms: float
    estimated: bool


_SUMMARIES = msgspec.json.Decoder(SessionRow)


def sessions(
    database: Database, search: str, project: str | None, live: bool, limit: int
) -> list[SessionRow]:
    where = Where("status != 'ended'" if live else "1")
    if project is not None:
        where.add("project = ?", storable(project))
    if search:
        _add_search(where, search)
    query = (
        "SELECT key, id, agent, project, pid, status, active_at, CAST(glance AS BLOB),"
        f" {IS_IMPORTED}, origin LIKE '{PARTLY_READ}%' FROM sessions WHERE {where.sql}"
        " ORDER BY status != 'waiting', status != 'working', status = 'ended', active_at DESC LIMIT ?"
    )
    found = database.rows(query, [*where.values, limit])
    rows = []
    for key, id, agent, folder, pid, status, active_at, summary, is_imported, is_partly_read in found:
        row = _summary(database, key, summary)
        if is_partly_read:
            row = _without_present(row, is_unread=bool(is_imported))
        row.is_imported = bool(is_imported)
        row.id = id
        row.agent = agent
        row.project = folder
        row.pid = pid
        row.status = status
        row.active_at = active_at
        if row.phase == "api_error":
            _add_error(database, key, row)
        rows.append(row)
    return rows


def start_folder(database: Database, id: str) -> str:
    return str(database.value(_START_FOLDER, [id]) or "")


def hook_costs(database: Database, since: float, project: str | None) -> list[HookCost]:
    found = database.rows(_HOOK_COSTS, [since, project and storable(project)])
    return [
        HookCost(agent, command, event, runs, int(failures), ms, bool(estimated))
        for agent, command, event, runs, failures, ms, estimated in found
    ]


def _summary(database: Database, key: int, data: bytes) -> SessionRow:
    try:
        return projection.decode(_SUMMARIES, data)
    except DamagedRow:
        repair.rebuild(database, key)
        return projection.decode(
            _SUMMARIES, database.value("SELECT glance FROM sessions WHERE key = ?", [key])
        )


def _without_present(row: SessionRow, is_unread: bool) -> SessionRow:
    """Of a log that is partly read, the summary tells of some moment in the past."""
    if is_unread:
        return SessionRow(title=row.title, name=row.name, started_at=row.started_at, is_unread=True)
    return msgspec.structs.replace(row, phase="", wants=None, subagents=0, background=0)


def _add_error(database: Database, key: int, row: SessionRow) -> None:
    for error, is_seen in database.rows(_ERROR, [key]):
        row.error = str(error or "")
        row.error_seen = bool(is_seen)


def _add_search(where: Where, search: str) -> None:
    facts = (
        "id || ' ' || agent || ' ' || project || ' ' || ifnull(json_extract(glance, '$.branch'), '')"
        " || ' ' || ifnull(json_extract(glance, '$.name'), '')"
        " || ' ' || ifnull(json_extract(glance, '$.wants.text'), '')"
    )
    in_calls = call_filter.where(CallFilter(search))
    where.add(
        f"({facts} LIKE ? ESCAPE '\\'"
        f" OR EXISTS (SELECT 1 FROM turns WHERE session = key AND {TURN_TEXT} LIKE ? ESCAPE '\\')"
        f" OR EXISTS (SELECT 1 FROM calls WHERE session = key AND {in_calls.sql}))",
        like(search),
        like(search),
        *in_calls.values,
    )
