"""Moves what is pending into history. Any HUD or command may do it, under one lock: there is no daemon."""

import json
import math
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from hud import events
from hud.agents.decoding import Context
from hud.base import files, news, paths, privacy
from hud.base.errors import ConfigError, HudError
from hud.base.liveness import is_alive
from hud.base.secret_paths import SecretPaths
from hud.feed import spool, tails
from hud.feed.batch import Batch
from hud.feed.fifo import Fifo
from hud.history import retention
from hud.history.database import SET_ASIDE, Damaged, Database
from hud.history.journal import alert_settings

LOCK_WAIT = 60
# A pid that was never seen alive may be a short-lived wrapper's, so its session must also have gone quiet.
QUIET = 120

_STORED = "stored"  # the note that lists the last batch's spool files
_HOMELESS = "homeless"  # the note that holds losses until there is a session to show them in


def ingest_pending(fifo: Fifo | None = None, wait: float = LOCK_WAIT) -> None:
    """Drain the spool and the transcripts once. Raises ConfigError rather than guess what may be kept."""
    with closing(Database()) as database:
        Ingester(database, fifo).run(wait=wait)


def tidy() -> None:
    """Apply the limits on history's age and size."""
    with closing(Database()) as database, files.locked(paths.state("lock"), LOCK_WAIT):
        retention.prune(database, privacy.settings())


class Ingester:
    def __init__(self, database: Database, fifo: Fifo | None = None) -> None:
        self._database, self._fifo = database, fifo

    def run(self, on_stored: Callable[[], object] = lambda: None, wait: float = LOCK_WAIT) -> None:
        try:
            with files.locked(paths.state("lock"), wait), closing(spool.Spool()) as pending:
                piped = self._fifo.drain() if self._fifo else {}
                self._database.reopen_if_replaced()
                try:
                    self._ingest(pending, piped, on_stored)
                except Damaged:  # nothing of the failed batch has left the spool
                    self._ingest(pending, piped, on_stored)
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
                or any(map(tails.has_grown, tails.followed(self._database)))
                or self._departed()
                or os.path.exists(paths.state("busy"))
                or os.path.exists(paths.state("dropped"))
            )
        return False

    def _ingest(self, pending: spool.Spool, piped: dict[str, bytes], on_stored: Callable[[], object]) -> None:
        departed = self._departed()  # before the scan, so that their last words come first
        entries, context, settings = self._unstored(pending), _context(), alert_settings()
        homeless: Counter[tuple[str, int]] = Counter()

        def store(fill: Callable[[Batch], object], until: float = math.inf) -> bool:
            before = self._database.connection.total_changes
            with self._database.transaction():
                fill(batch := Batch(self._database, context))
                more = batch.commit(until, settings)
            homeless.update(batch.homeless)
            for log in batch.read_logs:
                tails.blank(*log)
            if self._database.connection.total_changes != before:
                on_stored()
                news.announce(news.HISTORY)
            return more

        for parcels, is_last in pending.batches(entries, piped):
            until = math.inf if is_last or not parcels else parcels[-1].entry.mtime_ns / 1e9
            more = store(partial(self._add_parcels, parcels), until)
            pending.remove(parcel.entry.name for parcel in parcels)
            while more:
                more = store(lambda _: None, until)
        homeless["dropped", 0] += spool.take_dropped()
        if +homeless or departed or self._database.value("SELECT 1 FROM notes WHERE name != ?", [_STORED]):
            store(lambda batch: self._add_own_findings(batch, +homeless, departed))
        if departed:  # no SessionEnd hook will tidy up after them
            retention.prune(self._database, context.privacy)
        self._delete_finished_logs()

    def _unstored(self, pending: spool.Spool) -> list[spool.Entry]:
        """A reader that was killed between storing a batch and removing its files left those behind."""
        entries = pending.scan()
        stored = json.loads(self._database.note(_STORED) or "{}") if entries else {}
        left_behind = {entry.name for entry in entries if stored.get(entry.name) == entry.mtime_ns}
        pending.remove(left_behind)
        return [entry for entry in entries if entry.name not in left_behind]

    def _add_parcels(self, parcels: list[spool.Parcel], batch: Batch) -> None:
        for parcel in parcels:
            batch.add(parcel)
        if parcels:
            self._database.set_note(_STORED, json.dumps({p.entry.name: p.entry.mtime_ns for p in parcels}))

    def _departed(self) -> list[tuple[str, str, int]]:
        """Unended sessions whose process is gone. SessionEnd is often skipped."""
        query = (
            "SELECT id, agent, pid FROM sessions"
            " WHERE status != 'ended' AND (pid_seen_alive = pid OR active_at < ?)"
        )
        found = self._database.rows(query, [time.time() - QUIET])
        return [(id, agent, pid) for id, agent, pid in found if not (pid and is_alive(pid))]

    def _add_own_findings(
        self, batch: Batch, homeless: Counter[tuple[str, int]], departed: list[tuple[str, str, int]]
    ) -> None:
        database, now = self._database, time.time()
        for id, agent, pid in departed:
            query = "SELECT active_at FROM sessions WHERE id = ? AND pid IS ? AND status != 'ended'"
            if last_heard := database.value(query, [id, pid]):
                batch.tell(id, agent, events.SessionEnded(at=last_heard, reason="gone"))
        for why, size, count in json.loads(database.note(_HOMELESS) or "[]"):
            homeless[why, size] += count
        latest = database.rows("SELECT id, agent FROM sessions ORDER BY active_at DESC LIMIT 1")
        if not latest:
            if homeless:
                database.set_note(_HOMELESS, json.dumps([[*kind, count] for kind, count in homeless.items()]))
            return
        live = database.rows("SELECT id, agent FROM sessions WHERE status != 'ended'")
        for (why, size), count in homeless.items():
            for id, agent in {*latest, *live} if why == "dropped" else latest:
                batch.tell(id, agent, events.Unread(at=now, why=why, size=size, count=count))  # type: ignore[arg-type]
        if message := database.note(SET_ASIDE):
            batch.tell(latest[0][0], latest[0][1], events.Noticed(at=now, kind="history", text=message))
        database.rows("DELETE FROM notes WHERE name != ?", [_STORED])

    def _delete_finished_logs(self) -> None:
        with suppress(FileNotFoundError):
            for name in os.listdir(paths.state("logs")):
                path = paths.state("logs", name)
                pid = self._database.value(
                    "SELECT pid FROM tails JOIN sessions ON session = key WHERE path = ?", [path]
                )
                if pid and not is_alive(pid):
                    os.unlink(path)


def _context() -> Context:
    try:
        return Context(privacy.settings(), SecretPaths())
    except ConfigError as error:
        raise ConfigError(f"{error} (events wait in the spool until this is put right)") from None
