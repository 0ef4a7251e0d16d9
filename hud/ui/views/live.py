"""The four panels: one above the other in a side pane, a grid when there is room."""

from typing import TYPE_CHECKING, Any

from textual.geometry import Region

from hud.ui import layout
from hud.ui.board import Placement
from hud.ui.panel import Panel
from hud.ui.panels.checkpoints import Checkpoints
from hud.ui.panels.checks import Checks
from hud.ui.panels.document import Document
from hud.ui.panels.hook_timings import HookTimings
from hud.ui.panels.output_sizes import OutputSizes
from hud.ui.panels.tools import Tools
from hud.ui.panels.turn import TurnBar
from hud.ui.snapshot import Snapshot
from hud.ui.view import View

if TYPE_CHECKING:
    from hud.history.store import History
    from hud.ui.app import HudApp
    from hud.ui.details.sheet import Sheet

FOUR_PANELS = 8  # rows: a heading and one row each


class LiveTab(View):
    starts_focused = False

    def __init__(self, app: "HudApp") -> None:
        super().__init__(app)
        self._turn, self._checks, self._welcome = TurnBar(), Checks(), Document()
        self._four: list[Panel[Any]] = [Tools(), HookTimings(), OutputSizes(), Checkpoints()]
        self.panels = [*self._four, self._turn, self._checks, self._welcome]

    def show(self, snapshot: Snapshot) -> None:
        scrolled = [panel for panel in self.panels if panel.top]
        super().show(snapshot)
        for panel in self.panels:  # left alone, a list shows its newest rows
            if panel is not self.focus and panel not in scrolled:
                panel.cursor = panel.top = 0
        if snapshot.session is None:
            self.app.slow.ask(
                "welcome", self._advice, lambda sheet: self._welcome.load(sheet, keep_place=True)
            )

    def place(self, region: Region) -> list[Placement]:
        tools, hooks, outputs, checkpoints = self._four
        if self.app.snapshot.session is None:
            if region.height < self._welcome.height_wanted(region.width) + FOUR_PANELS:
                return [(self._welcome, region)]
            above: list[Panel[Any]] = [self._welcome]
        else:
            self._turn.compact = region.height < FOUR_PANELS + 6
            above = [self._turn, self._checks]
        wide, placed = region.width >= layout.WIDE, []
        spare = region.height - FOUR_PANELS // (2 if wide else 1)
        for panel in sorted(above, key=lambda panel: panel is self._turn and self._turn.compact):
            if 0 < (height := panel.height_wanted(region.width)) <= spare:
                taken, region = region.split_horizontal(height)
                placed.append((panel, taken))
                spare -= height
        if placed and spare >= 10:
            region = region.shrink((1, 0, 0, 0))
        if not wide:
            return placed + layout.stack(self._four, region, tools)
        left, right = layout.halves(region, 0.5)
        placed += layout.stack([tools, checkpoints], left, tools)
        return placed + layout.above(hooks, outputs, right, 0.6)

    def _advice(self, history: "History") -> "Sheet":
        from hud.ui.details.welcome import welcome

        return welcome(history, self.app.source)
