"""Reading: sessions, and pages of what grows with them. No query loads a whole session.

A read that meets a damaged or outdated row has its session rebuilt from the events, and is tried again.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
from msgspec.structs import replace

from hud.base import paths
from hud.base.errors import HudError
from hud.base.text import storable
from hud.events import ActorKind, Event
from hud.history import call_filter, event_log, overview, projection, repair
from hud.history.call_filter import ACTOR_TEXT, EVERY_CALL, TURN_TEXT, CallFilter, like
from hud.history.database import Database
from hud.history.overview import HookCost, SessionRow
from hud.history.projection import ACTORS, CALLS, RESPONSES, RUNS, TURNS
from hud.history.schema import IS_IMPORTED, IS_NESTED, OF_SESSION
from hud.state.attribution.model import HookRun
from hud.state.changes import DamagedRow
from hud.state.model import Actor, Call, Response, Session, Turn

__all__ = ["EVERY_CALL", "FOREVER", "PAGE", "CallFilter", "History", "HookCost", "SessionRow", "whole_id"]

PAGE = 500
FOREVER = 1e18
_OWN_CALLS = f"{OF_SESSION} AND number > 0 AND turn = ? AND subagent = ''"

Result = TypeVar("Result")


class CallNumbers(NamedTuple):
    turn: int
    subagent: str
    numbers: list[int]


class ActorPlace(NamedTuple):
    id: str
    turn: int
    kind: ActorKind
    parent: str
    says_it: bool


class EditedFiles(NamedTuple):
    paths: list[str]  # several where one call patched them all
    added: int | None
    removed: int | None


class NewResponses(NamedTuple):
    last_row: int
    responses: list[Response]


class History:
    def __init__(self, path: str | None = None) -> None:
        self.database = Database(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def session(self, id: str) -> Session | None:
        self.database.reopen_if_replaced()

        def load() -> Session | None:
            key = self._key(id)
            return None if key is None else projection.load(self.database, key)

        return self._repairing(id, load)

    def latest(self, project: str | None = None, pid: int | None = None) -> str | None:
        """The id of the recorded session that was last at work: anywhere, in a project, or in a process."""
        self.database.reopen_if_replaced()
        id: str | None = self.database.value(
            "SELECT id FROM sessions WHERE (?1 IS NULL OR project = ?1) AND (?2 IS NULL OR pid = ?2)"
            f" AND NOT {IS_IMPORTED} ORDER BY {IS_NESTED}, active_at DESC LIMIT 1",
            [project and storable(project), pid],
        )
        return id

    def find(self, id: str | None) -> Session:
        """The session whose id begins so; by default the latest here, or else anywhere."""
        if id is None:
            id = self.latest(paths.project_root(".")) or self.latest()
            if id is None:
                raise HudError("no session has been recorded yet; run `hud install`, then start your agent")
        known = [found for (found,) in self.database.rows("SELECT id FROM sessions")]
        if session := self.session(whole_id(id, known)):
            return session
        raise HudError(f"no session matches {id!r}; see `hud sessions`")

    def sessions(
        self, search: str = "", project: str | None = None, live: bool = False, limit: int = 1000
    ) -> list[SessionRow]:
        """Those that wait for the user first, then those at work, then the rest, latest first."""
        self.database.reopen_if_replaced()
        return self._repairing(None, lambda: overview.sessions(self.database, search, project, live, limit))

    def start_folder(self, session: str) -> str:
        """Where its client was started, which may be below the project. Empty if that is not known."""
        return self._repairing(session, lambda: overview.start_folder(self.database, session))

    def hook_costs(self, since: float, project: str | None = None) -> list[HookCost]:
        """Each hook's runs since that time, over all sessions or one project's, the most time first."""
        return self._repairing(None, lambda: overview.hook_costs(self.database, since, project))

    def calls(
        self,
        session: str,
        only: CallFilter = EVERY_CALL,
        offset: int = 0,
        limit: int = PAGE,
        newest: bool = False,
    ) -> list[Call]:
        """One page, oldest first. With `newest`, the page is counted from the end."""
        where = call_filter.where(only)
        order = "turn DESC, number DESC" if newest else "turn, number"
        query = f"SELECT data FROM calls WHERE {OF_SESSION} AND {where.sql} ORDER BY {order} LIMIT ? OFFSET ?"
        page = self._decoded(CALLS, query, session, *where.values, limit, offset)
        if newest:
            page.reverse()
        return page

    def every_call(self, session: str) -> Iterator[Call]:
        """Read a page at a time."""
        turn = after = 0
        query = (
            f"SELECT data FROM calls WHERE {OF_SESSION} AND number > 0 AND (turn, number) > (?, ?)"
            f" ORDER BY turn, number LIMIT {PAGE}"
        )
        while page := self._decoded(CALLS, query, session, turn, after):
            yield from page
            turn = page[-1].turn
            after = page[-1].number

    def call(self, session: str, id: str) -> Call | None:
        query = f"SELECT data FROM calls WHERE {OF_SESSION} AND id = ?"
        return next(iter(self._decoded(CALLS, query, session, id)), None)

    def calls_by_id(self, session: str, ids: list[str]) -> list[Call]:
        query = f"SELECT data FROM calls WHERE {OF_SESSION} AND id IN (SELECT value FROM json_each(?))"
        return self._decoded(CALLS, query, session, msgspec.json.encode(ids).decode())

    def call_numbers(self, session: str, only: CallFilter) -> list[CallNumbers]:
        """Of those that match, for each actor in each turn."""
        where = call_filter.where(only)
        query = (
            f"SELECT turn, subagent, json_group_array(number) FROM calls WHERE {OF_SESSION} AND {where.sql}"
            " GROUP BY turn, subagent"
        )
        rows = self._rows(query, session, *where.values)
        return [CallNumbers(turn, who, sorted(msgspec.json.decode(numbers))) for turn, who, numbers in rows]

    def numbered_calls(self, session: str, turn: int, numbers: list[int]) -> list[Call]:
        # With plainer bounds, SQLite takes `number > 0` for the start and scans the whole turn.
        query = (
            f"SELECT data FROM calls WHERE {OF_SESSION} AND number > 0"
            " AND (turn, number) >= (?2, ?3) AND (turn, number) <= (?2, ?4)"
            " AND +number IN (SELECT value FROM json_each(?5)) ORDER BY turn, number"
        )
        return self._decoded(CALLS, query, session, turn, min(numbers), max(numbers), str(numbers))

    def calls_of_turn(self, session: str, turn: int, after: int, limit: int) -> list[Call]:
        """Those that follow the call of that number."""
        query = (
            f"SELECT data FROM calls WHERE {OF_SESSION} AND number > 0 AND (turn, number) > (?2, ?3)"
            " AND turn <= ?2 ORDER BY turn, number LIMIT ?4"
        )
        return self._decoded(CALLS, query, session, turn, after, limit)

    def last_own_call(self, session: str, turn: int) -> Call | None:
        """The main agent's."""
        query = f"SELECT data FROM calls WHERE {_OWN_CALLS} ORDER BY number DESC LIMIT 1"
        return next(iter(self._decoded(CALLS, query, session, turn)), None)

    def own_call_times(self, session: str, turn: int) -> list[tuple[float, float]]:
        """When each call of the main agent began, and when it had the result."""
        query = (
            "SELECT ifnull(json_extract(data, '$.started_at'), received_at), received_at"
            f" FROM calls WHERE {_OWN_CALLS} AND received_at IS NOT NULL"
        )
        return self._rows(query, session, turn)

    def edits(self, session: str, turn: int, limit: int) -> list[EditedFiles]:
        """What the turn's successful edits did, summed for each file, in the order of its first edit."""
        query = (
            "SELECT json_extract(data, '$.files') AS files, count(*), count(json_extract(data, '$.added')),"
            " total(json_extract(data, '$.added')), total(json_extract(data, '$.removed'))"
            f" FROM calls WHERE {OF_SESSION} AND number > 0 AND turn = ? AND status = 'ok'"
            ' AND data LIKE \'%"kind":"write"%\' AND files IS NOT NULL'
            " GROUP BY files ORDER BY min(number) LIMIT ?"
        )
        found = []
        for files, calls, counted, added, removed in self._rows(query, session, turn, limit):
            edited = EditedFiles(msgspec.json.decode(files), None, None)
            if counted == calls:
                edited = edited._replace(added=int(added), removed=int(removed))
            found.append(edited)
        return found

    def actor_places(self, session: str, saying: str = "") -> list[ActorPlace]:
        """In the order in which they began. `saying` is looked for in the type, the title and the reply."""
        query = (
            "SELECT id, turn, kind, parent,"
            f" CASE ?2 WHEN '%%' THEN 1 ELSE {ACTOR_TEXT} LIKE ?2 ESCAPE '\\' END FROM actors"
            " WHERE session = (SELECT key FROM sessions WHERE id = ?1) AND number > 0 ORDER BY number"
        )
        return list(map(ActorPlace._make, self._rows(query, session, like(saying))))

    def nested_revisions(self, session: str) -> list[object]:
        """Differs once an agent that works for this session has news."""
        query = (
            "WITH RECURSIVE family(id) AS (VALUES (?1) UNION"
            " SELECT sessions.id FROM sessions JOIN family ON parent = family.id)"
            " SELECT revision FROM sessions WHERE id IN family AND id != ?1"
        )
        return self._rows(query, session)

    def largest_outputs(self, session: Session, limit: int = 20) -> list[Call]:
        """Of those that are in the main agent's context."""
        query = (
            f"SELECT data FROM calls WHERE {OF_SESSION} AND number > 0 AND received_at > ?"
            " AND output_chars > 0 ORDER BY output_chars DESC LIMIT ?"
        )
        return self._decoded(CALLS, query, session.id, session.compacted_at, limit)

    def actor(self, session: str, id: str) -> Actor | None:
        query = f"SELECT data FROM actors WHERE {OF_SESSION} AND id = ?"
        return next(map(self._with_own_figures, self._decoded(ACTORS, query, session, id)), None)

    def actors(self, session: str, turn: int | None = None) -> Iterator[Actor]:
        """In the order in which they began, read a page at a time."""
        query = (
            f"SELECT data FROM actors WHERE {OF_SESSION} AND number > 0 AND number > ?2"
            f" AND (?3 IS NULL OR turn = ?3) ORDER BY number LIMIT {PAGE}"
        )
        after = 0
        while page := self._decoded(ACTORS, query, session, after, turn):
            yield from map(self._with_own_figures, page)
            after = page[-1].number

    def actors_by_name(self, session: str) -> dict[str, Actor]:
        """Also by the name that only its transcript has for one."""
        query = f"SELECT data FROM actors WHERE {OF_SESSION}"
        actors = {actor.id: actor for actor in self._decoded(ACTORS, query, session)}
        return {name: actors.get(actor.same_as, actor) for name, actor in actors.items()}

    def turns(self, session: str, first: int = 1, limit: int = -1) -> list[Turn]:
        query = f"SELECT data FROM turns WHERE {OF_SESSION} AND number >= ? ORDER BY number LIMIT ?"
        return self._decoded(TURNS, query, session, first, limit)

    def turn_numbers(self, session: str, saying: str = "") -> list[int]:
        """`saying` is looked for in the prompt and the reply."""
        query = f"SELECT number FROM turns WHERE {OF_SESSION}"
        values = [session]
        if saying:
            query += f" AND {TURN_TEXT} LIKE ? ESCAPE '\\'"
            values.append(like(saying))
        return [number for (number,) in self._repairing(session, lambda: self.database.rows(query, values))]

    def runs_around(self, session: str, call: str) -> list[HookRun]:
        query = f"SELECT data FROM runs WHERE {OF_SESSION} AND call = ?"
        return sorted(self._decoded(RUNS, query, session, call), key=lambda run: run.at)

    def runs_of_no_call(self, session: str, since: float, until: float, limit: int) -> list[HookRun]:
        query = f"SELECT data FROM runs WHERE {OF_SESSION} AND call = '' AND at >= ? AND at < ? LIMIT ?"
        return self._decoded(RUNS, query, session, since, until, limit)

    def runs(self, session: str, since: float = 0, until: float = FOREVER) -> Iterator[HookRun]:
        """The hook runs that ended in that time, in order, read a page at a time."""
        query = (
            f"SELECT data FROM runs WHERE {OF_SESSION} AND at >= ?2 AND (at > ?2 OR number > ?3) AND at < ?4"
            f" ORDER BY at, number LIMIT {PAGE}"
        )
        after = 0
        while page := self._decoded(RUNS, query, session, since, after, until):
            yield from page
            since = page[-1].at
            after = page[-1].number

    def calls_as(
        self, shape: msgspec.json.Decoder[Result], session: str, ids: Collection[str]
    ) -> list[Result]:
        """Only the fields that `shape` has, which is quicker."""
        query = f"SELECT data FROM calls WHERE {OF_SESSION} AND id IN (SELECT value FROM json_each(?))"
        return self._decoded(shape, query, session, msgspec.json.encode(list(ids)).decode())

    def requests(self, session: str) -> Iterator[Response]:
        """Each request to a model, oldest first."""
        query = f"SELECT data FROM responses WHERE {OF_SESSION} ORDER BY at, key"
        return (each for each in self._decoded(RESPONSES, query, session) if not each.compaction)

    def responses_after(self, session: str, row: int) -> NewResponses:
        """Those that were added or changed since that row was the last. 0 gives all."""

        def read() -> NewResponses:
            last = self.database.value("SELECT max(rowid) FROM responses") or 0
            # The plus has SQLite go by the few new rows, and not by all of the session's.
            scope = f"+{OF_SESSION}" if row else OF_SESSION
            rows = self.database.rows(
                f"SELECT data FROM responses WHERE {scope} AND rowid > ?", [session, row]
            )
            return NewResponses(last, [projection.decode(RESPONSES, data) for (data,) in rows])

        return self._repairing(session, read)

    def context_curve(self, session: str, points: int = 400) -> list[Response]:
        """Context use over time, thinned to about that many points. Every compaction is among them."""
        query = (
            "SELECT data FROM (SELECT data, at, key LIKE 'compaction %' AS compaction,"
            " row_number() OVER (ORDER BY at DESC) - 1 AS place, count(*) OVER () AS total"
            f" FROM responses WHERE {OF_SESSION} AND (data LIKE '%\"context\":%' OR compaction))"
            " WHERE place % (total / ? + 1) = 0 OR compaction ORDER BY at"
        )
        return self._decoded(RESPONSES, query, session, points)

    def events(self, session: str) -> Iterator[Event]:
        """The record itself, in the order in which the reducer got it."""
        key = self._key(session)
        if key is not None:
            yield from event_log.read(self.database, key)

    def _with_own_figures(self, actor: Actor) -> Actor:
        """A nested agent's calls, context and reply are in a session of its own."""
        own = self.session(actor.id) if actor.kind == "agent" else None
        if own is None:
            return actor
        reply = own.turn.reply if own.turn else ""
        return replace(
            actor, title=own.title or actor.title, calls=own.calls, context=own.context, reply=reply
        )

    def _key(self, session: str) -> int | None:
        key: int | None = self.database.value("SELECT key FROM sessions WHERE id = ?", [session])
        return key

    def _rows(self, query: str, session: str, *values: object) -> list[Any]:
        return self._repairing(session, lambda: self.database.rows(query, [session, *values]))

    def _decoded(
        self, decoder: msgspec.json.Decoder[Result], query: str, session: str, *values: object
    ) -> list[Result]:
        def read() -> list[Result]:
            rows = self.database.rows(query, [session, *values])
            return [projection.decode(decoder, data) for (data,) in rows]

        return self._repairing(session, read)

    def _repairing(self, session: str | None, read: Callable[[], Result]) -> Result:
        """`session` is None for a read of all sessions."""
        try:
            return read()
        except DamagedRow:
            pass
        if session is None:
            repair.rebuild_damaged(self.database)
        elif key := self._key(session):
            repair.rebuild(self.database, key)
        try:
            return read()
        except DamagedRow as error:
            raise HudError(f"{self.database.path}: {error}; `hud purge` removes sessions") from None


def whole_id(start: str, known: Collection[str]) -> str:
    """The one of these ids that is `start`, or begins so in either case."""
    if not start:
        raise HudError("the session id is empty; see `hud sessions`")
    start = storable(start)
    if start in known:
        return start
    found = [id for id in known if id.lower().startswith(start.lower())]
    if len(found) == 1:
        return found[0]
    problem = "several sessions match" if found else "no session matches"
    raise HudError(f"{problem} {start!r}; see `hud sessions`")
