"""A thread that does what the UI thread must not wait for."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from hud.base.errors import HudError
from hud.history.store import History

Result = TypeVar("Result")
Deliver = Callable[[Hashable, Callable[[], object]], object]


class Worker:
    """Runs jobs in turn, with a History of its own. A job supersedes a queued one of the same topic."""

    def __init__(self, database: str | None, deliver: Deliver, complain: Callable[[str], object]) -> None:
        """`deliver` must get its function called on the UI thread."""
        self._database, self._deliver, self._complain = database, deliver, complain
        self._queued: dict[Hashable, tuple[Callable[[History], Any], Callable[[Any], object]]] = {}
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._running = self._stopping = False

    @property
    def is_busy(self) -> bool:
        with self._changed:
            return bool(self._queued or self._running)

    def ask(
        self, topic: Hashable, job: Callable[[History], Result], then: Callable[[Result], object]
    ) -> None:
        with self._changed:
            self._queued[topic] = job, then
            self._changed.notify()
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
                self._thread.start()

    def stop(self, patience: float | None) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        if self._thread:
            self._thread.join(patience)

    def _run(self) -> None:
        history = None
        while True:
            with self._changed:
                self._running = False
                self._changed.wait_for(lambda: self._queued or self._stopping)
                if self._stopping:
                    break
                topic = next(iter(self._queued))
                (job, then), self._running = self._queued.pop(topic), True
            try:
                history = history or History(self._database)
                history.database.reopen_if_replaced()
                self._deliver(topic, partial(then, job(history)))
            except (HudError, OSError) as error:
                self._deliver(topic, partial(self._complain, str(error)))
            except Exception as bug:
                # On the UI thread it ends the app with a traceback; here it would freeze it.
                self._deliver(object(), partial(_raise, bug))
        if history:
            history.database.close()


def _raise(error: Exception) -> None:
    raise error
