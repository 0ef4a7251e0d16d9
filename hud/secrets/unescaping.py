"""Text without its colours, escapes and joins, and the way back from a place in it to the original."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from hud.secrets.spans import Span, compiled

_COLOUR = r"(?:\x1b|␛|\^\[|\\{1,8}+(?:u001[bB]|x1[bB]|033|e))(?:\[[0-9;:?]{0,40}+[A-Za-z]|\(B)"
_ESCAPE = (
    rf"(?P<colour>{_COLOUR})"
    r"""|(?P<quote>'\\''|'"'"')"""
    r"|(?<!\\)\\++(?:u(?P<code>[0-9a-fA-F]{4})|(?P<escaped>[nrt\"'/ =:@&!$?+;#]))"
    r"|%(?P<percent>0[AaDd]|2[0267BbFf]|3[AaDdFf]|40)"
    r"|&(?P<entity>quot|amp|#10|#34|#39|#xA);"
)
# Two string literals that the language adds up: with an operator, or on lines that follow each other.
_JOIN = (
    r"""(?<=[\w+/=-])(["'])(?: ?[+.] ?|[ +.\\]{0,4}+\r?\n(?: {0,8}\d{1,7}[\t→:]|[+-])?[ \t]{0,80}+(?:\+ )?)"""
    r"""\1(?=[\w+/=-])(?![\w-]{1,40}\1 ?[:=])"""
)
_CONTROL_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_ENTITIES = {"quot": '"', "amp": "&", "#34": '"', "#39": "'", "#10": "\n", "#xA": "\n"}
_MOST_ROUNDS = 2  # backslashes of any depth go in one, but a shell's quotes nest
_HINTS = ("\\", "\x1b", "␛", "^[", "%0", "%2", "%3", "%4", "&quot;", "&amp;", "&#", "'\"'")


class View:
    """`source` with each match of `pattern` replaced by what it stands for."""

    def __init__(self, source: str, pattern: str) -> None:
        # For each stretch that is copied or replaced: where it starts in the text, and in the source.
        # The two kinds alternate, a copied one first.
        self._starts = [0]
        self._origins = [0]
        pieces = []
        done = 0
        size = 0
        for found in compiled(pattern).finditer(source):
            meaning = _meaning(found)
            pieces += [source[done : found.start()], meaning]
            size += found.start() - done
            self._starts += [size, size + len(meaning)]
            self._origins += found.span()
            size += len(meaning)
            done = found.end()
        self.text = "".join(pieces) + source[done:]

    def in_source(self, span: Span) -> Span:
        last = bisect_right(self._starts, span.end - 1) - 1
        is_replaced = last % 2 == 1
        start = self._origin(span.start)
        if is_replaced:
            return Span(start, self._origins[last + 1], span.what)
        return Span(start, self._origin(span.end - 1) + 1, span.what)

    def _origin(self, place: int) -> int:
        stretch = bisect_right(self._starts, place) - 1
        return self._origins[stretch] + place - self._starts[stretch]


def views(text: str) -> Iterator[View]:
    """Ever plainer forms of `text`, each made from the one before."""
    for _ in range(_MOST_ROUNDS):
        if not any(map(text.__contains__, _HINTS)):
            break
        unescaped = View(text, _ESCAPE)
        if unescaped.text == text:
            break
        yield unescaped
        text = unescaped.text
    may_have_two_literals = text.count('"') >= 3 or text.count("'") >= 3  # the last quote may be cut off
    if may_have_two_literals:
        joined = View(text, _JOIN)
        if joined.text != text:
            yield joined


def _meaning(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "code" | "percent":
            return chr(int(found[found.lastgroup], 16))
        case "escaped":
            return _CONTROL_LETTERS.get(found["escaped"], found["escaped"])
        case "entity":
            return _ENTITIES[found["entity"]]
        case "quote":
            return "'"
    return ""
