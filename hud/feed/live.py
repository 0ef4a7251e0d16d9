"""Keeps history current for as long as a HUD is open."""

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from hud.base import news
from hud.base.errors import HudError
from hud.feed import tails
from hud.feed.fifo import Fifo
from hud.feed.ingest import Ingester
from hud.history.database import Database

TICK = 1.0  # seconds between looks for what sends no signal: a dead agent, a removed FIFO, a new folder
QUIET_TICK, QUIET_AFTER = 4.0, 10.0  # those looks are most of what an idle HUD costs


class LiveFeed:
    """Ingests in a thread of its own, woken by the FIFO and by changes to the tailed files.

    `on_change` is called from that thread after any process has changed history or checkpoints. It gets
    the reason while nothing can be ingested, and "" otherwise.
    """

    def __init__(self, on_change: Callable[[str], object]) -> None:
        self._on_change = on_change
        self._stopping = False
        self._checkpoints_changed = threading.Event()
        self._wake_reader, self._wake_writer = os.pipe()
        os.set_blocking(self._wake_writer, False)
        self._folders: frozenset[str] = frozenset()
        self._watcher: tuple[threading.Thread, threading.Event] | None = None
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
                with closing(Database()) as database, Fifo() as fifo:
                    self._follow(database, fifo)
            except (HudError, OSError) as error:
                self._on_change(str(error))
                time.sleep(TICK)

    def _follow(self, database: Database, fifo: Fifo) -> None:
        ingester = Ingester(database, fifo)
        ingester.run(lambda: self._on_change(""))
        version, next_look, stirred_at = None, 0.0, time.monotonic()
        while not self._stopping:
            if (latest := database.value("PRAGMA data_version")) != version:  # counts other processes' writes
                version, stirred_at = latest, time.monotonic()
                self._on_change("")
            if self._checkpoints_changed.is_set():
                self._checkpoints_changed.clear()
                self._on_change("")
            if time.monotonic() >= next_look:
                next_look = time.monotonic() + TICK
                self._watch(database)
                if not fifo.is_current():
                    fifo.reopen()
            tick = QUIET_TICK if time.monotonic() - stirred_at > QUIET_AFTER else TICK
            ready, _, _ = select.select([fifo.descriptor, self._wake_reader], [], [], tick)
            if self._wake_reader in ready:
                os.read(self._wake_reader, 4096)
            if fifo.descriptor in ready or ingester.has_work():
                stirred_at = time.monotonic()
                ingester.run(lambda: self._on_change(""))

    def _watch(self, database: Database) -> None:
        wanted = {news.folder(), *(os.path.dirname(tail.path) for tail in tails.followed(database))}
        folders = frozenset(filter(os.path.isdir, wanted))
        if folders != self._folders and not self._stopping:
            self._stop_watcher()
            self._folders, stop = folders, threading.Event()
            thread = threading.Thread(
                target=self._watch_folders, args=(folders, stop), name="watch", daemon=True
            )
            self._watcher = thread, stop
            thread.start()

    def _stop_watcher(self) -> None:
        if watcher := self._watcher:
            watcher[1].set()
            if self._stopping:  # its native code must not outlive the interpreter
                watcher[0].join(timeout=1)

    def _watch_folders(self, folders: frozenset[str], stop: threading.Event) -> None:
        import watchfiles  # after the first paint

        # Where the system has no watch left to give, the tick still finds what was added.
        with suppress(OSError, RuntimeError):
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                debounce=100,
                step=200,  # it wakes this often, to look at `stop`
                stop_event=stop,
                rust_timeout=0,
                recursive=False,
            ):
                if any(os.path.basename(path) == news.CHECKPOINTS for _, path in changes):
                    self._checkpoints_changed.set()
                self._wake()
