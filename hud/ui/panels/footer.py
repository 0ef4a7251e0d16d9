"""The tabs, the keys that apply now, and what the last one did."""

from collections.abc import Sequence

from hud.ui.lines import Line, fit, width_of, wrap
from hud.ui.panel import Drawing

Button = tuple[Line, str]  # and the key that a click on it stands for

BOTH_IN_ONE_LINE = 130
_HELP: Button = ([(" ?", "accent"), (" help ", "muted")], "?")


class Footer(Drawing):
    def __init__(self, tabs: Sequence[str]) -> None:
        super().__init__()
        self._tabs = tabs
        self._rows: list[list[Button]] = []
        self.tab = 0
        self.hints: Sequence[tuple[str, str]] = ()  # key, what it does
        self.message: Line = []
        self.compact = False

    def key_at(self, x: int, y: int) -> str:
        for line, key in self._rows[y] if y < len(self._rows) else ():
            if (x := x - width_of(line)) < 0:
                return key
        return ""

    def height_wanted(self, width: int) -> int:
        return len(self._buttons(width))

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        self._rows = self._buttons(width)[-height:]
        lines = [fit([span for line, _ in row for span in line], width) for row in self._rows]
        return [*lines[:-1], [(text, f"bar {style}") for text, style in lines[-1]]]

    def _buttons(self, width: int) -> list[list[Button]]:
        tabs = self._tab_buttons(width - 3)
        room = width - _width(tabs)
        said = (
            [[([(" ", ""), *line], "")] for line in wrap(self.message, width - 2)][:4] if self.message else []
        )
        if width >= BOTH_IN_ONE_LINE:
            right = [*self._hint_buttons(room - _width([_HELP])), _HELP]
        else:
            right = [_HELP if room >= _width([_HELP]) else ([(" ? ", "accent")], "?")]
            said = said or ([] if self.compact else [self._hint_buttons(width)])
        return [*said, [*tabs, ([(" " * (room - _width(right)), "")], ""), *right]]

    def _hint_buttons(self, width: int) -> list[Button]:
        buttons: list[Button] = []
        for key, words in self.hints:
            button = [(f" {'esc' if key == 'escape' else key}", "accent"), (f" {words} ", "muted")], key
            if _width([*buttons, button]) <= width:
                buttons.append(button)
        return buttons

    def _tab_buttons(self, width: int) -> list[Button]:
        """Where they don't all fit, those around the current one, with arrows to the rest."""
        every: list[Button] = [
            ([(f" {name} ", "accent bold current" if place == self.tab else "muted")], str(place + 1))
            for place, name in enumerate(self._tabs)
        ]
        first, last = 0, len(every)
        while True:
            before = [([(" ‹", "muted")], str(first))] * (first > 0)
            after = [([("› ", "muted")], str(last + 1))] * (last < len(every))
            if _width(shown := [*before, *every[first:last], *after]) <= width or last - first == 1:
                return shown
            if last - 1 - self.tab > 1 or first == self.tab:
                last -= 1
            else:
                first += 1


def _width(buttons: list[Button]) -> int:
    return sum(width_of(line) for line, _ in buttons)
