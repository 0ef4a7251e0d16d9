"""Plays a session's events into a scratch history, through the reducer that the live view uses."""

import os
import shutil
import tempfile
from contextlib import suppress
from typing import Self

from hud.base import files, paths
from hud.base.liveness import is_alive
from hud.events import Event
from hud.history.journal import Journal, alert_settings
from hud.history.store import History
from hud.state.model import Session

LONGEST_PAUSE = 3  # seconds of the viewer's time: a lunch break is not played out
MOST_AT_ONCE = 2000  # events


def remove_abandoned() -> None:
    """Delete the scratch histories of replays that were killed."""
    with suppress(FileNotFoundError):
        for name in os.listdir(paths.state("replays")):
            pid = name.partition("-")[0]
            if not (pid.isdecimal() and is_alive(int(pid))):
                shutil.rmtree(paths.state("replays", name), ignore_errors=True)


class Replay:
    """Show `history` as if it were live, with `clock` for the present, and call `advance` as time passes."""

    def __init__(self, source: History, session: Session, speed: float = 1) -> None:
        self.session_id = session.id
        self.speed = speed
        self.paused = False
        self._original = session
        remove_abandoned()
        parent = files.private_dir(paths.state("replays"))
        self._folder = tempfile.TemporaryDirectory(prefix=f"{os.getpid()}-", dir=parent)
        self.history = History(os.path.join(self._folder.name, "history.db"))
        self._events = source.events(session.id)
        self._next: Event | None = next(self._events, None)
        self._played = 0
        self._levels = alert_settings()
        self.clock = self._next.at if self._next else session.started_at
        self.advance(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.history.database.close()
        self._folder.cleanup()

    @property
    def finished(self) -> bool:
        return self._next is None

    @property
    def progress(self) -> float:
        return 1 if self.finished else self._played / max(self._original.events, 1)

    def advance(self, seconds: float) -> bool:
        """Let that much of the viewer's time pass, in bounded work. True if anything happened."""
        if self.paused or self._next is None:
            return False
        self.clock = max(self.clock + seconds * self.speed, self._next.at - LONGEST_PAUSE * self.speed)
        due = self._take_due()
        if not due:
            return False
        if self.finished:
            self.clock = min(self.clock, max(event.at for event in due))
        self._play(due)
        return True

    def _take_due(self) -> list[Event]:
        due: list[Event] = []
        while self._next and self._next.at <= self.clock and len(due) < MOST_AT_ONCE:
            due.append(self._next)
            self._next = next(self._events, None)
        return due

    def _play(self, events: list[Event]) -> None:
        database = self.history.database
        session = self._original
        with database.transaction():
            Journal.open(database, session.id, session.agent, session.started_at, self._levels).append(events)
        self._played += len(events)
