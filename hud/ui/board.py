"""The one widget: panels side by side, painted as one frame, of which only the changed lines are sent."""

from collections.abc import Sequence
from typing import Any

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from hud.ui.lines import Line
from hud.ui.panel import Panel
from hud.ui.theme import Theme

Placement = tuple[Panel[Any], Region]


class Board(Widget):
    ALLOW_SELECT = False

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._placements: Sequence[Placement] = ()
        self.lines: list[Line] = []

    def paint(self, placements: Sequence[Placement], focus: Panel[Any] | None, theme: Theme) -> None:
        width, height = self.app.size
        lines: list[Line] = [[] for _ in range(height)]
        ends = [0] * height
        for panel, (x, top, across, down) in sorted(placements, key=lambda placed: placed[1].x):
            if across < 4 or down < 1:
                continue
            for y, line in zip(range(top, height), panel.draw(across, down, panel is focus), strict=False):
                lines[y] += [(" " * (x - ends[y]), ""), *line]
                ends[y] = x + across
        for line, end in zip(lines, ends, strict=True):
            line.append((" " * (width - end), ""))
        before, self.lines, self._placements = self.lines, lines, placements
        if theme is not self._theme or len(before) != height:
            self._theme = theme
            self.refresh()
        elif changed := [Region(0, y, width, 1) for y in range(height) if lines[y] != before[y]]:
            self.refresh(*changed)

    def panel_at(self, x: int, y: int) -> Placement | None:
        return next((placed for placed in self._placements if placed[1].contains(x, y)), None)

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
        return Strip(self._theme.segments(line)).simplify().adjust_cell_length(self.size.width)
