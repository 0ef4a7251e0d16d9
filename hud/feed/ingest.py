"""Moves what is pending into history. Any HUD or command may do it, under one lock: there is no daemon."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from hud import events
from hud.agents.decoding import Context
from hud.agents.withholding import Sites
from hud.base import change_signal, files, paths, privacy
from hud.base.errors import ConfigError, HudError
from hud.base.liveness import is_alive
from hud.feed import commands, exits, own_status, spool, tails
from hud.feed.batch import Batch
from hud.feed.fifo import Fifo
from hud.feed.news import News
from hud.history import activity, chores, followed, notes, repair, retention
from hud.history.activity import Unended
from hud.history.database import Damaged, Database
from hud.history.journal import alert_settings
from hud.history.notes import Loss

LOCK_WAIT = 60
# A pid that was never seen alive may be a short-lived wrapper's, so its session must also have gone quiet.
QUIET = 120


def ingest_pending(fifo: Fifo | None = None, wait: float = LOCK_WAIT, hurried: bool = False) -> None:
    """Drain the spool and the transcripts once. Raises ConfigError rather than guess what may be kept.

    A `hurried` caller leaves what an upgrade has to redo, which may take long, to the next one.
    """
    with closing(Database()) as database:
        Ingester(database, fifo, rebuild_seconds=0 if hurried else math.inf).run(wait=wait)


def tidy() -> None:
    """Apply the limits on history's age and size."""
    with closing(Database()) as database, files.locked(paths.state("lock"), LOCK_WAIT):
        retention.prune(database, privacy.settings())


@contextmanager
def history_locked() -> Iterator[None]:
    """Holds off the ingest of every process."""
    files.private_dir(paths.state())
    with ExitStack() as stack:
        try:
            stack.enter_context(files.locked(paths.state("lock"), LOCK_WAIT))
        except TimeoutError:
            raise HudError("another hud has held the history too long; resume or end it") from None
        yield


class Ingester:
    """`rebuild_seconds` is the time that each run may spend on sessions which an older reducer made."""

    def __init__(
        self, database: Database, fifo: Fifo | None = None, rebuild_seconds: float = math.inf
    ) -> None:
        self._database = database
        self._fifo = fifo
        self._rebuild_seconds = rebuild_seconds

    def run(self, on_stored: Callable[[], object] = lambda: None, wait: float = LOCK_WAIT) -> None:
        try:
            with files.locked(paths.state("lock"), wait), closing(spool.Spool()) as pending:
                piped = self._fifo.drain() if self._fifo else {}
                self._database.reopen_if_replaced()
                try:
                    _Pass(self._database, on_stored).run(pending, piped, self._rebuild_seconds)
                except Damaged:  # nothing of the failed batch has left the spool
                    _Pass(self._database, on_stored).run(pending, piped, self._rebuild_seconds)
        except TimeoutError:
            raise HudError(
                "another hud has held the history too long; resume or end it if it is stopped"
            ) from None

    def has_work(self) -> bool:
        """A look that takes no lock and writes nothing, for an idle HUD."""
        self._database.reopen_if_replaced()
        with suppress(FileNotFoundError):
            return bool(
                os.listdir(paths.state("spool"))
                or any(map(tails.has_grown, tails.watched(self._database)))
                or _dead_sessions(self._database)
                or _untold_news(self._database, time.time())
                or os.path.exists(paths.state("busy"))
                or os.path.exists(paths.state("dropped"))
                or repair.has_outdated(self._database)
            )
        return False


class _Pass:
    """One go over all that is pending, with the settings as they are now."""

    def __init__(self, database: Database, on_stored: Callable[[], object]) -> None:
        self._database = database
        self._on_stored = on_stored
        self._context = _context(database)
        self._levels = alert_settings()
        self._losses = Counter[Loss]()

    def run(self, pending: spool.Spool, piped: dict[str, bytes], rebuild_seconds: float) -> None:
        database = self._database
        if rebuild_seconds and chores.do_those_due(database, self._context.sites):
            self._on_stored()
        dead = _dead_sessions(database)  # before the scan, so that their last words come first
        scanned_at = time.time()
        for lot in pending.lots(self._unstored(pending), piped):
            self._store(lot)
            pending.remove(spooled.entry.name for spooled in lot.events)
        if dropped := spool.take_dropped():
            self._losses[Loss("dropped")] += dropped
        if dead or self._losses or notes.has_any(database):
            with self._batch() as batch:
                self._end(batch, dead)
                self._show_losses(batch)
        if found := _untold_news(database, scanned_at):
            with self._batch() as batch:
                for news in found:
                    batch.tell(news.session, news.agent, news.event)
        if dead:  # no hook will tidy up after them
            retention.prune(database, self._context.privacy)
        self._delete_finished_logs()
        if rebuild_seconds and repair.rebuild_outdated(database, rebuild_seconds):
            self._announce()

    @contextmanager
    def _batch(self, until: float = math.inf) -> Iterator[Batch]:
        changes_before = self._database.changes
        with self._database.transaction():
            batch = Batch(self._database, self._context, self._levels)
            yield batch
            batch.commit(until)
        self._losses += batch.unattributed
        for stretch in batch.read_logs:
            tails.blank(*stretch)
        if self._database.changes != changes_before:
            self._announce()

    def _announce(self) -> None:
        self._on_stored()
        change_signal.announce(change_signal.HISTORY)

    def _unstored(self, pending: spool.Spool) -> list[spool.Entry]:
        """A reader that was killed between storing a batch and removing its files left those behind."""
        entries = pending.scan()
        if not entries:
            return []
        stored = notes.last_batch(self._database)
        left_behind = {entry.name for entry in entries if stored.get(entry.name) == entry.mtime_ns}
        pending.remove(left_behind)
        return [entry for entry in entries if entry.name not in left_behind]

    def _store(self, lot: spool.Lot) -> None:
        with self._batch(lot.until) as batch:
            for spooled in lot.events:
                batch.add(spooled)
            if lot.events:
                entries = (spooled.entry for spooled in lot.events)
                notes.set_last_batch(self._database, {entry.name: entry.mtime_ns for entry in entries})

    def _end(self, batch: Batch, dead: list[Unended]) -> None:
        for session in dead:
            if activity.is_still_unended(self._database, session):
                batch.end_dead_session(session.id, session.agent)

    def _show_losses(self, batch: Batch) -> None:
        """They wait in a note until there is a session to show them in."""
        database = self._database
        losses = self._losses + notes.losses(database)
        latest = activity.latest(database)
        if latest is None:
            if self._losses:
                notes.keep_losses(database, losses)
            return
        now = time.time()
        for loss, count in losses.items():
            sessions = {latest}
            if loss.why == "dropped":  # they may be anyone's
                sessions.update(activity.live(database))
            for id, agent in sessions:
                batch.tell(id, agent, events.Unread(at=now, why=loss.why, size=loss.size, count=count))
        if message := notes.damage(database):
            batch.tell(latest.id, latest.agent, events.Noticed(at=now, kind="history", text=message))
        notes.clear(database)

    def _delete_finished_logs(self) -> None:
        with suppress(FileNotFoundError):
            for name in os.listdir(paths.state("logs")):
                path = paths.state("logs", name)
                if any(
                    owner.pid and not is_alive(owner.pid)
                    for owner in followed.log_owners(self._database, path)
                ):
                    os.unlink(path)


def _dead_sessions(database: Database) -> list[Unended]:
    """Unended sessions whose process is gone. A client often skips its last hook."""
    sessions = activity.ending_with_their_process(database, quiet_since=time.time() - QUIET)
    return [session for session in sessions if not (session.pid and is_alive(session.pid))]


def _untold_news(database: Database, until: float) -> list[News]:
    return [*own_status.news(database, until), *exits.news(database), *commands.news(database)]


def _context(database: Database) -> Context:
    try:
        return Context(privacy.settings(), Sites(partial(activity.project_of, database)))
    except ConfigError as error:
        raise ConfigError(f"{error} (events wait in the spool until this is put right)") from None
