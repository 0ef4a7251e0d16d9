"""A panel turns a snapshot into lines. It draws only the rows in sight, so a list may be of any length."""

from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from hud.ui.lines import Line, fit, flush_right, spread, width_of, wrap
from hud.ui.snapshot import Snapshot

Item = TypeVar("Item")


class Column(NamedTuple):
    """Set flush right, after the row's main text."""

    title: str
    width: int
    needs: int = 0  # the narrowest panel that has room for it


class Panel(Generic[Item]):
    title = ""  # none: no heading
    empty = ""
    columns: tuple[Column, ...] = ()
    selectable = True  # False: the arrow keys scroll it

    def __init__(self) -> None:
        self.snapshot = Snapshot(0)
        self.items: Sequence[Item] = ()
        self.cursor = self.top = 0
        self.room = 1  # how many rows were in sight when it was last drawn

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

    def subtitle(self) -> Line:
        return []

    def footnote(self) -> str:
        """Where rows are short, only the part before a semicolon shows."""
        return ""

    @property
    def selected(self) -> Item | None:
        return self.items[self.cursor] if self.cursor < len(self.items) else None

    def show(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.replace(self.collect(snapshot))

    def replace(self, items: Sequence[Item]) -> None:
        before, self.items = self.selected, items
        if before is not None and (wanted := self.identity(before)) is not None:
            place = next((at for at, item in enumerate(items) if self.identity(item) == wanted), self.cursor)
            self.top += (place - self.cursor) * bool(self.top)
            self.cursor = place
        self.cursor = max(min(self.cursor, len(items) - 1), 0)

    def move(self, rows: int) -> bool:
        """Move the cursor, or with none the text. False at the end."""
        if not self.selectable:
            return self.scroll(rows)
        before, self.cursor = self.cursor, max(min(self.cursor + rows, len(self.items) - 1), 0)
        self.top = max(min(self.top, self.cursor), self.cursor - self.room + 1)
        return self.cursor != before

    def scroll(self, rows: int) -> bool:
        before, self.top = self.top, max(min(self.top + rows, len(self.items) - self.room), 0)
        self.cursor = max(min(max(self.cursor, self.top), self.top + self.room - 1, len(self.items) - 1), 0)
        return self.top != before

    def index_at(self, y: int) -> int | None:
        row = y - bool(self.title)
        return self.top + row if 0 <= row < min(self.room, len(self.items) - self.top) else None

    def height_wanted(self, width: int) -> int:
        rows = len(self.items) or len(_paragraph(self.empty, width))
        return bool(self.title) + rows + len(_paragraph(self.footnote(), width))

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        """Exactly that size, with a margin on each side for the cursor and the scroll bar."""
        inner = width - 2
        heading = [_margins(self.heading(inner, focused), inner)] if self.title else []
        room = max(height - len(heading), 0)
        note = _paragraph(self.footnote(), width)
        if len(note) > room - min(len(self.items) or 1, 4):  # then only its gist
            note = [[(self.footnote().partition(";")[0], "muted")]] * bool(note and room >= 3)
        self.room = max(room - len(note), 1)
        if focused and self.selectable:
            self.move(0)
        self.top = max(min(self.top, len(self.items) - self.room), 0)
        shown = range(self.top, min(self.top + self.room, len(self.items)))
        rows = [self._framed(index, inner, focused) for index in shown]
        texts = note if rows else _paragraph(self.empty, width) + note
        lines = [*heading, *rows, *(_margins(line, inner) for line in texts)][:height]
        return lines + [[(" " * width, "")]] * (height - len(lines))

    def heading(self, width: int, focused: bool) -> Line:
        left = [(self.title, "accent bold" if focused else "bold")]
        left += [(" ", ""), *subtitle] if (subtitle := self.subtitle()) else []
        shown = [column for column in self.columns if column.needs <= width and self.items]
        titles = "".join(column.title.rjust(column.width + 1) for column in shown).lstrip()
        right = [(titles, "muted")] if titles else []
        rule = width - width_of(left) - len(titles) - 1 - bool(titles)
        return spread([*left, (" " + "─" * rule if rule > 0 else "", "faint")], right, width)

    def row(self, item: Item, width: int) -> Line:
        right: Line = []
        for column, cell in zip(self.columns, self.cells(item), strict=True):
            if column.needs <= width:
                right += fit(flush_right(cell, column.width + 1), column.width + 1)
        room = width - width_of(right)
        return [*fit(self.lead(item, room), room), *right] if right else self.lead(item, room)

    def _framed(self, index: int, width: int, focused: bool) -> Line:
        line = fit(self.row(self.items[index], width), width)
        edge = ("│", "faint") if index - self.top in self._thumb() else (" ", "")
        if focused and self.selectable and index == self.cursor:
            spans = (("▌", "accent"), *line, edge)
            return [(text, style if style == "badge" else f"{style} selected") for text, style in spans]
        return [(" ", ""), *line, edge]

    def _thumb(self) -> range:
        hidden = len(self.items) - self.room
        if hidden <= 0 or self.room < 3:
            return range(0)
        length = max(self.room * self.room // len(self.items), 1)
        start = round(self.top / hidden * (self.room - length))
        return range(start, start + length)


class Drawing(Panel[Line]):
    """Lines that are laid out whole for a width, with no cursor."""

    selectable = False

    def lines(self, width: int) -> Sequence[Line]:
        raise NotImplementedError

    def lead(self, item: Line, width: int) -> Line:
        return item

    def height_wanted(self, width: int) -> int:
        self.items = self.lines(width - 2)
        return super().height_wanted(width)

    def draw(self, width: int, height: int, focused: bool) -> list[Line]:
        self.items = self.lines(width - 2)
        return super().draw(width, height, focused)


def _paragraph(words: str, width: int) -> list[Line]:
    return list(wrap([(words, "muted")], width - 2)) if words else []


def _margins(line: Line, width: int) -> Line:
    return [(" ", ""), *fit(line, width), (" ", "")]
