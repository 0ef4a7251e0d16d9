"""What one batch brings for one session."""

import time
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from hud import events
from hud.agents.decoding import Decoded, Follow
from hud.base.liveness import is_alive
from hud.feed import facts, limits
from hud.feed.spool import SpooledEvent
from hud.history import activity, followed
from hud.history.database import Database
from hud.history.journal import CHUNK, Journal

ECHO = 5  # seconds in which a second registration's payloads are taken for copies
LAST_WRITES = 2  # seconds after a subagent has stopped in which its transcript may still grow
MAX_NAME = 200
_START_OR_END = (events.SessionStarted, events.SessionEnded)


class _Agent(NamedTuple):
    """What the payloads say of the agent."""

    pid: int = 0
    model: str | None = None
    window: int | None = None
    mode: str | None = None


class _Named(NamedTuple):
    follow: Follow
    at: float


class Inbox:
    def __init__(self, database: Database, journal: Journal) -> None:
        self.journal = journal
        self.hooked: list[events.Event] = []
        self.cwd = ""
        self._database = database
        self._activity = activity.load(database, journal.key)
        self._agent = _Agent()
        self._opening_facts: list[events.Event] = []
        self._transcripts: dict[str, _Named] = {}
        self._wants_hooks = False

    @property
    def last_heard(self) -> float:
        return max(self._activity.active_at, self.journal.session.sources.recorded_until)

    @property
    def folder(self) -> str:
        """Where the agent works, for the records that don't say."""
        session = self.journal.session
        return session.attribution.folder or self.cwd or session.project

    @property
    def _pid(self) -> int | None:
        return self._agent.pid or self.journal.session.pid

    def has_died(self, quiet_seconds: float) -> bool:
        """Whether its process is gone without a word. Only for a pid that is known to be the client's."""
        marks = [event for event in self.hooked if isinstance(event, _START_OR_END)]
        has_ended = isinstance(marks[-1], events.SessionEnded) if marks else self.journal.session.ended
        if has_ended or not self._pid or is_alive(self._pid):
            return False
        return time.time() - self.last_heard > quiet_seconds

    def is_echo(self, spooled: SpooledEvent) -> bool:
        """Whether it is from a second registration of our hooks, which the client runs beside the first."""
        listened_to = self._activity
        if spooled.pid != self._pid:  # the session was resumed
            return False
        return spooled.origin != listened_to.origin and abs(spooled.at - listened_to.origin_at) < ECHO

    def add(self, spooled: SpooledEvent, decoded: Decoded) -> None:
        first = decoded.events[0] if decoded.events else None
        self._activity.origin = spooled.origin
        self._activity.origin_at = spooled.at
        if not isinstance(first, events.SessionEnded):  # a cleared session may end after its successor begins
            self._activity.active_at = spooled.at
        self.cwd = self.cwd or decoded.cwd
        if not decoded.detached:
            self._learn(spooled.pid, decoded, first.at if first else spooled.at)
        self.hooked += decoded.events
        if isinstance(first, events.SessionStarted | events.PromptSubmitted):
            self._wants_hooks = True
        if decoded.follow:
            self._transcripts[decoded.follow.path] = _Named(decoded.follow, spooled.at)

    def register(self) -> None:
        """Store what the transcripts' readers need before the reducer has run."""
        key = self.journal.key
        if self.cwd and self.hooked:
            self._look_up_facts()
        activity.save(self._database, key, self._activity)
        for follow, at in self._transcripts.values():
            followed.watch(self._database, key, follow.path, follow.subagent, rest_time(follow, at))

    def store(self, in_order: Iterable[events.Event]) -> None:
        journal = self.journal
        with_limits = limits.looked_up(journal.session, self.folder, in_order)
        news = facts.only_news(journal.session, chain(self._opening_facts, with_limits))
        while chunk := list(islice(news, CHUNK)):
            journal.append(chunk)
        if not journal.session.events:
            journal.append([])
        journal.restore_order()
        was_seen_alive = bool(journal.session.parent)  # by the process that found its parent
        if was_seen_alive or (self._agent.pid and is_alive(self._agent.pid)):
            activity.note_alive(self._database, journal.key)

    def _learn(self, pid: int, decoded: Decoded, at: float) -> None:
        model = decoded.model and decoded.model[:MAX_NAME]
        known = self._agent
        agent = _Agent(pid, model or known.model, decoded.window or known.window, decoded.mode or known.mode)
        if agent != known:
            self._agent = agent
            told = events.FactsLearned(at=at, pid=pid, model=model, window=decoded.window, mode=decoded.mode)
            self.hooked.append(told)

    def _look_up_facts(self) -> None:
        session = self.journal.session
        place = facts.place(session, self.cwd, self.hooked[0].at)
        if place is None:
            return
        found: list[events.Event] = [place]
        if self._wants_hooks or not session.project:
            found += facts.changed_hooks(session, place, self.cwd)
        if session.project:
            self.hooked[:0] = found
            return
        # A quick start-up hook's record is older than our first event, and needs the facts too.
        self._opening_facts = found
        activity.set_project(self._database, self.journal.key, place.project or "")


def rest_time(follow: Follow, at: float) -> float | None:
    return at + LAST_WRITES if follow.finished else None
