"""A sheet of details, wrapped to the panel and scrolled."""

from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line, fit, width_of, wrap
from hud.ui.widgets.panel import TextPanel

MEASURE = 120  # longer lines of prose are hard to read


class Document(TextPanel):
    sheet = Sheet("")

    def load(self, sheet: Sheet, keep_place: bool = False) -> None:
        top = self.top if keep_place else 0
        if sheet.paragraphs != self.sheet.paragraphs:
            self.forget_lines()
        self.sheet = sheet
        self.title = sheet.title
        self.place(0, top)

    def lines(self, width: int) -> list[Line]:
        lines = []
        for line, indent, ground in self.sheet.paragraphs:
            room = width if ground is not None else min(width, MEASURE)
            for part in [line] if width_of(line) <= room else wrap(line, room, indent):
                if ground:
                    lines.append([(text, f"{ground} {style}") for text, style in fit(part, width)])
                else:
                    lines.append(part)
        return lines
