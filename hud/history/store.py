"""Reading: sessions, and pages of what grows with them. No query loads a whole session."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import msgspec

from hud.base import paths
from hud.base.errors import HudError
from hud.base.text import storable
from hud.events import AnyEvent, CallStatus
from hud.history.database import Database
from hud.history.journal import CALLS, RESPONSES, SESSIONS
from hud.state.model import Call, HookRun, Response, Session, Status, Turn

PAGE = 500

_TURNS = msgspec.json.Decoder(Turn)
RUNS = msgspec.json.Decoder(HookRun)
_EVENTS = msgspec.json.Decoder(list[AnyEvent])
OF_SESSION = "session = (SELECT key FROM sessions WHERE id = ?)"
_SEARCHED = ("name", "label", "summary", "detail", "preview", "diff")


class SessionRow(msgspec.Struct):
    id: str
    agent: str
    project: str
    pid: int | None
    status: Status
    active_at: float
    since: float = 0  # of the status
    started_at: float = 0
    branch: str | None = None
    title: str = ""
    turns: int = 0
    calls: int = 0
    context: int | None = None
    percent: int | None = None
    cost_usd: float | None = None
    alert: str | None = None  # the worst


class CallFilter(NamedTuple):
    text: str = ""  # anywhere in its name, summary, input, output preview or diff
    statuses: tuple[CallStatus, ...] = ()
    tool: str = ""  # its name or label
    file: str = ""  # a part of a path that it names
    turn: int | None = None


class HookCost(NamedTuple):
    agent: str
    command: str  # one of ours goes by its name
    event: str
    runs: int
    failures: int
    total_ms: float
    estimated: bool


EVERY_CALL = CallFilter()


class History:
    def __init__(self, path: str | None = None) -> None:
        self.database = Database(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def session(self, id: str) -> Session | None:
        self.database.reopen_if_replaced()
        state = self.database.value("SELECT state FROM sessions WHERE id = ?", [id])
        return SESSIONS.decode(state) if state else None

    def latest(self, project: str | None = None, pid: int | None = None) -> str | None:
        """The id of the session that was last at work: anywhere, in a project, or in a process."""
        self.database.reopen_if_replaced()
        id: str | None = self.database.value(
            "SELECT id FROM sessions WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR pid = ?2)"
            " ORDER BY active_at DESC LIMIT 1",
            [project and storable(project), pid],
        )
        return id

    def find(self, id: str | None) -> Session:
        """The session whose id begins so; by default the latest here, or else anywhere."""
        if id is None:
            id = self.latest(paths.project_root(".")) or self.latest()
            if id is None:
                raise HudError("no session has been recorded yet; run `hud install`, then start your agent")
        if not id:
            raise HudError("the session id is empty; see `hud sessions`")
        if session := self.session(id := storable(id)):
            return session
        found = self.database.rows("SELECT id FROM sessions WHERE id LIKE ? ESCAPE '\\'", [like(id)[1:]])
        if len(found) == 1 and (session := self.session(found[0][0])):
            return session
        raise HudError(
            f"{'several sessions match' if found else 'no session matches'} {id!r}; see `hud sessions`"
        )

    def sessions(
        self, search: str = "", project: str | None = None, live: bool = False, limit: int = 1000
    ) -> list[SessionRow]:
        """Those that wait for the user first, then those at work, then the rest, latest first."""
        self.database.reopen_if_replaced()
        where, values = ["status != 'ended'" if live else "1"], list[object]()
        if project is not None:
            where.append("project = ?")
            values.append(storable(project))
        if search:
            in_calls, call_values = conditions(CallFilter(search))
            where.append(
                "(id || ' ' || agent || ' ' || project || ' ' || ifnull(json_extract(glance, '$.branch'), '')"
                " LIKE ? ESCAPE '\\' OR EXISTS (SELECT 1 FROM turns WHERE session = key"
                " AND json_extract(data, '$.prompt') LIKE ? ESCAPE '\\')"
                f" OR EXISTS (SELECT 1 FROM calls WHERE session = key AND {in_calls}))"
            )
            values += [like(search), like(search), *call_values]
        found = self.database.rows(
            f"SELECT id, agent, project, pid, status, active_at, glance FROM sessions"
            f" WHERE {' AND '.join(where)}"
            " ORDER BY status != 'waiting', status != 'working', status = 'ended', active_at DESC LIMIT ?",
            [*values, limit],
        )
        columns = SessionRow.__struct_fields__[:6]
        return [
            msgspec.convert(json.loads(row[6]) | dict(zip(columns, row, strict=False)), SessionRow)
            for row in found
        ]

    def calls(
        self,
        session: str,
        only: CallFilter = EVERY_CALL,
        offset: int = 0,
        limit: int = PAGE,
        newest: bool = False,
    ) -> list[Call]:
        """One page, oldest first. With `newest`, the page is counted from the end."""
        where, values = conditions(only)
        order = "turn DESC, number DESC" if newest else "turn, number"
        query = f"SELECT data FROM calls WHERE {OF_SESSION} AND {where} ORDER BY {order} LIMIT ? OFFSET ?"
        page = self._decoded(CALLS, query, session, *values, limit, offset)
        return page[::-1] if newest else page

    def every_call(self, session: str, after: tuple[int, int] = (0, 0)) -> Iterator[Call]:
        """All of them that follow a turn and call number, read a page at a time."""
        query = (
            f"SELECT data FROM calls WHERE {OF_SESSION} AND number > 0 AND (turn, number) > (?, ?)"
            f" ORDER BY turn, number LIMIT {PAGE}"
        )
        while page := self._decoded(CALLS, query, session, *after):
            yield from page
            after = page[-1].turn, page[-1].number

    def call(self, session: str, id: str) -> Call | None:
        query = f"SELECT data FROM calls WHERE {OF_SESSION} AND id = ?"
        return next(iter(self._decoded(CALLS, query, session, id)), None)

    def largest_outputs(self, session: str, limit: int = 20) -> list[Call]:
        query = (
            f"SELECT data FROM calls WHERE {OF_SESSION} AND number > 0 AND output_chars > 0"
            " ORDER BY output_chars DESC LIMIT ?"
        )
        return self._decoded(CALLS, query, session, limit)

    def turns(self, session: str, first: int = 1, limit: int = -1) -> list[Turn]:
        query = f"SELECT data FROM turns WHERE {OF_SESSION} AND number >= ? ORDER BY number LIMIT ?"
        return self._decoded(_TURNS, query, session, first, limit)

    def runs_around(self, session: str, call: str) -> list[HookRun]:
        query = f"SELECT data FROM runs WHERE {OF_SESSION} AND call = ?"
        return sorted(self._decoded(RUNS, query, session, call), key=lambda run: run.at)

    def runs(self, session: str, since: float = 0, until: float = 1e18) -> Iterator[HookRun]:
        """The hook runs that ended in that time, in order, read a page at a time."""
        query = (
            f"SELECT data FROM runs WHERE {OF_SESSION} AND at >= ?2 AND (at > ?2 OR number > ?3) AND at < ?4"
            f" ORDER BY at, number LIMIT {PAGE}"
        )
        after = since, 0
        while page := self._decoded(RUNS, query, session, *after, until):
            yield from page
            after = page[-1].at, page[-1].number

    def context_curve(self, session: str, points: int = 400) -> list[Response]:
        """Context use over time, thinned to about that many points. Every compaction is among them."""
        query = (
            "SELECT data FROM (SELECT data, at, key LIKE 'compaction %' AS compaction,"
            " row_number() OVER (ORDER BY at DESC) - 1 AS place, count(*) OVER () AS total"
            f" FROM responses WHERE {OF_SESSION} AND (data LIKE '%\"context\":%' OR compaction))"
            " WHERE place % (total / ? + 1) = 0 OR compaction ORDER BY at"
        )
        return self._decoded(RESPONSES, query, session, points)

    def events(self, session: str) -> Iterator[AnyEvent]:
        """The record itself, in the order in which the reducer got it."""
        query = f"SELECT number, batch FROM events WHERE {OF_SESSION} AND number > ? ORDER BY number LIMIT 5"
        after = 0
        while page := self.database.rows(query, [session, after]):
            for _, batch in page:
                yield from _EVENTS.decode(batch)
            after = page[-1][0]

    def hook_costs(self, since: float, project: str | None = None) -> list[HookCost]:
        """Each hook's runs since that time, over all sessions or one project's, dearest first."""
        found = self.database.rows(
            "SELECT agent, json_extract(data, '$.command') AS command,"
            " json_extract(data, '$.event') AS event, count(*),"
            " total(json_extract(data, '$.outcome') IN ('failed', 'cannot_start', 'timed_out')),"
            " total(json_extract(data, '$.duration_ms')) AS ms,"
            " max(json_extract(data, '$.sources[0]') = 'gap')"
            " FROM sessions JOIN runs ON session = key WHERE at >= ?1 AND (?2 IS NULL OR project = ?2)"
            " GROUP BY agent, command, event ORDER BY ms DESC",
            [since, project and storable(project)],
        )
        return [
            HookCost(agent, command, event, runs, int(failures), ms, bool(estimated))
            for agent, command, event, runs, failures, ms, estimated in found
        ]

    def _decoded(self, decoder: msgspec.json.Decoder[Any], query: str, *values: object) -> list[Any]:
        return [decoder.decode(data) for (data,) in self.database.rows(query, values)]


def like(text: str) -> str:
    return "%" + storable(text).replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_") + "%"


def conditions(only: CallFilter) -> tuple[str, list[object]]:
    where, values = ["number > 0"], list[object]()

    def containing(text: str, *fields: str) -> None:
        # A look at the JSON as it stands rules out most rows without parsing them.
        inside = " OR ".join(f"json_extract(data, '$.{field}') LIKE ? ESCAPE '\\'" for field in fields)
        where.append(f"data LIKE ? ESCAPE '\\' AND ({inside})")
        values.extend([like(json.dumps(text, ensure_ascii=False)[1:-1]), *[like(text)] * len(fields)])

    if only.turn is not None:
        where.append("turn = ?")
        values.append(only.turn)
    if only.statuses:
        where.append(f"calls.status IN ({', '.join('?' * len(only.statuses))})")
        values += only.statuses
    if only.tool:
        containing(only.tool, "name", "label")
    if only.file:
        containing(only.file, "files", "summary")
    if only.text:
        containing(only.text, *_SEARCHED)
    return " AND ".join(where), values
