"""All the hunks of a review, one file after another."""

from bisect import bisect_left
from typing import NamedTuple

from hud.checkpoints.review.model import FileChange, Hunk
from hud.ui.diff import paint
from hud.ui.diff.rows import Row, Rows
from hud.ui.lines import Line, path_end
from hud.ui.widgets.painted import MARGIN, with_margins
from hud.ui.widgets.panel import Panel


class Place(NamedTuple):
    """What the cursor is on. It outlasts a new layout, and new changes."""

    file: FileChange
    hunk: Hunk | None
    line: int  # in the new version


class Diff(Panel[Row]):
    title = "Diff"
    empty = "Comparing…"
    rows = Rows()

    @property
    def place_of_cursor(self) -> Place | None:
        row = self.selected
        if row is None:
            return None
        file = self.rows.files[row.file]
        if row.hunk is None:
            return Place(file, None, _first_changed_line(file.hunks[0]) if file.hunks else 1)
        hunk = file.hunks[row.hunk]
        piece = row.right or row.left
        return Place(file, hunk, max(piece.code.new, 1) if piece else _first_changed_line(hunk))

    def load(self, rows: Rows) -> None:
        """The cursor stays on its line, or else goes to what has come in its place."""
        before = self.place_of_cursor
        rows_above = self.cursor - self.top
        self.rows = self.items = rows
        if not rows:
            self.place(0, 0)
        elif before is None:
            self.place(rows.start_of(0, 0 if rows.files[0].hunks else None), 0)
        else:
            cursor = self._row_for(before)
            self.place(cursor, cursor - rows_above)

    def go_to_file(self, file: int) -> None:
        """To its first hunk, with its heading at the top."""
        heading = self.rows.start_of(file)
        self.place(heading + 1 if self.rows.files[file].hunks else heading, heading)

    def step_hunk(self, step: int) -> None:
        """A file with no hunks counts as one."""
        row = self.selected
        if row is None:
            return
        file = row.file
        count = len(self.rows.files[file].hunks)
        if row.kind == "gap":
            hunk = count if step > 0 else count - 1
        elif row.hunk is None:
            hunk = 0 if step > 0 else -1
        else:
            hunk = row.hunk + step
        if not 0 <= hunk < count:
            file += step
            if not 0 <= file < len(self.rows.files):
                return
            hunk = 0 if step > 0 else len(self.rows.files[file].hunks) - 1
        if hunk <= 0:
            self.go_to_file(file)
        else:
            start = self.rows.start_of(file, hunk)
            self.place(start, start)

    def height_wanted(self, width: int) -> int:
        """Also while empty, or the first rows would be placed in no room."""
        return self.app.size.height

    def subtitle(self) -> Line:
        row = self.selected
        if row is None:
            return []
        file = self.rows.files[row.file]
        position = "" if row.hunk is None else f", hunk {row.hunk + 1} of {len(file.hunks)}"
        room = self.outer_size.width - 2 * MARGIN - len(self.title) - 1 - len(position)
        return [(path_end(file.path, room) + position, "muted")]

    def lead(self, item: Row, width: int) -> Line:
        file = self.rows.files[item.file]
        if item.kind == "gap":
            return []
        if item.hunk is None:
            return paint.file_heading(file, width)
        if item.kind == "hunk":
            return paint.hunk_heading(file.hunks[item.hunk], width)
        return paint.code_row(item, file.path, self.rows.columns[item.file])

    def _framed(self, index: int, width: int) -> Line:
        """The cursor leaves a row's colours as they are. A bar shows the hunk that keys act on."""
        row = self.items[index]
        _, *line = with_margins(self.lead(row, width - 2 * MARGIN), width)
        chosen = self.items[self.cursor]
        if not self.has_focus:
            return [(" ", ""), *line]
        if index == self.cursor:
            return [("▌", "accent"), *line]
        if row.hunk is not None and (row.file, row.hunk) == (chosen.file, chosen.hunk):
            return [("│", "faint"), *line]
        return [(" ", ""), *line]

    def _row_for(self, place: Place) -> int:
        files = self.rows.files
        number = min(bisect_left(files, order(place.file), key=order), len(files) - 1)
        hunks = files[number].hunks
        if not hunks or place.hunk is None:
            return self.rows.start_of(number)
        if files[number].path != place.file.path:
            return self.rows.start_of(number, 0)
        reached = [at for at, hunk in enumerate(hunks) if hunk.new_start <= place.line]
        at = max(reached, default=0)
        start = self.rows.start_of(number, at)
        if place.line == _first_changed_line(hunks[at]):
            return start
        for index in range(start + 1, len(self.rows)):
            row = self.rows[index]
            piece = row.right or row.left
            if piece is None:
                break
            if piece.code.new >= place.line:
                return index
        return start


def order(file: FileChange) -> list[tuple[bool, str]]:
    """As in a tree: a folder's own folders come before its files."""
    *folders, name = file.path.split("/")
    return [*((False, folder) for folder in folders), (True, name)]


def _first_changed_line(hunk: Hunk) -> int:
    line = hunk.new_start
    start = 0
    while hunk.body.startswith(b" ", start):
        line += 1
        start = hunk.body.index(b"\n", start) + 1
    return line
