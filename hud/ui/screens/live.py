"""The four panels: one above the other in a side pane, and in two columns when there is room."""

from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from hud.history.store import History
from hud.ui.details.sheet import Sheet
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.checkpoints import Checkpoints
from hud.ui.widgets.checks import Checks
from hud.ui.widgets.document import Document
from hud.ui.widgets.hook_timings import HookTimings
from hud.ui.widgets.output_sizes import OutputSizes
from hud.ui.widgets.tools import Tools
from hud.ui.widgets.turn import TurnBar


class LiveTab(HudScreen):
    def compose_body(self) -> ComposeResult:
        self._welcome = Document(id="welcome")
        yield self._welcome
        yield TurnBar()
        yield Checks()
        yield Widget(Tools(), HookTimings(), OutputSizes(), Checkpoints(), id="panels")

    def update(self, snapshot: Snapshot) -> None:
        self.set_class(snapshot.session is None, "-empty")
        if snapshot.session is None:
            self.hud.queries.run(self, "welcome", self._advice, partial(self._welcome.load, keep_place=True))

    def _advice(self, history: History) -> Sheet:
        from hud.ui.details.welcome import welcome

        return welcome(history, self.hud.source)
