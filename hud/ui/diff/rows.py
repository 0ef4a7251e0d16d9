"""A review as rows of a given width. Only their number is known ahead: a hunk is laid out when in sight."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, zip_longest
from typing import Literal, NamedTuple, overload

from rich.cells import cell_len, chop_cells

from hud.checkpoints.review.model import FileChange, Hunk
from hud.ui.details.code import LONGEST_LINE
from hud.ui.lines import clean

SIDE_BY_SIDE = 130  # columns from which each side has room for most lines of code
_BOTH_NUMBERS = 64  # columns from which a line has its old number beside its new one
_LONG_HUNK = 500  # lines; laying out more as they come into sight would be felt
_HUNKS_IN_SIGHT = 128
_TAB = 4
_HANG = 2  # a wrapped line goes on deeper than it began, so that it is not read as the next
_PLAIN_BYTES = b"\n" + bytes(range(0x20, 0x7F))
_NO_LINE_END = "no line end"

Kind = Literal["gap", "file", "hunk", "code"]


class Code(NamedTuple):
    sign: str  # or a backslash, for a remark on the line above
    old: int
    new: int  # for a removed line, of the line that follows
    text: str
    counterpart: str | None = None  # the line that it replaces, or that replaces it


class Piece(NamedTuple):
    """What fits in one row."""

    code: Code
    start: int
    end: int
    indent: int = 0  # of a line's later rows


class Row(NamedTuple):
    kind: Kind
    file: int
    hunk: int | None = None
    left: Piece | None = None  # the only one, unless the sides are side by side
    right: Piece | None = None


class Columns(NamedTuple):
    """Those of one file."""

    digits: int
    numbers: int  # how many stand before a line
    is_split: bool
    room: int  # for a line's text

    @property
    def gutter(self) -> int:
        return self.numbers * (self.digits + 1) + 1


class _Block(NamedTuple):
    file: int
    hunk: int | None  # None for the file's heading


class Rows(Sequence[Row]):
    """Takes time in proportion to the lines, so make it on a worker's thread."""

    def __init__(self, files: Sequence[FileChange] = (), width: int = 0) -> None:
        self.files = list(files)
        self.width = width
        self.columns = [_columns(file, width) for file in files]
        self._blocks: list[_Block] = []
        self._first_blocks = []  # by file
        for number, file in enumerate(files):
            self._first_blocks.append(len(self._blocks))
            self._blocks += [_Block(number, hunk) for hunk in (None, *range(len(file.hunks)))]
        self._long: dict[_Block, list[Row]] = {}
        self._recent = lru_cache(_HUNKS_IN_SIGHT)(self._lay_out)
        self._starts = [0, *accumulate(map(self._count, self._blocks))]

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        place = bisect_right(self._starts, chosen) - 1
        block = self._blocks[place]
        rows = self._long.get(block) or self._recent(block)
        return rows[chosen - self._starts[place]]

    def start_of(self, file: int, hunk: int | None = None) -> int:
        """The row of its heading."""
        place = self._first_blocks[file]
        if hunk is None:
            return self._starts[place + 1] - 1
        return self._starts[place + 1 + hunk]

    def _count(self, block: _Block) -> int:
        if block.hunk is None:
            return len(self._lay_out(block))
        body = self.files[block.file].hunks[block.hunk].body
        columns = self.columns[block.file]
        lines = body.split(b"\n")
        if len(lines) > _LONG_HUNK:
            self._long[block] = self._lay_out(block)
            return len(self._long[block])
        is_plain = not body.translate(None, _PLAIN_BYTES) and b"\n\\" not in body
        if not is_plain or max(map(len, lines)) - 1 > min(columns.room, LONGEST_LINE):
            return len(self._lay_out(block))
        if not columns.is_split:
            return 1 + len(lines)
        signs = bytes(line[0] for line in lines)
        pairs = sum(min(len(old), len(new)) for old, new in re.findall(rb"(-+)(\+*)", signs))
        return 1 + len(lines) - pairs

    def _lay_out(self, block: _Block) -> list[Row]:
        file, hunk = block
        if hunk is None:
            gap = [Row("gap", file - 1)] if file else []
            return [*gap, Row("file", file)]
        columns = self.columns[file]
        rows = [Row("hunk", file, hunk)]
        for removed, added in _runs(self.files[file].hunks[hunk]):
            if columns.is_split:
                for old, new in zip_longest(removed, added):
                    sides = zip_longest(_pieces(old, columns.room), _pieces(new, columns.room))
                    rows += [Row("code", file, hunk, left, right) for left, right in sides]
            else:
                lines = removed if removed is added else removed + added
                rows += [
                    Row("code", file, hunk, part) for code in lines for part in _pieces(code, columns.room)
                ]
        return rows


def _columns(file: FileChange, width: int) -> Columns:
    last_line = 0
    if file.hunks:
        last = file.hunks[-1]
        last_line = max(last.old_start + last.old_count, last.new_start + last.new_count)
    has_two_sides = file.status == "modified"
    is_split = has_two_sides and width >= SIDE_BY_SIDE
    numbers = 2 if has_two_sides and not is_split and width >= _BOTH_NUMBERS else 1
    digits = max(len(str(last_line)), 3 if width >= _BOTH_NUMBERS else 2)
    columns = Columns(digits, numbers, is_split, room=0)
    side = (width - 1) // 2 if is_split else width
    return columns._replace(room=max(side - columns.gutter, 4))


def _runs(hunk: Hunk) -> Iterator[tuple[list[Code], list[Code]]]:
    """Removed lines and those added in their place. Context is the same list twice."""
    for is_context, run in groupby(_codes(hunk), key=lambda each: each[0] == " "):
        signed = list(run)
        if is_context:
            context = [code for _, code in signed]
            yield context, context
            continue
        removed = [code for sign, code in signed if sign == "-"]
        added = [code for sign, code in signed if sign == "+"]
        for place, (old, new) in enumerate(zip(removed, added, strict=False)):
            if old.sign == "-" and new.sign == "+":
                removed[place] = Code("-", old.old, old.new, old.text, new.text)
                added[place] = Code("+", new.old, new.new, new.text, old.text)
        yield removed, added


def _codes(hunk: Hunk) -> Iterator[tuple[str, Code]]:
    """Each with the sign of the side that it stands on."""
    old = hunk.old_start
    new = hunk.new_start
    sign = " "
    lines = hunk.body.decode(errors="replace").split("\n")
    # Where only some lines end in CR, that may be all that changed.
    ended = [line for line, following in pairwise([*lines, ""]) if "\\" not in (line[:1], following[:1])]
    hides_returns = all(line.endswith("\r") for line in ended)
    for line in lines:
        if line.startswith("\\"):
            yield sign, Code("\\", old, new - 1, _NO_LINE_END)
            continue
        sign = line[0]
        text = line[1:].removesuffix("\r") if hides_returns else line[1:]
        yield sign, Code(sign, old, new, _shown(text))
        if sign != "+":
            old += 1
        if sign != "-":
            new += 1


def _shown(text: str) -> str:
    if len(text) > LONGEST_LINE:
        text = f"{text[:LONGEST_LINE]}… {len(text) - LONGEST_LINE:,} more characters"
    return clean(text.expandtabs(_TAB))


def _pieces(code: Code | None, room: int) -> list[Piece]:
    """A long line breaks after a space, if there is one in the latter half of the row."""
    if code is None:
        return []
    text = code.text
    pieces = []
    start = 0
    indent = 0
    while cell_len(text[start:]) > room - indent:
        end = start + max(len(chop_cells(text[start:], room - indent)[0]), 1)
        space = text.rfind(" ", (start + end) // 2, end)
        if space >= 0:
            end = space + 1
        pieces.append(Piece(code, start, end, indent))
        start = end
        indent = min(len(text) - len(text.lstrip(" ")) + _HANG, room // 3)
    return [*pieces, Piece(code, start, len(text), indent)]
