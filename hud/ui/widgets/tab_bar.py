"""The last rows: the tabs by name, and Textual's footer beside or under them."""

from collections.abc import Mapping
from typing import NamedTuple

from textual import events
from textual.widget import Widget

from hud.ui import sizes
from hud.ui.lines import Line, fit, width_of
from hud.ui.tabs import TABS
from hud.ui.widgets.painted import Painted

LEAST_FOR_HINTS = 26  # columns
ENOUGH_FOR_HINTS = 70


class Form(NamedTuple):
    """A way to write the tabs' names."""

    padding: int = 0  # on each side of a name
    short_names: Mapping[str, str] = {}

    def text(self, tab: str) -> str:
        name = self.short_names.get(tab, tab.title())
        return name.center(len(name) + 2 * self.padding)

    @property
    def gap(self) -> int:
        """Before each name."""
        return 0 if self.padding else 1

    @property
    def width(self) -> int:
        return sum(self.gap + len(self.text(tab)) for tab in TABS)


PADDED = Form(padding=1)
TIGHT = Form()
SHORT = Form(short_names={"timeline": "Time", "checkpoints": "Ckpts"})  # for a side pane of 45 columns


class Label(NamedTuple):
    tab: str
    text: str
    x: int
    y: int

    @property
    def end(self) -> int:
        return self.x + len(self.text)


class TabBar(Painted):
    ALLOW_SELECT = False

    _hints: Widget | None = None

    def on_resize(self) -> None:
        self.app.call_after_refresh(self._place_hints)  # the app gets to it after its first paint

    def _place_hints(self) -> None:
        from hud.ui.widgets.hints import Hints

        if not (self.is_attached and self.is_running):
            return
        if self._hints is None:
            self._hints = Hints()
            self.mount(self._hints)
        width = self.outer_size.width
        is_beside = self._hints_fit_beside(width)
        left = self._labels(width)[-1].end if is_beside else 0
        self._hints.set_class(is_beside and width >= 2 * LEAST_FOR_HINTS, "-beside")
        self._hints.styles.width = max(width - left, 0)
        self._hints.styles.offset = (left, 0)

    def on_click(self, event: events.Click) -> None:
        x, y = event.screen_offset - self.region.offset
        for label in self._labels(self.outer_size.width):
            if y == label.y and label.x <= x < label.end:
                self.app.call_later(self.app.run_action, f"tab('{label.tab}')")

    def height_wanted(self, width: int) -> int:
        rows = self._labels(width)[-1].y + 1
        return rows if self._hints_fit_beside(width) else rows + 1

    def draw(self, width: int, height: int) -> list[Line]:
        lines: list[Line] = [[] for _ in range(self.height_wanted(width))]
        for label in self._labels(width):
            is_current = label.tab == self.app.current_mode
            line = lines[label.y]
            line.append((" " * (label.x - width_of(line)), ""))
            line.append((label.text, "accent bold current" if is_current else "muted"))
        return [[(text, f"bar {style}") for text, style in fit(line, width)] for line in lines]

    def _labels(self, width: int) -> list[Label]:
        """On as many rows as it takes. A strip has but one, for the current tab if not for all."""
        form = self._form(width)
        labels: list[Label] = []
        x = y = 0
        for tab in TABS:
            label = Label(tab, form.text(tab), x + form.gap, y)
            if x and label.end > width:
                label = label._replace(x=form.gap, y=y + 1)
            labels.append(label)
            x, y = label.end, label.y
        if self.is_in_a_strip and (y or width - x < LEAST_FOR_HINTS):
            current = self.app.current_mode
            return [Label(current, PADDED.text(current), 0, 0)]
        return labels

    def _form(self, width: int) -> Form:
        """The roomiest that takes one row. Where rows are short, one that leaves room for the hints."""
        if self.app.size.height < sizes.MEDIUM:
            for form in (PADDED, TIGHT):
                if form.width + LEAST_FOR_HINTS <= width:
                    return form
        return next((form for form in (PADDED, TIGHT) if form.width <= width), SHORT)

    def _hints_fit_beside(self, width: int) -> bool:
        last = self._labels(width)[-1]
        if self.is_in_a_strip:
            return True
        if last.y or self.app.size.height < sizes.MEDIUM:  # no row to spare
            return width - last.end >= LEAST_FOR_HINTS
        return width - last.end >= ENOUGH_FOR_HINTS
