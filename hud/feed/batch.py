"""One transaction's worth of input: payloads routed to their sessions and merged with the tailed files."""

import heapq
import os
import re
import sqlite3
import time
from collections import Counter
from itertools import chain
from operator import attrgetter

import msgspec

from hud import agents, events
from hud.agents import decoding
from hud.agents.decoding import Context, Decoded, Follow, Malformed
from hud.agents.tools import names_secret_file
from hud.base import files, paths
from hud.base.errors import HudError
from hud.base.liveness import is_alive
from hud.base.redaction import redact
from hud.base.spool import OWN_EVENTS
from hud.events import AnyEvent
from hud.feed import facts, tails
from hud.feed.spool import MAX_EVENT, Parcel
from hud.history.database import Database
from hud.history.journal import Journal
from hud.state.alerts import AlertSettings

ECHO = 5  # seconds in which a second registration's payloads are taken for copies
MAX_ID = 200

_SESSION_ID = re.compile(rb'"session_id"\s*:\s*"([\w.-]{1,200})"')


class _OwnEvents(msgspec.Struct):
    session_id: str
    agent: str
    events: list[AnyEvent]  # from Python 3.14, `events.AnyEvent` here would mean this field


_OWN = msgspec.json.Decoder(_OwnEvents)


class _Inbox:
    """What has come in for one session."""

    def __init__(self, database: Database, id: str, agent: str, at: float) -> None:
        self.journal = Journal(database, id, agent, at)
        self.first_facts: list[events.Event] = []
        self.hooked: list[events.Event] = []
        self.tailed: list[list[events.Event]] = []
        self.follows: set[Follow] = set()
        self.cwd, self.told, self.wants_hooks = "", (0, "", 0), False
        query = "SELECT origin, origin_at, active_at FROM sessions WHERE key = ?"
        self.origin, self.origin_at, self.active_at = database.rows(query, [self.journal.key])[0]


class Batch:
    def __init__(self, database: Database, context: Context) -> None:
        self._database, self._context = database, context
        self._inboxes: dict[str, _Inbox] = {}
        self._logs: dict[str, list[tuple[float, _Inbox]]] = {}  # whose each log was, from when
        self.homeless = Counter[tuple[str, int]]()  # unreadable events of no known session: why, size
        self.read_logs: list[tuple[str, int, int]] = []

    def add(self, parcel: Parcel) -> None:
        at, size = parcel.entry.mtime_ns / 1e9, parcel.entry.size
        try:
            if size > MAX_EVENT:
                self._add_unread(parcel, events.Unread(at=at, why="oversized", size=size))
            elif not parcel.whole:
                raise Malformed("cut short")
            elif parcel.agent == OWN_EVENTS:
                own = decoding.validate(_OWN, parcel.payload)
                self._inbox(own.session_id, own.agent, at).hooked += own.events
            elif parcel.agent in agents.NAMES:
                decode = agents.part(parcel.agent, "decode").decode
                self._add_decoded(parcel, decode(parcel.payload, at, self._context), at)
            else:
                raise Malformed("from no known client")
        except (Malformed, RecursionError):
            self._add_unread(parcel, events.Unread(at=at, why="malformed", size=size))
        except (HudError, sqlite3.Error):
            raise
        except Exception as error:
            self._add_unread(
                parcel, events.Unread(at=at, why="malformed", size=size), decoding.fault(error, at)
            )

    def tell(self, session: str, agent: str, event: events.Event) -> None:
        self._inbox(session, agent, event.at).hooked.append(event)

    def commit(self, until: float, settings: AlertSettings) -> bool:
        """Read the tailed files up to that time, and store it all. Returns whether they hold more."""
        for inbox in self._inboxes.values():
            self._register(inbox)
        more = self._read_tails(until)
        for inbox in self._inboxes.values():
            session = inbox.journal.session
            merged = (
                heapq.merge(inbox.hooked, *inbox.tailed, key=attrgetter("at"))
                if inbox.tailed
                else inbox.hooked
            )
            if news := facts.only_news(session, chain(inbox.first_facts, merged)):
                inbox.journal.append(news, settings)
            elif not session.events:
                inbox.journal.append([], settings)
            if inbox.told[0] and is_alive(inbox.told[0]):
                self._database.rows(
                    "UPDATE sessions SET pid_seen_alive = pid WHERE key = ?", [inbox.journal.key]
                )
        return more

    def _inbox(self, session: str, agent: str, at: float) -> _Inbox:
        if (inbox := self._inboxes.get(session)) is None:
            if not 0 < len(session) <= MAX_ID or agent not in agents.NAMES:
                raise Malformed("no usable session id")
            inbox = self._inboxes[session] = _Inbox(self._database, session, agent, at)
        return inbox

    def _add_decoded(self, parcel: Parcel, decoded: Decoded, at: float) -> None:
        first = decoded.events[0] if decoded.events else None
        if isinstance(first, events.Unread) and first.name == "HudProbe":
            return _answer_probe(decoded.session, parcel)
        inbox = self._inbox(decoded.session, parcel.agent, at)
        if parcel.origin != inbox.origin and abs(at - inbox.origin_at) < ECHO:
            return None
        inbox.origin, inbox.origin_at, inbox.cwd = parcel.origin, at, inbox.cwd or decoded.cwd
        if (
            told := (parcel.pid, decoded.model or inbox.told[1], decoded.window or inbox.told[2])
        ) != inbox.told:
            inbox.told = told
            learned = events.FactsLearned(at=first.at if first else at, pid=parcel.pid)
            learned.model, learned.window = decoded.model and decoded.model[:MAX_ID], decoded.window
            inbox.hooked.append(learned)
        inbox.hooked += decoded.events
        if isinstance(first, events.SessionStarted | events.PromptSubmitted):
            inbox.wants_hooks = True
        if not isinstance(first, events.SessionEnded):  # Codex ends a cleared session after its successor
            inbox.active_at = at
        if decoded.follow:
            inbox.follows.add(decoded.follow)
        if parcel.run.isalnum():
            owners = self._logs.setdefault(tails.log_path(parcel.run), [])
            if not owners or owners[-1][1] is not inbox:
                owners.append((at, inbox))
        if self._context.privacy.payloads and self._may_keep(parcel, decoded):
            text = redact(parcel.payload.decode(errors="replace"))
            inbox.hooked.append(events.PayloadKept(at=at, text=text))
        return None

    def _may_keep(self, parcel: Parcel, decoded: Decoded) -> bool:
        if not self._context.privacy.prompts and b'"prompt"' in parcel.payload:
            return False
        summaries = (getattr(event, "summary", "") for event in decoded.events)
        return not any(names_secret_file(self._context, summary) for summary in summaries)

    def _add_unread(self, parcel: Parcel, event: events.Unread, *more: events.Event) -> None:
        named = _SESSION_ID.search(parcel.payload[:4096])
        if named and parcel.agent in agents.NAMES:
            self._inbox(named[1].decode(), parcel.agent, event.at).hooked += [event, *more]
        else:
            self.homeless[event.why, event.size if event.why == "oversized" else 0] += 1

    def _register(self, inbox: _Inbox) -> None:
        write, key, session = self._database.rows, inbox.journal.key, inbox.journal.session
        if inbox.cwd and inbox.hooked:
            found = list(facts.look_up(session, inbox.cwd, inbox.hooked[0].at, inbox.wants_hooks))
            # A quick start-up hook's record is older than our first event, and needs the facts too.
            (inbox.hooked if session.project else inbox.first_facts)[:0] = found
            if found and not session.project:  # the tails need it before the reducer has run
                write(
                    "UPDATE sessions SET project = ? WHERE key = ?", [getattr(found[0], "project", ""), key]
                )
        write(
            "UPDATE sessions SET origin = ?, origin_at = ?, active_at = ? WHERE key = ?",
            [inbox.origin, inbox.origin_at, inbox.active_at, key],
        )
        for follow in inbox.follows:
            self._follow(inbox, follow)
        for path, owners in self._logs.items():
            if owners[-1][1] is inbox:  # one log outlasts /clear, and goes with the latest session
                write("UPDATE tails SET session = ? WHERE path = ?", [key, path])
                write("INSERT OR IGNORE INTO tails VALUES (?, ?, 'log', '', 0)", [path, key])

    def _follow(self, inbox: _Inbox, follow: Follow) -> None:
        values = [follow.path, inbox.journal.key, follow.subagent]
        self._database.rows("INSERT OR IGNORE INTO tails VALUES (?, ?, 'transcript', ?, 0)", values)

    def _read_tails(self, until: float) -> bool:
        more, touched = False, [inbox.journal.key for inbox in self._inboxes.values()]
        for tail in filter(tails.has_grown, tails.followed(self._database, touched)):
            reading = tails.read(tail, self._context, until)
            if reading.offset == tail.offset:
                continue
            inbox = self._inbox(tail.session, tail.agent, time.time())
            self._share_out(reading.events, self._logs.get(tail.path) or [(0, inbox)])
            for follow in reading.follows:
                self._follow(inbox, follow)
            values = [reading.offset, inbox.journal.key, tail.path]
            self._database.rows("UPDATE tails SET offset = ? WHERE session = ? AND path = ?", values)
            if tail.kind == "log":
                self.read_logs.append((tail.path, min(tail.offset, reading.offset), reading.offset))
            more = more or reading.more or bool(reading.follows)
        return more

    def _share_out(self, found: list[events.Event], owners: list[tuple[float, _Inbox]]) -> None:
        for since, inbox in reversed(owners[1:]):
            inbox.tailed.append([event for event in found if event.at >= since])
            found = [event for event in found if event.at < since]
        owners[0][1].tailed.append(found)


def _answer_probe(nonce: str, parcel: Parcel) -> None:
    """`hud doctor` sends one to see the transport work. It leaves nothing in history."""
    if re.fullmatch(r"[\w-]{1,100}", nonce):
        answer = os.path.join(files.private_dir(paths.state("probes")), nonce)
        files.replace_file(answer, b"fifo" if parcel.by_fifo else b"spool")
