"""What the UI thread must not wait for: Textual workers that run on a thread with its own History."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from textual.dom import DOMNode

from hud.base.errors import HudError
from hud.history.store import History

Result = TypeVar("Result")


class Lane:
    """One thread, because a SQLite connection belongs to one, and so that results come in order."""

    def __init__(self, name: str, database: str | None) -> None:
        self._database = database
        self._history: History | None = None
        self._thread = ThreadPoolExecutor(1, name)

    def run(
        self, node: DOMNode, group: str, job: Callable[[History], Result], then: Callable[[Result], object]
    ) -> None:
        """Run `job`, and have `node` call `then` with its result, unless `node` has closed.

        It cancels the group's job that still waits. One that has begun delivers its result, or a stream of
        events would keep a slow search from ever showing.
        """
        app = node.app

        def run_and_deliver() -> None:
            try:
                node.call_later(then, job(self._open()))
            except (HudError, OSError) as error:
                app.call_later(app.notify, str(error), severity="error")

        async def work() -> None:
            await asyncio.get_running_loop().run_in_executor(self._thread, run_and_deliver)

        node.run_worker(work, group, group, description=group, exclusive=True)  # type: ignore[arg-type]

    def close(self) -> None:
        """A job that has begun, such as a restore, ends before the process does."""
        self._thread.submit(self._close_history)
        self._thread.shutdown(wait=False)

    def _open(self) -> History:
        if self._history is None:
            self._history = History(self._database)
        self._history.database.reopen_if_replaced()
        return self._history

    def _close_history(self) -> None:
        if self._history:
            self._history.database.close()
