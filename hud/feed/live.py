"""Keeps history current for as long as a HUD is open."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple

from hud.base import change_signal, error_log
from hud.feed import own_status, tails
from hud.feed.fifo import Fifo
from hud.feed.ingest import Ingester
from hud.feed.interruptions import Interruptions
from hud.feed.watcher.keeper import Keeper
from hud.history.database import Database

TICK = 1.0  # seconds between looks for what sends no signal: a dead agent, a removed FIFO, a new folder
QUIET_TICK = 4.0  # those looks are most of what an idle HUD costs
QUIET_AFTER = 10.0
REBUILD_SECONDS = 0.2  # spent on outdated sessions between two looks at new events
LOCK_WAIT = 10  # seconds for which another hud may hold the history before we say so
MAX_PAUSE = 8.0  # seconds between new starts, while an error keeps coming back
BUG_SHOWN = 60  # seconds: the feed may be over a bug sooner than anyone can read of it


class _Watcher(NamedTuple):
    thread: threading.Thread
    stop: threading.Event


class LiveFeed:
    """Ingests in a thread of its own, woken by the FIFO and by changes to the tailed files.

    `on_change` is called from that thread after any process has changed history or checkpoints. It gets
    the reason while nothing can be ingested, and "" otherwise. No error ends the thread: it starts afresh.
    """

    def __init__(self, on_change: Callable[[str], object]) -> None:
        self._on_change = on_change
        self._stopping = False
        self._pause = TICK
        self._bug = ""
        self._bug_shown_until = 0.0
        self._interruptions = Interruptions()
        self._hook_watcher = Keeper()
        self._checkpoints_changed = threading.Event()
        self._wake_reader, self._wake_writer = os.pipe()
        os.set_blocking(self._wake_writer, False)
        self._folders: frozenset[str] = frozenset()
        self._watcher: _Watcher | None = None
        self._thread = threading.Thread(target=self._run, name="feed", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Take in the last events, then end. A long backlog is left for the next reader."""
        self._stopping = True
        self._wake()
        self._thread.join(timeout=1.5)
        self._stop_watcher()

    def _wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._wake_writer, b"!")

    def _run(self) -> None:
        while not self._stopping:
            try:
                with closing(Database()) as database, Fifo() as fifo, closing(self._hook_watcher):
                    self._follow(database, fifo)
            except Exception as error:
                self._report(error)
                time.sleep(self._pause)

    def _report(self, error: Exception) -> None:
        problem = error_log.explain("reading events", error)
        if not error_log.is_expected(error):
            self._bug = problem
            self._bug_shown_until = time.monotonic() + BUG_SHOWN
            self._pause = min(self._pause * 2, MAX_PAUSE)
        try:
            self._on_change(problem)
        except Exception as second_error:
            error_log.record("showing an error", second_error)

    def _announce(self) -> None:
        if self._bug and time.monotonic() > self._bug_shown_until:
            self._bug = ""
            self._pause = TICK
        self._on_change(self._bug)

    def _follow(self, database: Database, fifo: Fifo) -> None:
        ingester = Ingester(database, fifo, REBUILD_SECONDS)
        ingester.run(self._announce, LOCK_WAIT)
        foreign_changes = None
        next_look = 0.0
        stirred_at = time.monotonic()
        while not self._stopping:
            if (latest := database.foreign_changes) != foreign_changes:
                foreign_changes = latest
                stirred_at = time.monotonic()
                self._announce()
            self._announce_other_changes()
            if time.monotonic() - stirred_at < TICK:
                self._interruptions.handle_new(database)
            if time.monotonic() >= next_look:
                next_look = time.monotonic() + TICK
                self._watch(database)
                self._hook_watcher.tend(database)
                if not fifo.is_current():
                    fifo.reopen()
            is_quiet = time.monotonic() - stirred_at > QUIET_AFTER
            if self._wait(fifo, QUIET_TICK if is_quiet else TICK) or ingester.has_work():
                stirred_at = time.monotonic()
                ingester.run(self._announce, LOCK_WAIT)

    def _announce_other_changes(self) -> None:
        if self._checkpoints_changed.is_set() or self._bug:
            self._checkpoints_changed.clear()
            self._announce()

    def _wait(self, fifo: Fifo, seconds: float) -> bool:
        """Returns whether the FIFO has something."""
        ready, _, _ = select.select([fifo.descriptor, self._wake_reader], [], [], seconds)
        if self._wake_reader in ready:
            os.read(self._wake_reader, 4096)
        return fifo.descriptor in ready

    def _watch(self, database: Database) -> None:
        files = [tail.path for tail in tails.watched(database)] + own_status.paths(database)
        wanted = {change_signal.folder(), *map(os.path.dirname, files)}
        folders = frozenset(filter(os.path.isdir, wanted))
        if folders == self._folders or self._stopping:
            return
        self._stop_watcher()
        self._folders = folders
        stop = threading.Event()
        thread = threading.Thread(target=self._watch_folders, args=(folders, stop), name="watch", daemon=True)
        self._watcher = _Watcher(thread, stop)
        thread.start()

    def _stop_watcher(self) -> None:
        if watcher := self._watcher:
            watcher.stop.set()
            if self._stopping:  # its native code must not outlive the interpreter
                watcher.thread.join(timeout=1)

    def _watch_folders(self, folders: frozenset[str], stop: threading.Event) -> None:
        """Without this thread the tick still finds what was added, only later."""
        try:
            self._wake_at_changes(folders, stop)
        except (OSError, RuntimeError) as error:  # the system has no watch left to give
            error_log.record("watching files", error)
        except Exception as error:
            self._report(error)

    def _wake_at_changes(self, folders: frozenset[str], stop: threading.Event) -> None:
        import watchfiles  # after the first paint

        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=100,
            step=200,  # it wakes this often, to look at `stop`
            stop_event=stop,
            rust_timeout=0,
            recursive=False,
        ):
            if any(os.path.basename(path) == change_signal.CHECKPOINTS for _, path in changes):
                self._checkpoints_changed.set()
            self._wake()
