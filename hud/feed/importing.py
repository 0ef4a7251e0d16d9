"""Reads a session from its client's logs into history.

The logs are read without the ingest lock, which is taken only to store a slice. Each slice is stored together
with the places that it reached, so an import may be killed at any moment.
"""

import heapq
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import NamedTuple

from hud import events
from hud.agents.decoding import Context, Follow
from hud.agents.withholding import Sites
from hud.base import change_signal, privacy
from hud.base.errors import HudError
from hud.base.text import storable
from hud.feed import facts, pieces, skim
from hud.feed.ingest import history_locked
from hud.feed.pieces import Piece
from hud.history import activity, followed, holds, imported, overview, retention, tombstones
from hud.history.database import Database
from hud.history.followed import Tail
from hud.history.imported import Stored
from hud.history.journal import Journal, alert_settings
from hud.history.ledger import PastSession
from hud.history.tombstones import Tombstone

SLICE_EVENTS = 500  # the reducer takes them in a few hundredths of a second
_SLICE_BYTES = 2**24

OnProgress = Callable[[float], object]  # gets the share that is done


class _Overtaken(Exception):
    """A hook, a purge or another import has changed the session."""


class _Head(NamedTuple):
    at: float
    stream: int
    piece: Piece
    rest: Iterator[Piece]


class _Slice:
    def __init__(self) -> None:
        self.events: list[events.Event] = []
        self.reached: dict[str, Tail] = {}
        self.size = 0

    @property
    def is_full(self) -> bool:
        return len(self.events) >= SLICE_EVENTS or self.size >= _SLICE_BYTES


def has_news(database: Database, id: str, past: PastSession | None) -> bool:
    """Whether `read` has anything to do. A live session is the live feed's."""
    stored = imported.stored(database, id)
    if stored is None:
        return past is not None
    if not stored.has_ended:
        return False
    known = followed.transcripts(database, id)
    if stored.is_partly_read or _goes_on_elsewhere(stored, known, past):
        return True
    return any(map(pieces.has_news, known))


def read(database: Database, id: str, past: PastSession | None, holder: int, on_progress: OnProgress) -> bool:
    """Returns whether there was anything to read. Retention leaves the session while `holder` holds it."""
    while has_news(database, id, past):
        with suppress(_Overtaken):
            _Import(database, id, past, holder).run(on_progress)
            return True
    return False


def _goes_on_elsewhere(stored: Stored, known: list[Tail], past: PastSession | None) -> bool:
    """Its client has moved, packed or rewritten the transcript, or no hook has named it."""
    if past is None:
        return False
    paths = [tail.path for tail in known if not tail.subagent]
    if not stored.is_imported:
        return not paths
    return past.transcript not in paths and (stored.is_partly_read or past.active_at > stored.active_at)


class _Import:
    def __init__(self, database: Database, id: str, past: PastSession | None, holder: int) -> None:
        self._database = database
        self._id = id
        self._past = past
        self._holder = holder
        self._levels = alert_settings()
        self._context = Context(privacy.settings(), Sites(partial(activity.project_of, database)))
        self._stored = imported.stored(database, id)
        self._tails = {tail.path: tail for tail in followed.transcripts(database, id)}
        self._heads: list[_Head] = []
        self._streams = count()
        self._slice = _Slice()
        self._bytes_in_all = 0
        self._bytes_read = 0
        self._begins_anew = False
        stored = self._stored
        if past and (stored is None or _goes_on_elsewhere(stored, list(self._tails.values()), past)):
            self._begin(past)
        elif stored and stored.has_ended:
            self._agent = stored.agent
            self._project = stored.project
            self._started_at = stored.started_at
            self._folder = overview.start_folder(database, id) or stored.project
        else:
            raise _Overtaken
        self._purged_until = self._read_purged_until()

    def _begin(self, past: PastSession) -> None:
        self._agent = past.agent
        self._project = past.project
        self._started_at = past.started_at
        self._folder = skim.start_folder(past) or past.project
        self._context.sites.note_start(self._id, self._folder)
        if self._stored is None or self._stored.is_imported:
            self._begins_anew = True
            self._tails.clear()
            self._slice.events += [
                events.FactsLearned(at=past.started_at, project=past.project or None),
                events.HooksConfigured(at=past.started_at, folder=storable(self._folder)),
            ]
        self._add_tail(Follow(past.transcript))

    def run(self, on_progress: OnProgress) -> None:
        if self._begins_anew and self._past and self._past.active_at <= self._purged_until:
            raise HudError(f"session {self._id} has been purged")
        for tail in list(self._tails.values()):
            self._open(tail, self._started_at)
        while self._heads:
            if self._slice.is_full:
                self._store(is_last=False)
                on_progress(self._bytes_read / max(self._bytes_in_all, self._bytes_read, 1))
            head = heapq.heappop(self._heads)
            self._take(head.piece)
            self._advance(head.stream, head.rest)
        self._store(is_last=True)

    # Reading.

    def _add_tail(self, follow: Follow) -> Tail:
        tail = Tail(
            follow.path,
            "transcript",
            follow.subagent,
            0,
            b"{}",
            None,
            0,
            self._id,
            self._agent,
            self._project,
        )
        self._tails[tail.path] = self._slice.reached[tail.path] = tail
        return tail

    def _open(self, tail: Tail, since: float) -> None:
        removed = self._removed(tail)
        tail.offset = tail.offset or removed.offset
        if pieces.has_news(tail):
            self._bytes_in_all += pieces.bytes_left(tail)
            self._advance(next(self._streams), self._pieces(tail, since, removed.until))

    def _removed(self, tail: Tail) -> Tombstone:
        """What has only expired is read again, unless hooks have recorded what came after it."""
        is_recorded = self._stored is not None and not self._stored.is_imported
        if not (is_recorded or self._purged_until):
            return Tombstone()
        removed = tombstones.for_file(self._database, tail.path, self._id, self._project)
        is_from_expiry = removed.at == removed.until
        if is_from_expiry and not is_recorded:
            return Tombstone(until=self._purged_until)
        return removed._replace(until=max(removed.until, self._purged_until))

    def _pieces(self, tail: Tail, since: float, removed_until: float) -> Iterator[Piece]:
        for piece in pieces.read(tail, self._folder, self._context, since):
            if removed_until:
                piece.events[:] = [event for event in piece.events if event.at > removed_until]
            yield piece

    def _advance(self, stream: int, rest: Iterator[Piece]) -> None:
        if piece := next(rest, None):
            heapq.heappush(self._heads, _Head(piece.at, stream, piece, rest))

    def _take(self, piece: Piece) -> None:
        path = piece.reached.path
        self._bytes_read += piece.size
        self._slice.size += piece.size
        self._slice.events += piece.events
        self._tails[path] = self._slice.reached[path] = piece.reached
        for follow in piece.follows:
            if follow.path not in self._tails:
                self._open(self._add_tail(follow), piece.at)

    # Storing.

    def _store(self, is_last: bool) -> None:
        database = self._database
        with self._unless_overtaken():
            before = self._prepare()
            journal = Journal.open(database, self._id, self._agent, self._started_at, self._levels)
            holds.take(journal.key, self._holder)
            if news := list(facts.only_news(journal.session, _taken_up(journal, self._slice.events))):
                journal.append(news)
            for tail in self._slice.reached.values():
                tail.key = journal.key
                followed.add_if_new(database, tail.key, tail.path, tail.subagent, None)
                followed.save_progress(database, tail)
            if self._past and (before is None or before.is_imported):
                imported.note_activity(database, journal.key, self._past.active_at)
            if is_last:
                imported.finish(database, journal, before)
            else:
                imported.pause(database, journal, before)
            self._stored = imported.stored(database, self._id)
        self._slice = _Slice()
        if is_last:
            change_signal.announce(change_signal.HISTORY)

    def _prepare(self) -> Stored | None:
        """Returns the session that the slice is added to."""
        if self._begins_anew:
            self._begins_anew = False
            retention.delete_rows(self._database, self._id)
            return None
        if self._stored:
            imported.go_on(self._database, self._stored)
        return self._stored

    @contextmanager
    def _unless_overtaken(self) -> Iterator[None]:
        database = self._database
        with history_locked():
            database.reopen_if_replaced()
            with database.transaction():
                is_unchanged = imported.stored(database, self._id) == self._stored
                if not is_unchanged or self._read_purged_until() != self._purged_until:
                    raise _Overtaken
                yield

    def _read_purged_until(self) -> float:
        main = next((tail.path for tail in self._tails.values() if not tail.subagent), "")
        return tombstones.purged_until(self._database, main, self._id, self._project)


def _taken_up(journal: Journal, read: list[events.Event]) -> Iterator[events.Event]:
    """With a start before the first sign that a session which had ended was resumed."""
    has_ended = journal.session.ended
    for event in read:
        is_work = isinstance(event, events.PromptSubmitted | events.ToolRequested)
        if has_ended and is_work and event.at >= journal.session.status_since:
            has_ended = False
            yield events.SessionStarted(at=event.at)
        yield event
