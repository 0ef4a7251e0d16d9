"""Every session in one list: those in history, and those that are only in their client's log."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from hud.base import paths
from hud.feed import importing, skim
from hud.feed.skim import Log, Opening
from hud.history.ledger import PastSession, schema
from hud.history.store import History, SessionRow
from hud.services import past

_NO_LIMIT = -1
_LAST_WRITES = 60  # seconds after its last hook in which a client may still add to a session's log


class Listing:
    """It keeps the titles that it has read from the logs, and only in memory."""

    def __init__(self, reads_logs: bool = True) -> None:
        self._reads_logs = reads_logs
        self.unread: dict[str, Log] = {}  # the sessions of which history lacks something
        self._logs: list[Log] = []
        self._logs_stamp: list[object] | None = None
        self._openings: dict[PastSession, Opening] = {}

    def rows(self, history: History) -> list[SessionRow]:
        """Those that wait for the user first, then those at work, then the rest, latest first."""
        rows = {row.id: row for row in history.sessions(limit=_NO_LIMIT)}
        self.unread = {}
        for log in self._current_logs(history):
            session = log.session
            row = rows.get(session.id)
            if row and not _is_behind(history, row, session):
                continue
            self.unread[session.id] = log
            if row is None or row.is_imported:
                rows[session.id] = _unread_row(session)
            else:
                rows[session.id] = replace(row, active_at=max(row.active_at, session.active_at))
        live = [row for row in rows.values() if row.status != "ended"]
        ended = [row for row in rows.values() if row.status == "ended"]
        return live + sorted(ended, key=lambda row: row.active_at, reverse=True)

    def read_titles(self, history: History, rows: Iterable[SessionRow], seconds: float = math.inf) -> bool:
        """Returns whether that was time enough for all."""
        deadline = time.monotonic() + seconds
        wanted = [log for row in rows if (log := self._log_of(row)) and log.session not in self._openings]
        if not wanted:
            return True
        context = past.reading_context(history)
        for log in wanted:
            if time.monotonic() > deadline:
                return False
            self._openings[log.session] = skim.opening(log, context)
        return True

    def with_title(self, row: SessionRow) -> SessionRow:
        """If that has been read."""
        if opening := self._opening_of(row):
            return replace(row, title=opening.title, name=opening.name, folder=opening.folder)
        return row

    def has_empty_log(self, row: SessionRow) -> bool:
        opening = self._opening_of(row)
        return opening is not None and opening.is_empty

    def search_unread(self, history: History, words: str, rows: Sequence[SessionRow]) -> Iterator[str]:
        """The ids of the unread among these rows that match, with a "" wherever the caller may pause."""
        to_search = {}
        for row in rows:
            if row.id not in self.unread:
                continue
            if words.lower() in f"{row.id} {row.agent} {row.project}".lower():
                yield row.id
            else:
                to_search[row.id] = self.unread[row.id]
        if to_search:
            yield from skim.search(words, to_search, past.reading_context(history))

    def _log_of(self, row: SessionRow) -> Log | None:
        return self.unread.get(row.id) if row.is_unread else None

    def _opening_of(self, row: SessionRow) -> Opening | None:
        log = self._log_of(row)
        return self._openings.get(log.session) if log else None

    def _current_logs(self, history: History) -> list[Log]:
        current = stamp()
        if self._reads_logs and current != self._logs_stamp:
            self._logs = past.logs(history)
            self._logs_stamp = current
        return self._logs


def stamp() -> list[object]:
    """Differs once the logs' sessions may."""
    found: list[object] = []
    for path in (schema.path(), f"{schema.path()}-wal", paths.config_file()):
        try:
            status = os.stat(path)
        except OSError:
            continue
        if status.st_size:  # every reader leaves an empty journal for a moment
            found.append((path, status.st_mtime_ns, status.st_size))
    return found


def _is_behind(history: History, row: SessionRow, session: PastSession) -> bool:
    if row.is_unread:
        return True
    leeway = 0 if row.is_imported else _LAST_WRITES
    if row.status != "ended" or session.active_at <= row.active_at + leeway:
        return False
    return importing.has_news(history.database, row.id, session)


def _unread_row(session: PastSession) -> SessionRow:
    return SessionRow(
        id=session.id,
        agent=session.agent,
        project=session.project,
        status="ended",
        active_at=session.active_at,
        since=session.active_at,
        started_at=session.started_at,
        is_imported=True,
        is_unread=True,
    )
