"""Lines of styled text, measured in terminal cells.

A style is role names from `theme.py`, such as "bad bold". No text is ever parsed as markup, and all of it
passes through `fit` on its way to the screen, which makes control characters visible.
"""

import re
from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from hud.base.text import printable

Span = tuple[str, str]  # text, style
Line = list[Span]

# Terminals disagree on the width of joined, toned and selected emoji, but not on that of their parts.
_JOINERS = re.compile("[\u200d\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")


def clean(text: str) -> str:
    if not text.isprintable():
        text = printable(text).replace("\n", "␊").replace("\xad", "-")
    return text if text.isascii() else _JOINERS.sub("", text)


def width_of(line: Line) -> int:
    return sum(cell_len(clean(text)) for text, _ in line)


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    cleaned = [(clean(text), style) for text, style in line if text]
    sizes = [cell_len(text) for text, _ in cleaned]
    if (spare := width - sum(sizes)) >= 0:
        return [*cleaned, (" " * spare, "")] if spare else cleaned
    fitted: Line = []
    room = width - 1
    for (text, style), size in zip(cleaned, sizes, strict=True):
        if size > room:
            return [*fitted, (set_cell_size(text, room) + "…", style)] if room >= 0 else []
        fitted.append((text, style))
        room -= size
    return fitted


def spread(left: Line, right: Line, width: int) -> Line:
    """`left` and `right` at either end. The left gives way."""
    room = width - width_of(right) - 1
    return [*fit(left, room), (" ", ""), *right] if right and room >= 0 else fit(right or left, width)


def flush_right(line: Line, width: int) -> Line:
    return [(" " * max(width - width_of(line), 0), ""), *line]


def first_that_fits(width: int, *lines: Line) -> Line:
    return next((line for line in lines if width_of(line) <= width), lines[-1])


def joined(parts: list[Line], separator: str = "  ") -> Line:
    return [span for part in parts if part for span in ((separator, "faint"), *part)][1:]


def path_end(path: str, width: int) -> str:
    """A path that is too long loses its start, because the file's name says most."""
    path = clean(path)
    if cell_len(path) <= width:
        return path
    end = path[-max(width - 1, 1) :]
    while end and cell_len(end) >= width:
        end = end[1:]
    return f"…{end}"


def wrap(line: Line, width: int, indent: int = 0) -> Iterator[Line]:
    """Break at spaces where there are some. Later lines are indented."""
    width = max(width, 4)
    indent = indent if indent <= width // 2 else 0
    current: Line = []
    used = 0
    for text, style in line:
        for word in re.findall(rf"\S{{1,{width}}}|\s", clean(text)):
            for piece in [word] if cell_len(word) <= width - indent else word:
                size = cell_len(piece)
                if used + size > width:
                    yield current
                    current, used = [(" " * indent, "")], indent
                    if piece == " ":
                        continue
                if current and current[-1][1] == style:
                    current[-1] = (current[-1][0] + piece, style)
                else:
                    current.append((piece, style))
                used += size
    yield current
