"""A sheet of details, wrapped to the panel and scrolled."""

from collections.abc import Sequence

from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line, fit, width_of, wrap
from hud.ui.panel import Drawing

MEASURE = 120  # longer lines of prose are hard to read


class Document(Drawing):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.sheet = Sheet(title)
        self.title = title
        self._wrapped: tuple[int, list[Line]] = (0, [])

    def load(self, sheet: Sheet, keep_place: bool = False) -> None:
        self.sheet, self.title, self._wrapped = sheet, sheet.title, (0, [])
        self.top *= keep_place

    def lines(self, width: int) -> Sequence[Line]:
        if self._wrapped[0] != width:
            lines = []
            for line, indent, ground in self.sheet.paragraphs:
                room = width if ground is not None else min(width, MEASURE)
                for part in [line] if width_of(line) <= room else wrap(line, room, indent):
                    lines.append(
                        [(text, f"{ground} {style}") for text, style in fit(part, width)] if ground else part
                    )
            self._wrapped = width, lines
        return self._wrapped[1]
