"""Says so when the screen shows something other than the user's own session, as it happens."""

from hud.ui.lines import Line
from hud.ui.widgets.painted import Drawing


class Banner(Drawing):
    words = ""

    def lines(self, width: int) -> list[Line]:
        return [[(self.words, "muted")]] if self.words else []

    def draw(self, width: int, height: int) -> list[Line]:
        return [[(text, f"bar {style}") for text, style in line] for line in super().draw(width, height)]
