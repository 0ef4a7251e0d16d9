"""The look of a diff's rows: numbers, syntax colours, changed words, and who wrote each hunk."""

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, groupby

from hud.checkpoints.review.model import FileChange, Hunk, Origin
from hud.services import review
from hud.ui.details import code
from hud.ui.diff.rows import Code, Columns, Piece, Row
from hud.ui.lines import Line, fit, joined, path_end, spread, width_of
from hud.ui.widgets.files import MARKS, size_of

_GROUNDS = {"+": "added", "-": "removed"}
_SIGNS = {"+": "good", "-": "bad"}
_WRITER_STYLES = {"user": "warn", "unknown": "warn", "subagent": "size", "agents": "size"}
_WORD = re.compile(r"\w+|\s+|.")
_ALIKE = 0.5  # of two lines' characters; with less in common, marking the rest would only be noise
_MOST_WORDS = 300  # comparing takes the square of their number
_LEAST_FOR_A_FUNCTION = 70  # columns; in fewer, the prompt needs them all


def file_heading(file: FileChange, width: int) -> Line:
    right = size_of(file.change)
    if file.reviewed:
        right = [("✓ reviewed  ", "good"), *right]
    path = path_end(file.path, width - width_of(right) - 3)
    left = [MARKS[file.status], (path, "bold")]
    note = review.note_on(file).removeprefix("binary").lstrip(", ")
    if note:
        left.append((f"  {note}", "muted"))
    if not file.hunks:
        left += [("  ", ""), *origins_line(file.origins)]
    return [(text, f"current {style}") for text, style in spread(left, right, width)]


def hunk_heading(hunk: Hunk, width: int) -> Line:
    left = origins_line(hunk.origins)
    right: Line = []
    spare = width - width_of(left) - 4
    if hunk.heading and width >= _LEAST_FOR_A_FUNCTION and spare > len(hunk.heading):
        right = [(hunk.heading.decode(errors="replace").strip(), "muted")]
    return [(text, f"bar {style}") for text, style in spread(left, right, width)]


def origins_line(origins: tuple[Origin, ...]) -> Line:
    """The latest first, as the row may be cut."""
    parts = []
    for origin in reversed(origins):
        writer = (review.WRITERS[origin.author], _WRITER_STYLES.get(origin.author, "muted"))
        part = [(f"{review.checkpoint_words(origin)} ", "accent"), writer]
        if origin.prompt:
            part.append((f" {origin.prompt}", ""))
        parts.append(part)
    return joined(parts, " · ") or [("?", "warn")]


def code_row(row: Row, path: str, columns: Columns) -> Line:
    if not columns.is_split:
        return _side(row.left, path, columns, is_old=False)
    left = _side(row.left, path, columns, is_old=True)
    return [*left, ("│", "faint"), *_side(row.right, path, columns, is_old=False)]


def prepare(path: str) -> None:
    """Load the file's lexer, which the screen's thread should not wait for."""
    code.coloured("", _kind_of(path))


def _side(piece: Piece | None, path: str, columns: Columns, is_old: bool) -> Line:
    width = columns.gutter + columns.room
    if piece is None:
        return [(" " * width, "")]
    line = piece.code
    if line.sign == "\\":
        return fit([(" " * columns.gutter, ""), (line.text[piece.start : piece.end], "muted")], width)
    gutter = [(" " * (columns.gutter + piece.indent), "")]
    if piece.start == 0:
        style = _SIGNS.get(line.sign, "muted")
        gutter = [(_numbers(line, columns, is_old) + line.sign, style)]
    styles = _styles(line.text, line.counterpart, line.sign, _kind_of(path))
    spans = fit([*gutter, *_spans(line.text, styles, piece)], width)
    ground = _GROUNDS.get(line.sign, "")
    return [(text, f"{ground} {style}") for text, style in spans]


def _numbers(line: Code, columns: Columns, is_old: bool) -> str:
    old = "" if line.sign == "+" else str(line.old)
    new = "" if line.sign == "-" else str(line.new)
    if columns.numbers == 2:
        return f"{old:>{columns.digits}} {new:>{columns.digits}} "
    number = old if is_old or not new else new
    return f"{number:>{columns.digits}} "


def _spans(text: str, styles: list[str], piece: Piece) -> Iterator[tuple[str, str]]:
    start = piece.start
    for style, run in groupby(styles[piece.start : piece.end]):
        end = start + len(list(run))
        yield text[start:end], style
        start = end


@lru_cache(maxsize=512)
def _styles(text: str, counterpart: str | None, sign: str, kind: str) -> list[str]:
    """One for each character."""
    styles = [style for token, style in code.coloured(text, kind) for _ in token]
    if len(styles) != len(text):  # the lexer dropped a BOM, or the line was cut
        styles = [""] * len(text)
    if counterpart is not None:
        for place in _changed_places(text, counterpart, is_old=sign == "-"):
            styles[place] += f" {_GROUNDS[sign]}_word"
    return styles


def _changed_places(text: str, counterpart: str, is_old: bool) -> list[int]:
    own = _WORD.findall(text)
    other = _WORD.findall(counterpart)
    if max(len(own), len(other)) > _MOST_WORDS:
        return []
    old, new = (own, other) if is_old else (other, own)  # both lines must get the same answer
    starts = [0, *accumulate(map(len, own))]
    changed = set(range(len(text)))
    shared = ""
    for match in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
        first = match.a if is_old else match.b
        words = "".join(own[first : first + match.size])
        if words.strip() or first == 0:  # a space between two changed words is part of the change
            changed -= set(range(starts[first], starts[first + match.size]))
            shared += words
    if len(shared.strip()) < _ALIKE * min(len(text.strip()), len(counterpart.strip())):
        return []
    return sorted(changed)


def _kind_of(path: str) -> str:
    """A name that stands for all files of its kind, as finding a lexer is slow."""
    name = os.path.basename(path)
    extension = os.path.splitext(name)[1]
    return f"file{extension}" if extension else name
