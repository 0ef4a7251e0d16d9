"""Diffs and commands, coloured by Pygments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pygments import lexers, token
from pygments.util import ClassNotFound

from hud.base.text import printable
from hud.ui.details.sheet import Paragraph
from hud.ui.lines import Line

LONGEST_LINE = 1000  # minified code would take the lexer, and the reader, too long

_STYLES = (
    (token.Comment, "muted"),
    (token.Keyword, "hook"),
    (token.Operator.Word, "hook"),
    (token.String, "size"),
    (token.Number, "warn"),
    (token.Name.Function, "accent"),
    (token.Name.Class, "accent"),
    (token.Name.Tag, "accent"),
)
_SIGNS = {"+": ("good", "added"), "-": ("bad", "removed")}
_FILE = re.compile(r'(?:diff --git .* (?="?b/)|\+\+\+ |--- |\*\*\* \w+ File: )"?(?:[ab]/)?(.*?)"?\s*$')
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")


def command(words: str) -> Iterator[Paragraph]:
    for line in printable(words).rstrip().split("\n"):
        yield Paragraph(coloured(line, "command.sh"), 2, "")


def diff(patch: str, path: str = "") -> Iterator[Paragraph]:
    """Each line is coloured alone, because a hunk may begin inside a string or a comment."""
    remaining = 0  # of the hunk: within it, "--- x" is a removed line and no header
    named = only = path
    for line in printable(patch).rstrip("\n").split("\n"):
        if hunk := _HUNK.match(line):
            remaining = int(hunk[1] or 1) + int(hunk[2] or 1)
        if line.startswith("@@"):
            yield Paragraph([(line, "muted")], 0, "")
        elif remaining <= 0 and (header := _FILE.match(line)):
            if (name := header[1]) not in ("/dev/null", named) and not (only and only.endswith(name)):
                path = named = name
                yield from (Paragraph([]), Paragraph([(name, "accent bold")]))
        elif remaining <= 0 and line.startswith("index "):
            continue
        elif line[:1] in (" ", "+", "-"):
            remaining -= 2 if line[0] == " " else 1
            style, ground = _SIGNS.get(line[0], ("", ""))
            yield Paragraph([(line[0], style), *coloured(line[1:], path)], 1, ground)
        else:
            yield Paragraph([(line, "muted")])


def coloured(line: str, path: str) -> Line:
    if len(line) > LONGEST_LINE:
        return [(line[:LONGEST_LINE], ""), (f"… {len(line) - LONGEST_LINE:,} more characters", "warn")]
    if (lexer := _lexer(path.rpartition("/")[2])) is None:
        return [(line, "")]
    return [(text.replace("\n", ""), _style(kind)) for kind, text in lexer.get_tokens(line)]


@lru_cache(maxsize=32)
def _lexer(name: str) -> Any:
    try:
        return lexers.get_lexer_for_filename(name, stripnl=False)
    except ClassNotFound:
        return None


@lru_cache
def _style(kind: Any) -> str:
    return next((style for family, style in _STYLES if kind in family), "")
