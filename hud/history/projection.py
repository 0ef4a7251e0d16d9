"""What the reducer made of a session's events, as rows. It is a cache: see rebuilding in journal.py."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from hud import agents
from hud.events import ConfiguredHook
from hud.history import schema
from hud.history.database import Database
from hud.state import actors, context, reducer, turns, usage
from hud.state.alerts import AlertSettings, alerts
from hud.state.attribution import candidates, hook_names
from hud.state.attribution.model import Hook, HookRun
from hud.state.changes import DamagedRow, RowChanges, StoredRows
from hud.state.model import Actor, Call, Response, Session, Turn

Row = TypeVar("Row")

CALLS = msgspec.json.Decoder(Call)
TURNS = msgspec.json.Decoder(Turn)
ACTORS = msgspec.json.Decoder(Actor)
RUNS = msgspec.json.Decoder(HookRun)
RESPONSES = msgspec.json.Decoder(Response)
_SESSIONS = msgspec.json.Decoder(Session)
_CONFIGURED = msgspec.json.Decoder(tuple[ConfiguredHook, ...])
_HOOKS = msgspec.json.Decoder(list[Hook])
_ENCODER = msgspec.json.Encoder()

# One statement, so that a reader sees all three parts as one writer left them.
_WHOLE_SESSION = """
    SELECT projection, state,
        ifnull((SELECT data FROM configured_hooks WHERE session = key), '[]'),
        '[' || ifnull((SELECT group_concat(data) FROM hooks WHERE session = key), '') || ']'
    FROM sessions WHERE key = ?
"""


def decode(decoder: msgspec.json.Decoder[Row], data: Any) -> Row:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, TypeError, RecursionError):
        raise DamagedRow("a row can't be read") from None


def load(database: Database, key: int) -> Session:
    """Raises DamagedRow also for a session that another version of the reducer made."""
    for version, state, configured, hooks in database.rows(_WHOLE_SESSION, [key]):
        if version == reducer.VERSION:
            session = decode(_SESSIONS, state)
            session.attribution.configured = decode(_CONFIGURED, configured)
            for hook in sorted(decode(_HOOKS, hooks), key=lambda hook: hook.number):
                session.hooks[hook_names.key_of(hook)] = _with_commands(hook)
            return session
    raise DamagedRow("the session is out of date")


def clear(database: Database, key: int) -> None:
    for table in schema.PROJECTION_TABLES:
        database.rows(f"DELETE FROM {table} WHERE session = ?", [key])


def save_session(
    database: Database, key: int, session: Session, revision: int, levels: AlertSettings
) -> None:
    without_hooks = replace(session, attribution=replace(session.attribution, configured=(), hooks={}))
    database.rows(
        "UPDATE sessions SET project = ?, pid = ?, parent = ?, status = ?, glance = ?, state = ?,"
        " projection = ?, revision = ? WHERE key = ?",
        [
            session.project,
            session.pid,
            session.parent or "",
            session.status,
            _summary(session, levels),
            _encode(without_hooks),
            reducer.VERSION,
            revision,
            key,
        ],
    )


class SessionRows(StoredRows):
    """For one batch of events: hands the reducer the rows that it asks for, then saves what it changed."""

    def __init__(self, database: Database, key: int, session: Session) -> None:
        self._database = database
        self._key = key
        self._session = session
        self._configured_before = session.configured
        self._calls_before: dict[str, str | None] = {}
        self._has_calls = session.events > 0

    def call(self, id: str) -> Call | None:
        if not self._has_calls or id in self._calls_before:  # the reducer keeps those that were found
            return None
        data = self._database.value("SELECT data FROM calls WHERE session = ? AND id = ?", [self._key, id])
        self._calls_before[id] = data
        return None if data is None else decode(CALLS, data)

    def actor(self, id: str) -> Actor | None:
        data = self._database.value("SELECT data FROM actors WHERE session = ? AND id = ?", [self._key, id])
        return None if data is None else decode(ACTORS, data)

    def response(self, key: str) -> Response | None:
        query = "SELECT data FROM responses WHERE session = ? AND key = ?"
        data = self._database.value(query, [self._key, key])
        return None if data is None else decode(RESPONSES, data)

    def turns(self, first: int, last: int) -> list[Turn]:
        query = "SELECT data FROM turns WHERE session = ? AND number BETWEEN ? AND ?"
        return [decode(TURNS, data) for (data,) in self._database.rows(query, [self._key, first, last])]

    def save(self, changes: RowChanges) -> None:
        self._save_calls(changes.calls.values())
        self._put("turns", [[turn.number, _encode(turn)] for turn in changes.turns.values()])
        self._put("actors", [_actor_row(actor) for actor in changes.actors.values()])
        self._put("responses", [[each.key, each.at, _encode(each)] for each in changes.responses.values()])
        runs = filter(None, changes.runs.values())
        self._put("runs", [[run.number, run.at, run.call, _encode(run)] for run in runs])
        self._delete("runs", [number for number, run in changes.runs.items() if run is None])
        hooks = filter(None, changes.hooks.values())
        self._put("hooks", [[hook.number, _encode(_without_commands(hook))] for hook in hooks])
        self._delete("hooks", [number for number, hook in changes.hooks.items() if hook is None])
        if self._session.configured is not self._configured_before:
            self._put("configured_hooks", [[_encode(self._session.configured)]])

    def _save_calls(self, calls: Iterable[Call]) -> None:
        changed: list[Sequence[object]] = []
        for call in calls:
            data = _encode(call)
            if data != self._calls_before.get(call.id):
                place = [call.id, call.turn, call.number]
                changed.append(
                    [*place, call.status, call.output_chars, data, _received_at(call), call.subagent]
                )
        self._put("calls", changed)

    def _put(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            places = ", ".join("?" for _ in rows[0])
            statement = f"INSERT OR REPLACE INTO {table} VALUES ({self._key}, {places})"
            self._database.connection.executemany(statement, rows)

    def _delete(self, table: str, numbers: list[int]) -> None:
        for number in numbers:
            self._database.rows(f"DELETE FROM {table} WHERE session = ? AND number = ?", [self._key, number])


def _actor_row(actor: Actor) -> list[object]:
    return [actor.id, actor.turn, actor.number, actor.kind, actor.parent, _encode(actor)]


def _received_at(call: Call) -> float | None:
    """When its result entered the main agent's context. A subagent's never does."""
    if call.subagent:
        return None
    return call.finished_at or call.timing.recorded_at or call.ended_at


def _without_commands(hook: Hook) -> Hook:
    """Each run repeats its hook's command, which can be long."""
    return replace(hook, recent=[replace(run, command="") for run in hook.recent])


def _with_commands(hook: Hook) -> Hook:
    for run in hook.recent:
        run.command = hook.command
    return hook


def _encode(value: object) -> str:
    return _ENCODER.encode(value).decode()


def _has_stop_hooks(session: Session) -> bool:
    if not session.configured:
        return False
    return bool(candidates.matching(session, agents.client(session.agent).events.stop, None))


def _summary(session: Session, levels: AlertSettings) -> str:
    """What a list of sessions and the status line need, so that they need not load the state."""
    pinned = alerts(session, levels)
    return _encode(
        {
            "branch": session.branch,
            "title": session.title,
            "started_at": session.started_at,
            "name": session.name,
            "parent": session.parent,
            "since": session.status_since,
            "phase": session.phase,
            "wants": session.wants,
            "reply": session.turn.reply if session.turn else "",
            "mode": session.mode,
            "subagents": len(actors.running_of_kind(session, "subagent")),
            "background": len(actors.running_of_kind(session, "command")),
            "heard_at": session.active_at,
            "status_told_at": session.sources.status_told_at,
            "turns": session.turns,
            "calls": session.calls,
            "context": session.context,
            "window": session.window,
            "limit": context.limit(session),
            "warns_at": context.warns_at(session, levels.context_percent),
            "percent": context.percent(session),
            "cost_usd": session.cost_usd,
            "cost_old": usage.cost_is_old(session),
            "limits": session.limits,
            "resets_at": session.resets_at,
            "alert": pinned[0].title if pinned else None,
            "checkpoint": session.checkpoints[-1] if session.checkpoints else None,
            "follows_hooks": turns.follows_hooks(session),
            "has_stop_hooks": _has_stop_hooks(session),
        }
    )
