"""Starts the watcher for a HUD. Of all open HUDs one has it at a time, so that no run is told twice."""

import fcntl
import os
import subprocess
import sys
import time
from contextlib import suppress

from hud import agents
from hud.base import error_log, files, own_hooks, paths
from hud.events import ConfiguredHook
from hud.history import unsettled
from hud.history.database import Database

RESTART_PAUSE = 60  # seconds after a watcher has failed
_LAST_WORDS = 1  # seconds for it to report what it holds


class Keeper:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._spool: os.stat_result | None = None
        self._is_wanted = False
        self._looked_at: tuple[int, int] | None = None  # the state of history
        self._not_before = 0.0

    def tend(self, database: Database) -> None:
        """Call now and then: the HUD that had the watcher may have closed."""
        if sys.platform != "linux" or time.monotonic() < self._not_before:
            return
        try:
            if self._process:
                self._check(self._process)
            elif self._has_hooks_to_watch(database):
                self._start()
        except OSError as error:
            error_log.record("starting the watcher of hooks", error)
            self._not_before = time.monotonic() + RESTART_PAUSE

    def close(self) -> None:
        process = self._process
        self._process = None
        if process is None:
            return
        try:
            process.communicate(timeout=_LAST_WORDS)  # it ends when its input does
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

    def _check(self, process: subprocess.Popen[bytes]) -> None:
        if process.poll() is not None:
            self._not_before = time.monotonic() + RESTART_PAUSE
            self.close()
        elif self._spool and not os.path.samestat(self._spool, os.stat(_spool_folder())):
            self.close()

    def _has_hooks_to_watch(self, database: Database) -> bool:
        """Someone with no hooks of their own is spared the process."""
        state = (database.changes, database.foreign_changes)
        if not self._is_wanted and state != self._looked_at:
            hooks = list(unsettled.configured_hooks(database))
            if self._looked_at is None:
                hooks += _hooks_here()
            self._is_wanted = any(map(_is_watchable, hooks))
            self._looked_at = state
        return self._is_wanted

    def _start(self) -> None:
        """The watcher inherits a lock on the spool, and so holds it for exactly as long as it lives."""
        spool = os.open(_spool_folder(), os.O_RDONLY | os.O_DIRECTORY)
        try:
            with suppress(BlockingIOError):
                fcntl.flock(spool, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._spool = os.fstat(spool)
                self._process = subprocess.Popen(
                    [sys.executable, "-I", "-m", "hud.feed.watcher"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[spool],
                    start_new_session=True,  # Ctrl-Z in this HUD must not stop it for the others
                )
        finally:
            os.close(spool)


def _spool_folder() -> str:
    return files.private_dir(paths.state("spool"))


def _hooks_here() -> list[ConfiguredHook]:
    """Those of a session that is yet to start, so that its first event is not missed."""
    from hud.agents import discovery

    hooks = []
    with suppress(FileNotFoundError):  # the folder has been removed
        for agent in agents.NAMES:
            hooks += discovery.configured_hooks(agent, discovery.starting_folder(agent, os.getcwd()))
    return hooks


def _is_watchable(hook: ConfiguredHook) -> bool:
    return hook.type == "command" and not hook.disabled and not own_hooks.name_of(hook.command)
