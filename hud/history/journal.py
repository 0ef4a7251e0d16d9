"""Writing: events go in, pass through the reducer, and the rows that changed are saved with them."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

import msgspec

from hud.agents.decoding import fault
from hud.base import config
from hud.base.errors import ConfigError
from hud.events import Event
from hud.history.database import Database
from hud.state import reducer, usage
from hud.state.alerts import AlertSettings, alerts
from hud.state.model import Call, Ledger, Response, Session

_MOST_PARAMETERS = 500
_ENCODER = msgspec.json.Encoder()
SESSIONS = msgspec.json.Decoder(Session)
CALLS = msgspec.json.Decoder(Call)
RESPONSES = msgspec.json.Decoder(Response)


def alert_settings() -> AlertSettings:
    """The user's levels. A mistake in them must not stop events from being stored; commands report it."""
    try:
        return config.load("alerts", AlertSettings)
    except ConfigError:
        return AlertSettings()


class Journal:
    """One session's record, opened inside a transaction."""

    def __init__(self, database: Database, id: str, agent: str, at: float) -> None:
        self._database = database
        if found := database.rows("SELECT key, state FROM sessions WHERE id = ?", [id]):
            self.key, state = found[0]
        else:
            insert = "INSERT INTO sessions (id, agent, active_at) VALUES (?, ?, ?)"
            self.key, state = database.connection.execute(insert, [id, agent, at]).lastrowid, None
        self.session = SESSIONS.decode(state) if state else Session(id, agent, started_at=at)

    def append(self, batch: Sequence[Event], settings: AlertSettings) -> None:
        session, ledger = self.session, Ledger()
        call_ids, response_keys = reducer.rows_needed(session, batch)
        calls_before = self._load("calls", "id", call_ids)
        ledger.calls = {id: CALLS.decode(data) for id, data in calls_before.items()}
        responses = self._load("responses", "key", response_keys)
        ledger.responses = {key: RESPONSES.decode(data) for key, data in responses.items()}
        for event in batch:
            try:
                reducer.apply(session, ledger, event)
            except Exception as error:
                reducer.apply(session, ledger, fault(error, event.at))

        write = self._database.connection.execute
        write("INSERT INTO events (session, batch) VALUES (?, ?)", [self.key, _text(batch)])
        self._save_rows(ledger, calls_before)
        write(
            "UPDATE sessions SET project = ?, pid = ?, status = ?, glance = ?, state = ? WHERE key = ?",
            [
                session.project,
                session.pid,
                session.status,
                _glance(session, settings),
                _text(session),
                self.key,
            ],
        )

    def _load(self, table: str, column: str, ids: set[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        remaining = iter(ids)
        while some := list(islice(remaining, _MOST_PARAMETERS)):
            where = f"session = ? AND {column} IN ({', '.join('?' * len(some))})"
            found.update(
                self._database.rows(f"SELECT {column}, data FROM {table} WHERE {where}", [self.key, *some])
            )
        return found

    def _save_rows(self, ledger: Ledger, calls_before: dict[str, str]) -> None:
        self._replace(
            "calls",
            (
                (call.id, call.turn, call.number, call.status, call.output_chars, data)
                for call in ledger.calls.values()
                if (data := _text(call)) != calls_before.get(call.id)
            ),
        )
        self._replace("turns", ((number, _text(turn)) for number, turn in ledger.turns.items()))
        self._replace("responses", ((key, point.at, _text(point)) for key, point in ledger.responses.items()))
        self._replace(
            "runs", ((run.number, run.at, run.call, _text(run)) for run in ledger.runs.values() if run)
        )
        for number in (number for number, run in ledger.runs.items() if run is None):
            self._database.rows("DELETE FROM runs WHERE session = ? AND number = ?", [self.key, number])

    def _replace(self, table: str, rows: Iterable[tuple[object, ...]]) -> None:
        if values := [(self.key, *row) for row in rows]:
            places = ", ".join("?" * len(values[0]))
            self._database.connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({places})", values)


def _text(value: object) -> str:
    return _ENCODER.encode(value).decode()


def _glance(session: Session, settings: AlertSettings) -> str:
    """What a list of sessions and the status line need, so that they need not load the state."""
    pinned = alerts(session, settings)
    return json.dumps(
        {
            "branch": session.branch,
            "title": session.title,
            "started_at": session.started_at,
            "since": session.status_since,
            "turns": session.turn.number if session.turn else 0,
            "calls": session.calls,
            "context": session.context,
            "window": session.window,
            "percent": usage.context_percent(session),
            "cost_usd": session.cost_usd,
            "limits": session.limits,
            "alert": pinned[0].title if pinned else None,
            "checkpoint": session.checkpoints[-1] if session.checkpoints else None,
        }
    )
