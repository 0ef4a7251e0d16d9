"""Reads the list of sessions again and again, on one thread, and does no more each time than it must."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from hud.history.store import History, SessionRow
from hud.services import inbox, listing
from hud.services.inbox import Group
from hud.services.listing import Listing

SEARCH_AGAIN_AFTER = 10  # seconds: a search reads every call of every session
MOST_LISTED = 1000  # a search finds the rest
_SECONDS_AT_ONCE = 0.1  # in the clients' logs: other queries wait meanwhile
_NO_LIMIT = -1


class Listed(NamedTuple):
    groups: list[Group]
    lacks_matches: bool = False  # the clients' logs are still being searched
    lacks_titles: bool = False

    @property
    def is_whole(self) -> bool:
        """If not, the next reading goes on."""
        return not (self.lacks_matches or self.lacks_titles)


class _Asked(NamedTuple):
    connection: object
    words: str
    period: float


class _Seen(NamedTuple):
    asked: _Asked
    history_changes: int
    logs: list[object]


class _LogSearch:
    def __init__(self, words: str, among: frozenset[str], steps: Iterator[str]) -> None:
        self.words = words
        self.among = among
        self.found: set[str] = set()
        self._steps = steps

    def go_on(self) -> bool:
        """Returns whether it has come to its end."""
        deadline = time.monotonic() + _SECONDS_AT_ONCE
        for id in self._steps:
            self.found.add(id)
            if time.monotonic() > deadline:
                return False
        return True


class Reader:
    def __init__(self, reads_logs: bool) -> None:
        self._listing = Listing(reads_logs)
        self._rows: list[SessionRow] = []
        self._listed = Listed([])
        self._seen: _Seen | None = None
        self._in_history: set[str] = set()
        self._searched: _Asked | None = None
        self._in_logs = _LogSearch("", frozenset(), iter(()))

    def read(self, history: History, search: str, now: float) -> Listed:
        database = history.database
        asked = _Asked(database.connection, search, now // SEARCH_AGAIN_AFTER)
        seen = _Seen(asked, database.foreign_changes, listing.stamp())
        if seen == self._seen and self._listed.is_whole:
            return self._listed
        if seen != self._seen:
            self._rows = self._listing.rows(history)
            self._seen = seen
        rows = self._rows
        lacks_matches = False
        if search:
            self._search(history, asked)
            lacks_matches = not self._in_logs.go_on()
            rows = [row for row in rows if row.id in self._in_history or row.id in self._in_logs.found]
        rows = rows[:MOST_LISTED]
        has_titles = self._listing.read_titles(history, rows, _SECONDS_AT_ONCE)
        shown = (self._listing.with_title(row) for row in rows if not self._listing.has_empty_log(row))
        self._listed = Listed(inbox.grouped(shown), lacks_matches, lacks_titles=not has_titles)
        return self._listed

    def _search(self, history: History, asked: _Asked) -> None:
        unread = frozenset(self._listing.unread)
        if asked != self._searched:
            self._in_history = {row.id for row in history.sessions(asked.words, limit=_NO_LIMIT)}
            self._searched = asked
        if asked.words != self._in_logs.words or not unread <= self._in_logs.among:
            steps = self._listing.search_unread(history, asked.words, self._rows)
            self._in_logs = _LogSearch(asked.words, unread, steps)
