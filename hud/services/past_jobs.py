"""Has the clients' logs read for an open HUD. No caller waits, and a process starts only for news."""

import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import msgspec

from hud import agents
from hud.base import error_log, privacy
from hud.base.errors import HudError
from hud.feed import any_log
from hud.history.store import History
from hud.install import targets
from hud.services import past
from hud.services.past_worker import Word

AGAIN_AFTER = 25  # seconds: a little less than lies between two snapshots of an idle HUD
SCAN = ""  # the job that is about no one session


class PastJobs:
    def __init__(self, project: str, on_change: Callable[[], object]) -> None:
        self.latest: str | None = None  # the project's, among the sessions in the logs
        self.has_hooks = True
        self.has_scanned = False
        self.problems: dict[str, str] = {}  # by job
        self._progress: dict[str, str] = {}
        self._project = project
        self._on_change = on_change
        self._due_at: dict[str, float] = {}
        self._logs_stamp = hash(())
        self._workers: list[subprocess.Popen[bytes]] = []
        self._is_stopped = False
        self._lock = threading.Lock()

    def scan(self) -> None:
        self._start(SCAN, self._scan)

    def read(self, session: str) -> None:
        self._start(session, partial(self._read, session))

    def news(self, session: str | None) -> str:
        """How far the reading of that session is, or else the scan, or what has just gone wrong."""
        for job in (session or SCAN, SCAN):
            is_recent = time.monotonic() < self._due_at.get(job, 0)
            if is_recent and (words := self._progress.get(job) or self.problems.get(job)):
                return words
        return ""

    def is_at_work(self, job: str) -> bool:
        return self._due_at.get(job) == math.inf

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            for worker in self._workers:
                worker.kill()
                worker.wait()

    def _start(self, job: str, work: Callable[[History], None]) -> None:
        with self._lock:
            if self._is_stopped or time.monotonic() < self._due_at.get(job, 0):
                return
            self._due_at[job] = math.inf
        threading.Thread(target=self._run, args=(job, work), name="past", daemon=True).start()

    def _run(self, job: str, work: Callable[[History], None]) -> None:
        try:
            with History() as history:
                work(history)
        except Exception as error:
            self.problems[job] = error_log.explain("reading the clients' logs", error)
        self._progress.pop(job, None)
        if job == SCAN:
            self.has_scanned = True
        self._due_at[job] = time.monotonic() + AGAIN_AFTER
        if not self._is_stopped:
            self._on_change()

    def _scan(self, history: History) -> None:
        stamp = _logs_stamp()
        if stamp != self._logs_stamp or SCAN in self.problems:
            self._work(SCAN)
            self._logs_stamp = stamp
        self.latest = past.latest(history, self._project)
        if self.latest:
            with suppress(HudError):  # with a client's settings, which is for `hud doctor` to tell
                self.has_hooks = any(targets.installed(agent, self._project) for agent in agents.NAMES)

    def _read(self, session: str, history: History) -> None:
        if past.is_behind(history, session, os.getpid()):
            self._work(session)

    def _work(self, job: str) -> None:
        command = [sys.executable, "-I", "-m", "hud.services.past_worker", str(os.getpid()), job]
        with self._lock:
            if self._is_stopped:
                return
            null = subprocess.DEVNULL
            worker = subprocess.Popen(command, stdin=null, stdout=subprocess.PIPE, stderr=null)
            self._workers.append(worker)
        word = Word()
        with worker:
            assert worker.stdout
            for line in worker.stdout:
                word = msgspec.json.decode(line, type=Word)
                self._progress[job] = word.progress
                self._on_change()
        with self._lock:
            self._workers.remove(worker)
        if word.problem:
            self.problems[job] = word.problem
        elif worker.returncode:
            self.problems[job] = "the reading of the clients' logs was cut short, and will go on"
        else:
            self.problems.pop(job, None)


def _logs_stamp() -> int:
    """That of no log is the hash of an empty tuple."""
    stamps = []
    for agent in agents.NAMES if privacy.settings().import_logs else ():
        logs = agents.client(agent).past_logs
        for file in logs.files() if logs else ():
            if stamp := any_log.stamp(agent, file.path):
                stamps.append((file.path, stamp))
    return hash(tuple(stamps))
