"""Writing: events go in, pass through the reducer, and the rows that changed are saved with them."""

import os
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, Self

from hud.agents.decoding import fault
from hud.base import config
from hud.base.errors import ConfigError, HudError
from hud.events import Event
from hud.history import event_log, projection, result_text
from hud.history.database import Database
from hud.history.projection import SessionRows
from hud.state import reducer
from hud.state.alerts import AlertSettings
from hud.state.changes import DamagedRow, RowChanges
from hud.state.model import Session

CHUNK = 2000  # events whose rows are held in memory at once
MOST_SORTED = 20_000  # events; a longer session would hold up the screen, so late news stays late in it
_REMEMBERED_SESSIONS = 32


class _Remembered(NamedTuple):
    revision: int
    session: Session


# By database and key. Decoding a session with many hooks costs more than all else about an event. A session's
# revision is drawn anew at each save, so another process's write, or a rollback, makes ours void.
_remembered = OrderedDict[tuple[str, int], _Remembered]()


def alert_settings() -> AlertSettings:
    """The user's levels. A mistake in them must not stop events from being stored; commands report it."""
    try:
        return config.load("alerts", AlertSettings)
    except ConfigError:
        return AlertSettings()


class Journal:
    """One session's record, opened inside a transaction. Rows that are damaged or out of date are rebuilt."""

    def __init__(self, database: Database, key: int, levels: AlertSettings, session: Session | None) -> None:
        self.key = key
        self._database = database
        self._levels = levels
        self.is_out_of_order = False
        if session is None:
            self._rebuild()
        else:
            self.session = session

    @classmethod
    def open(cls, database: Database, id: str, agent: str, at: float, levels: AlertSettings) -> Self:
        """Begins the session if it is new."""
        for key, revision, version in database.rows(
            "SELECT key, revision, projection FROM sessions WHERE id = ?", [id]
        ):
            remembered = _remembered.pop((database.path, key), None)
            if remembered and remembered.revision == revision and version == reducer.VERSION:
                return cls(database, key, levels, remembered.session)
            with suppress(DamagedRow):
                return cls(database, key, levels, projection.load(database, key))
            return cls(database, key, levels, None)
        insert = "INSERT INTO sessions (id, agent, active_at, started_at) VALUES (?1, ?2, ?3, ?3)"
        database.rows(insert, [id, agent, at])
        key = database.value("SELECT last_insert_rowid()")
        return cls(database, key, levels, Session(id, agent, started_at=at))

    def append(self, batch: Sequence[Event]) -> None:
        try:
            kept = self._reduce(batch, is_new=True)
        except DamagedRow:
            self._rebuild()
            kept = self._reduce(batch, is_new=True)
        event_log.append(self._database, self.key, kept)
        self._save()

    def restore_order(self) -> None:
        """If an event came too late to count as it should, make the session again in the order of time."""
        if self.is_out_of_order and self.session.events <= MOST_SORTED:
            event_log.sort_so_far(self._database, self.key)
            self._rebuild()

    def _rebuild(self) -> None:
        query = "SELECT id, agent, ifnull(started_at, active_at) FROM sessions WHERE key = ?"
        id, agent, started_at = self._database.rows(query, [self.key])[0]
        self.session = Session(id, agent, started_at)
        projection.clear(self._database, self.key)
        events = event_log.read(self._database, self.key)
        while chunk := list(islice(events, CHUNK)):
            self._reduce(chunk, is_new=False)
        self.is_out_of_order = False
        self._save()

    def _reduce(self, batch: Iterable[Event], is_new: bool) -> list[Event]:
        """Saves the rows, and returns the events that are to be kept."""
        rows = SessionRows(self._database, self.key, self.session)
        changes = RowChanges(rows)
        if is_new:
            batch = result_text.without_what_is_not_kept(batch, changes)
        kept = []
        for event in batch:
            kept.append(event)
            try:
                reducer.apply(self.session, changes, event)
            except (DamagedRow, HudError):  # no fault of the event's
                raise
            except Exception as error:
                reducer.apply(self.session, changes, fault(error, event.at))
        rows.save(changes)
        self.is_out_of_order = self.is_out_of_order or changes.out_of_order
        return kept

    def _save(self) -> None:
        revision = int.from_bytes(os.urandom(7))
        projection.save_session(self._database, self.key, self.session, revision, self._levels)
        _remembered[self._database.path, self.key] = _Remembered(revision, self.session)
        if len(_remembered) > _REMEMBERED_SESSIONS:
            _remembered.popitem(last=False)


def rebuild(database: Database, key: int) -> None:
    """Make a session's rows again from its events. Call inside a transaction."""
    if database.value("SELECT 1 FROM sessions WHERE key = ?", [key]):
        Journal(database, key, alert_settings(), None)
