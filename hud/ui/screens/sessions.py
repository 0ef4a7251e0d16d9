"""Browse and search all sessions."""

from functools import partial

from textual.app import ComposeResult

from hud.history.store import SessionRow
from hud.ui.context import Context
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.sessions import Sessions

SEARCH_AGAIN_AFTER = 10  # seconds: a search reads every call of every session


class SessionsTab(HudScreen):
    search = ""

    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._list = Sessions(classes="main")
        self._asked = ""
        self._asked_at = 0.0

    def compose_body(self) -> ComposeResult:
        yield self._list

    def update(self, snapshot: Snapshot) -> None:
        if not self._asked or snapshot.now - self._asked_at > SEARCH_AGAIN_AFTER:
            self._ask()

    def moved(self) -> None:
        if self.search.strip() != self._asked:
            self._ask()

    def _ask(self) -> None:
        words = self._asked = self.search.strip()
        self._asked_at = self.hud.snapshot.now
        fill = partial(self._fill, words)
        self.hud.queries.run(self, "sessions", lambda history: history.sessions(words), fill)

    def _fill(self, words: str, rows: list[SessionRow]) -> None:
        if words == self._asked:
            self._list.searched = words
            self._list.empty = "No session matches." if words else "No session yet."
            self._list.replace(rows)
            self.refresh_bindings()
