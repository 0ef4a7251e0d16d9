"""Browse and search all sessions."""

from functools import partial
from typing import TYPE_CHECKING

from hud.history.store import SessionRow
from hud.ui.panels.sessions import Sessions
from hud.ui.snapshot import Snapshot
from hud.ui.view import View

if TYPE_CHECKING:
    from hud.ui.app import HudApp

SEARCH_AGAIN_AFTER = 10  # seconds: a search reads every call of every session


class SessionsTab(View):
    def __init__(self, app: "HudApp") -> None:
        super().__init__(app)
        self._list = Sessions()
        self.panels = [self._list]
        self.search = ""
        self._asked, self._asked_at = "", 0.0

    def show(self, snapshot: Snapshot) -> None:
        super().show(snapshot)
        if not self._asked or snapshot.now - self._asked_at > SEARCH_AGAIN_AFTER:
            self._ask()

    def moved(self) -> None:
        if (self.search or "").strip() != self._asked:
            self._ask()

    def _ask(self) -> None:
        words = self._asked = (self.search or "").strip()
        self._asked_at = self.app.snapshot.now
        self.app.slow.ask("sessions", lambda history: history.sessions(words), partial(self._fill, words))

    def _fill(self, words: str, rows: list[SessionRow]) -> None:
        if words == self._asked:
            self._list.searched = words
            self._list.empty = "No session matches." if words else "No session yet."
            self._list.replace(rows)
