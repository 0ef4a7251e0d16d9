"""One transaction's worth of input: payloads routed to their sessions and merged with the tailed files."""

import math
import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hud import agents, events
from hud.agents import decoding
from hud.agents.decoding import Context, Decoded, Follow, Malformed
from hud.base import files, paths
from hud.base.errors import HudError
from hud.base.spool import OWN_EVENTS
from hud.feed import children, own_reports, tails
from hud.feed.inbox import Inbox, rest_time
from hud.feed.log_owners import LogWriters
from hud.feed.payloads import PayloadKeeper
from hud.feed.senders import Senders
from hud.feed.spool import MAX_EVENT, SpooledEvent
from hud.feed.time_order import TimeOrder
from hud.history import activity, followed, imported
from hud.history.database import Database
from hud.history.followed import Tail
from hud.history.journal import Journal
from hud.history.notes import Loss
from hud.state import actors
from hud.state.alerts import AlertSettings

MAX_ID = 200
_LAST_WORDS = 1  # seconds in which a child that has gone may yet be found to have said goodbye
_HEAD = 4096  # bytes of an unreadable payload in which its session is looked for
_SESSION_ID = re.compile(rb'"session_id"\s*:\s*"([\w.-]{1,200})"')


class Stretch(NamedTuple):
    path: str
    start: int
    end: int


class _LogOwner(NamedTuple):
    since: float
    inbox: Inbox


class Batch:
    def __init__(self, database: Database, context: Context, levels: AlertSettings) -> None:
        self.unattributed = Counter[Loss]()
        self.read_logs: list[Stretch] = []
        self._database = database
        self._context = context
        self._levels = levels
        self._inboxes: dict[str, Inbox] = {}
        self._senders = Senders()
        self._payloads = PayloadKeeper(database, context)
        self._log_writers = LogWriters(database)
        self._log_owners = defaultdict[str, list[_LogOwner]](list)

    def add(self, spooled: SpooledEvent) -> None:
        if spooled.entry.size > MAX_EVENT:
            self._add_unread(spooled, "oversized")
            return
        try:
            self._add_whole(spooled)
        except (Malformed, RecursionError):
            self._add_unread(spooled, "malformed")
        except HudError:
            raise
        except Exception as error:
            self._add_unread(spooled, "malformed", decoding.fault(error, spooled.at))

    def tell(self, session: str, agent: str, event: events.Event) -> None:
        self._inbox(session, agent, event.at).hooked.append(event)

    def end_dead_session(self, session: str, agent: str) -> None:
        inbox = self._inbox(session, agent, time.time())
        inbox.hooked.append(events.SessionEnded(at=inbox.last_heard, reason="gone"))

    def commit(self, until: float) -> None:
        """Read the tailed files up to that time, and store it all."""
        for inbox in list(self._inboxes.values()):
            self._tell_parent(inbox, is_up_to_date=until == math.inf)
        for inbox in self._inboxes.values():
            inbox.register()
        # One log outlasts /clear, and goes with the latest session.
        for path, owners in self._log_owners.items():
            followed.hand_log_to(self._database, owners[-1].inbox.journal.key, path)
        grown = self._grown_tails()
        for tail in grown:
            self._inbox(tail.session, tail.agent, time.time())
        by_time = {inbox: TimeOrder() for inbox in self._inboxes.values()}
        for inbox, order in by_time.items():
            order.add(inbox.hooked)
        for session in {tail.session for tail in grown if tails.may_hide_an_end(tail)}:
            inbox = self._inboxes[session]
            self._find_missed_ends(inbox, by_time[inbox], until)
        for tail in grown:
            inbox = self._inboxes[tail.session]
            if tail.kind == "log":
                self._share_log(tail, inbox, by_time, until)
            else:
                by_time[inbox].add(self._read(tail, inbox, by_time[inbox], until))
        for inbox, order in by_time.items():
            inbox.store(order)
        self._payloads.keep()

    def _tell_parent(self, inbox: Inbox, is_up_to_date: bool) -> None:
        session = inbox.journal.session
        if is_up_to_date and children.parent_of(session, inbox.hooked) and inbox.has_died(_LAST_WORDS):
            self.end_dead_session(session.id, session.agent)
        for parent, event in children.ends(session, inbox.hooked):
            if agent := activity.agent_of(self._database, parent):  # else it has been purged
                self.tell(parent, agent, event)

    def _inbox(self, session: str, agent: str, at: float, transcript: str = "") -> Inbox:
        if session not in self._inboxes:
            imported.hand_to_hooks(self._database, session, transcript)
            journal = Journal.open(self._database, session, agent, at, self._levels)
            self._inboxes[session] = Inbox(self._database, journal)
        return self._inboxes[session]

    def _checked_inbox(self, session: str, agent: str, at: float, transcript: str = "") -> Inbox:
        if not 0 < len(session) <= MAX_ID or agent not in agents.NAMES:
            raise Malformed("no usable session id")
        return self._inbox(session, agent, at, transcript)

    def _add_whole(self, spooled: SpooledEvent) -> None:
        if not spooled.whole:
            raise Malformed("cut short")
        if spooled.agent == OWN_EVENTS:
            report = own_reports.read(spooled.payload, spooled.at)
            self._checked_inbox(report.session, report.agent, spooled.at).hooked += report.events
        elif spooled.agent not in agents.NAMES:
            raise Malformed("from no known client")
        elif sender := self._senders.of(spooled):
            if sender != spooled.agent:
                spooled = spooled._replace(agent=sender)
            self._add_payload(spooled)

    def _add_payload(self, spooled: SpooledEvent) -> None:
        decoded = agents.client(spooled.agent).decoder.decode(spooled.payload, spooled.at, self._context)
        first = decoded.events[0] if decoded.events else None
        if isinstance(first, events.Unread) and first.name == "HudProbe":
            _answer_probe(decoded.session, spooled)
            return
        if not (decoded.session or decoded.events):  # a launch, told only so that the pane opens
            return
        if decoded.fired_at:  # so the copies of an event have one time
            spooled = spooled._replace(entry=spooled.entry._replace(mtime_ns=int(decoded.fired_at * 1e9)))
        inbox = self._checked_inbox(decoded.session, spooled.agent, spooled.at, _main_transcript(decoded))
        self._context.sites.note_start(decoded.session, decoded.cwd)
        if inbox.is_echo(spooled):
            return
        inbox.add(spooled, decoded)
        if log := self._log_writers.claim(spooled, decoded.session, first):
            owners = self._log_owners[log]
            if not owners or owners[-1].inbox is not inbox:
                owners.append(_LogOwner(spooled.at, inbox))
        self._payloads.add(spooled, decoded)

    def _add_unread(self, spooled: SpooledEvent, why: events.UnreadReason, *more: events.Event) -> None:
        size = spooled.entry.size
        named = _SESSION_ID.search(spooled.payload[:_HEAD])
        if named and spooled.agent in agents.NAMES:
            inbox = self._inbox(named[1].decode(), spooled.agent, spooled.at)
            inbox.hooked += [events.Unread(at=spooled.at, why=why, size=size), *more]
        else:
            self.unattributed[Loss(why, size if why == "oversized" else 0)] += 1

    def _grown_tails(self) -> list[Tail]:
        """One that has stopped growing for good is put to rest, as a session may have thousands."""
        grown = []
        for tail in tails.watched(self._database, [inbox.journal.key for inbox in self._inboxes.values()]):
            if tails.has_grown(tail) or tails.may_hide_an_end(tail):
                grown.append(tail)
            elif tail.rests_after and tail.rests_after < time.time():
                followed.put_to_rest(self._database, tail)
        return grown

    def _find_missed_ends(self, inbox: Inbox, order: TimeOrder, until: float) -> None:
        """Else a subagent that failed under an earlier release would keep its session working."""
        if not actors.running_of_kind(inbox.journal.session, "subagent"):
            return
        key = inbox.journal.key
        own = [tail for tail in tails.watched(self._database, [key]) if tail.key == key]
        subagents = {tail.subagent for tail in own if tail.subagent}
        for tail in own:
            order.add(
                tails.starts_and_stops(self._database, tail, inbox.folder, self._context, until, subagents)
            )

    def _read(self, tail: Tail, inbox: Inbox, order: TimeOrder, until: float) -> Iterator[events.Event]:
        """A piece at a time, as the merge asks for it."""
        for piece in tails.read(self._database, tail, inbox.folder, self._context, until):
            for follow in piece.follows:
                told_at = max(time.time(), piece.events[-1].at if piece.events else 0)
                self._add_transcript(follow, rest_time(follow, told_at), inbox, order, until)
            self._payloads.note_outputs(tail.session, piece.events)
            yield from piece.events

    def _add_transcript(
        self, follow: Follow, rests_after: float | None, inbox: Inbox, order: TimeOrder, until: float
    ) -> None:
        tail = followed.add_if_new(
            self._database, inbox.journal.key, follow.path, follow.subagent, rests_after
        )
        if tail and tails.has_grown(tail):
            order.add(self._read(tail, inbox, order, until))

    def _share_log(self, tail: Tail, inbox: Inbox, by_time: dict[Inbox, TimeOrder], until: float) -> None:
        """Each session gets the runs from the time when the log was its own."""
        start = tail.offset
        found = list(self._read(tail, inbox, by_time[inbox], until))
        self.read_logs.append(Stretch(tail.path, min(start, tail.offset), tail.offset))
        first, *later = self._log_owners.get(tail.path) or [_LogOwner(0, inbox)]
        for owner in reversed(later):
            by_time[owner.inbox].add([event for event in found if event.at >= owner.since])
            found = [event for event in found if event.at < owner.since]
        by_time[first.inbox].add(found)


def _main_transcript(decoded: Decoded) -> str:
    if decoded.follow and not decoded.follow.subagent:
        return decoded.follow.path
    return ""


def _answer_probe(nonce: str, spooled: SpooledEvent) -> None:
    """`hud doctor` sends one to see the transport work. It leaves nothing in history."""
    if re.fullmatch(r"[\w-]{1,100}", nonce):
        answer = os.path.join(files.private_dir(paths.state("probes")), nonce)
        files.replace_file(answer, b"fifo" if spooled.by_fifo else b"spool")
