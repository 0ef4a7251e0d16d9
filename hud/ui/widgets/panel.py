"""A panel is a list under a heading. It draws only the rows in sight, so a list may be of any length."""

from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.geometry import Size, clamp
from textual.message import Message
from textual.scroll_view import ScrollView

from hud.ui.lines import Line, fit, flush_right, spread, width_of, wrap
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.painted import MARGIN, Painted, with_margins
from hud.ui.widgets.scrollbar import ThinBar

Item = TypeVar("Item")

ROWS_BEFORE_A_FOOTNOTE = 4


class Column(NamedTuple):
    """Set flush right, after the row's main text."""

    title: str
    width: int
    needs: int = 0  # the narrowest panel that has room for it


class Panel(Painted, ScrollView, Generic[Item], can_focus=True, inherit_bindings=False):
    """With `height: 1fr` it takes no more rows than it has use for, and its neighbours get the rest."""

    FOCUS_ON_CLICK = False  # the click itself tells a first from a second

    title = ""  # none: no heading
    empty = ""
    columns: tuple[Column, ...] = ()
    selectable = True  # False: it has no cursor, and the keys scroll it

    class Moved(Message):
        """Other rows are in sight, or another is chosen."""

    class Opened(Message):
        """The chosen row was clicked."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.items: Sequence[Item] = ()
        self.cursor = 0
        self._placed_at: Size | None = None  # its size when the cursor was last put in sight

    # What a subclass gives.

    def collect(self, snapshot: Snapshot) -> Sequence[Item]:
        return self.items

    def lead(self, item: Item, width: int) -> Line:
        """A row's main text."""
        raise NotImplementedError

    def cells(self, item: Item) -> Sequence[Line]:
        """One for each of `columns`."""
        return ()

    def identity(self, item: Item) -> Hashable:
        """What keeps the cursor on an item while the list changes around it. None keeps it in place."""
        return None

    def is_under_the_cursor(self, index: int) -> bool:
        return index == self.cursor

    def subtitle(self) -> Line:
        return []

    def footnote(self) -> str:
        """Where rows are short, only the part before a semicolon shows."""
        return ""

    def reflow(self, width: int) -> None:
        """Called before it is measured or drawn, for what depends on the width."""

    # The rows and the cursor.

    @property
    def has_heading(self) -> bool:
        return bool(self.title)

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.cursor < len(self.items) else None

    @property
    def top(self) -> int:
        """The first row in sight."""
        return min(round(self.scroll_y), max(len(self.items) - self.room, 0))

    @property
    def room(self) -> int:
        """How many rows can be in sight."""
        return max(self.outer_size.height - self._heading_rows - len(self._note()), 1)

    def show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.replace(self.collect(snapshot))

    def replace(self, items: Sequence[Item]) -> None:
        """The cursor stays on its item. A list that nobody has touched stays at its start."""
        top = self.top
        is_in_use = self.cursor > 0 or self.has_focus or self.has_class("main")
        before = self.selected
        self.items = items
        if is_in_use and before is not None and (wanted := self.identity(before)) is not None:
            place = next((at for at, item in enumerate(items) if self.identity(item) == wanted), self.cursor)
            if top:
                top += place - self.cursor
            self.cursor = place
        self.place(self.cursor, top)

    def move(self, rows: int) -> bool:
        """Move the cursor, or with none the text. False at the end."""
        before = self.cursor, self.top
        if self.selectable:
            self.place(self.cursor + rows, self.top)
        else:
            self.place(0, self.top + rows)
        return before != (self.cursor, self.top)

    def place(self, cursor: int, top: int) -> None:
        """Put the cursor on that row, and scroll to `top` as far as that leaves it in sight."""
        width, height = self.outer_size
        self.reflow(width or self.app.size.width)
        self.cursor = clamp(cursor, 0, max(len(self.items) - 1, 0))
        if height:
            room = self.room
            hidden = len(self.items) - room
            self.virtual_size = Size(0, height + hidden if hidden > 0 else 0)
            if self.selectable:
                top = clamp(top, self.cursor - room + 1, self.cursor)
            self._placed_at = None
            self.scroll_to(y=top, animate=False, force=True)
            self._placed_at = self.outer_size
        self.repaint()

    # Textual's side.

    def allow_focus(self) -> bool:
        if self.has_class("main"):
            return True
        if not (self.items and self.is_on_screen and self.region.area):
            return False
        return self.selectable or len(self.items) > self.room

    def ask_for_height(self, height: int) -> None:
        if self.styles.height and self.styles.height.is_fraction:
            self.styles.max_height = height  # with a min_height too, Textual deals out more rows than it has
        else:
            self.styles.max_height = None
            self.refresh(layout=True)

    def on_resize(self) -> None:
        self._height_asked = None
        self.place(self.cursor, self.top)
        self.post_message(self.Moved())

    def on_click(self, event: events.Click) -> None:
        row = event.y - self._heading_rows
        index = self.top + row
        if not self.selectable or not (0 <= row < self.room and index < len(self.items)):
            self.screen.set_focus(self, scroll_visible=False)
            return
        event.prevent_default()  # a double click opens the row, and selects no text
        if self.text_selection:  # the end of a drag
            return
        if self.screen.focused is self and index == self.cursor:
            self.post_message(self.Opened())
            return
        self.screen.set_focus(self, scroll_visible=False)
        self.place(index, self.top)
        self.post_message(self.Moved())

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if self.outer_size != self._placed_at:  # neither the wheel nor the bar, but `place` or a resize
            return
        if self.selectable:
            self.cursor = clamp(self.cursor, self.top, self.top + self.room - 1)
        self.post_message(self.Moved())

    def watch_show_vertical_scrollbar(self, is_shown: bool) -> None:
        if is_shown:
            self.vertical_scrollbar.renderer = ThinBar  # type: ignore[misc]
            self.vertical_scrollbar.position = self.scroll_y

    # Drawing.

    def view(self) -> Hashable:
        return super().view(), self.scroll_y, self.has_focus

    def height_wanted(self, width: int) -> int:
        self.reflow(width)
        rows = len(self.items) or len(self._in_place_of_rows(width))
        wanted = self._heading_rows + rows + len(_paragraph(self.footnote(), width))
        return min(wanted, self.app.size.height)

    def draw(self, width: int, height: int) -> list[Line]:
        self.reflow(width)
        lines = [self.numbered_line(0)] if self.has_heading else []
        top = self.top
        lines += [self._framed(index, width) for index in range(top, min(top + self.room, len(self.items)))]
        texts = self._note() if self.items else self._in_place_of_rows(width) + self._note()
        return lines + [with_margins(line, width) for line in texts]

    def line_number(self, y: int) -> int:
        return y if y < self._heading_rows else y + self.top

    def numbered_line(self, number: int) -> Line:
        width = self.outer_size.width
        index = number - self._heading_rows
        if index < 0:
            return with_margins(self.heading(width - 2 * MARGIN), width)
        if index < len(self.items):
            return self._framed(index, width)
        return super().numbered_line(number - self.top)

    def heading(self, width: int) -> Line:
        left = [(self.title, "accent bold" if self.has_focus else "bold")]
        if self.outer_size.height == 1 and self.items:  # a heading alone would say nothing
            left.append(("  ", ""))
            return [*left, *self.row(self.items[self.top], width - width_of(left))]
        if subtitle := self.subtitle():
            left += [(" ", ""), *subtitle]
        if self._is_one_line:
            left.append(("  " + self.empty.partition(". ")[0].removesuffix("."), "muted"))
        titles = self.column_titles(width) if self.items else ""
        right = [(titles, "muted")] if titles else []
        rule = width - width_of(left) - 1
        if titles:
            rule -= len(titles) + 1
        if rule > 0:
            left.append((" " + "─" * rule, "faint"))
        return spread(left, right, width)

    def column_titles(self, width: int) -> str:
        shown = [column for column in self.columns if column.needs <= width]
        return "".join(column.title.rjust(column.width + 1) for column in shown).lstrip()

    def row(self, item: Item, width: int) -> Line:
        right: Line = []
        for column, cell in zip(self.columns, self.cells(item), strict=True):
            if column.needs <= width:
                right += fit(flush_right(cell, column.width + 1), column.width + 1)
        room = width - width_of(right)
        return [*fit(self.lead(item, room), room), *right] if right else self.lead(item, room)

    @property
    def _heading_rows(self) -> int:
        return 1 if self.has_heading else 0

    @property
    def _is_one_line(self) -> bool:
        """With the class "brief", an empty panel says so in its heading."""
        return not self.items and self.has_heading and self.has_class("brief")

    def _in_place_of_rows(self, width: int) -> list[Line]:
        return [] if self._is_one_line else _paragraph(self.empty, width)

    def _framed(self, index: int, width: int) -> Line:
        line = with_margins(self.row(self.items[index], width - 2 * MARGIN), width)
        if not (self.has_focus and self.selectable and self.is_under_the_cursor(index)):
            return line
        spans = (("▌", "accent"), *line[1:])
        return [(text, style if style == "badge" else f"{style} selected") for text, style in spans]

    def _note(self) -> list[Line]:
        """The footnote, or its gist, or nothing: rows come first."""
        if not (footnote := self.footnote()):
            return []
        width, height = self.outer_size
        room = height - self._heading_rows
        whole = _paragraph(footnote, width)
        if len(whole) <= room - clamp(len(self.items), 1, ROWS_BEFORE_A_FOOTNOTE):
            return whole
        if room >= 3:
            return [[(footnote.partition(";")[0], "muted")]]
        return []


class TextPanel(Panel[Line]):
    """Lines that are laid out whole for a width, and scrolled."""

    selectable = False
    _laid_out_for: tuple[int, int] | None = None

    def lines(self, width: int) -> Sequence[Line]:
        raise NotImplementedError

    def forget_lines(self) -> None:
        self._laid_out_for = None

    def reflow(self, width: int) -> None:
        if (room := (width, self.app.size.height)) != self._laid_out_for:
            self._laid_out_for = room
            self.items = self.lines(width - 2 * MARGIN)

    def lead(self, item: Line, width: int) -> Line:
        return item


def _paragraph(words: str, width: int) -> list[Line]:
    return list(wrap([(words, "muted")], width - 2 * MARGIN)) if words else []
