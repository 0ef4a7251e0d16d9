"""Lines of `(text, role)` pairs on the screen: only those that changed are sent, and all can be selected."""

from collections.abc import Hashable, Sequence

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Region, Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from hud.ui import sizes
from hud.ui.lines import Line, fit
from hud.ui.snapshot import Snapshot
from hud.ui.theme import style_of

MARGIN = 1  # on each side: for the cursor, and for the scroll bar


class Painted(Widget):
    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self.snapshot = Snapshot(0)
        self._frame: Sequence[Line] = ()
        self._frame_view: Hashable = None
        self._height_asked: int | None = None
        self._is_painting = False

    def draw(self, width: int, height: int) -> Sequence[Line]:
        """The lines in sight, margins included."""
        raise NotImplementedError

    def height_wanted(self, width: int) -> int:
        raise NotImplementedError

    def view(self) -> Hashable:
        """What the lines depend on that Textual changes."""
        return self.outer_size, self.app.size

    def line_number(self, y: int) -> int:
        """Its place in the whole text, which a selection keeps to while the text scrolls."""
        return y

    def numbered_line(self, number: int) -> Line:
        frame = self._current_frame()
        return frame[number] if number < len(frame) else []

    @property
    def is_in_a_strip(self) -> bool:
        return self.app.size.height < sizes.SHORT

    def show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.repaint()

    def repaint(self) -> None:
        """Call it when what the widget shows may have changed. It costs the terminal nothing otherwise."""
        width, height = self.outer_size
        wanted = self.height_wanted(width or self.app.size.width)
        if wanted != self._height_asked:
            self._height_asked = wanted
            self.ask_for_height(wanted)
        before = self._frame
        self._frame_view = None
        after = self._current_frame()
        changed = [y for y in range(height) if before[y : y + 1] != after[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def ask_for_height(self, height: int) -> None:
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self.height_wanted(width)

    def render_lines(self, crop: Region) -> list[Strip]:
        self._is_painting = True
        try:
            return super().render_lines(crop)
        finally:
            self._is_painting = False

    def render_line(self, y: int) -> Strip:
        frame = self._current_frame()
        theme = self.app.theme
        line = frame[y] if y < len(frame) else []
        strip = Strip([Segment(text, style_of(theme, roles)) for text, roles in line if text]).simplify()
        if not self._is_painting:  # Textual asks what is under the pointer. Offsets would slow each frame.
            return strip.apply_offsets(0, self.line_number(y))
        selection = self.text_selection
        if selection and (span := selection.get_span(self.line_number(y))):
            return _marked(strip, span, theme)
        return strip

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        first = selection.start.y if selection.start else self.line_number(0)
        last = selection.end.y if selection.end else self.line_number(self.outer_size.height - 1)
        texts = []
        for number in range(first, last + 1):
            text = "".join(text for text, _ in self.numbered_line(number))
            if span := selection.get_span(number):
                texts.append(text[_characters(span, text)].rstrip())
        return "\n".join(texts), "\n"

    def _current_frame(self) -> Sequence[Line]:
        if (view := self.view()) != self._frame_view:
            width, height = self.outer_size
            self._frame = self.draw(width, height) if height and width > 2 * MARGIN else []
            self._frame_view = view
        return self._frame


class Drawing(Painted):
    """A few lines that are laid out whole for a width. It takes the rows that it has lines for."""

    def lines(self, width: int) -> Sequence[Line]:
        raise NotImplementedError

    def height_wanted(self, width: int) -> int:
        return len(self.lines(width - 2 * MARGIN))

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return [with_margins(line, width) for line in self.lines(width - 2 * MARGIN)]


def with_margins(line: Line, width: int) -> Line:
    return [(" ", ""), *fit(line, width - 2 * MARGIN), (" ", "")]


def _characters(span: tuple[int, int], text: str) -> slice:
    start, end = span
    return slice(max(start, MARGIN), len(text) if end < 0 else end)


def _marked(strip: Strip, span: tuple[int, int], theme: str) -> Strip:
    text = strip.text
    selected = _characters(span, text)
    start = cell_len(text[: selected.start])
    end = cell_len(text[: selected.stop])
    if start >= end:
        return strip
    marked = Strip([Segment(text[selected], style_of(theme, "marked"))])
    return Strip.join([strip.crop(0, start), marked, strip.crop(end)])
