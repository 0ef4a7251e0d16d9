"""Edits to JSON text that leave every other byte alone. `remove` undoes `append` exactly."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]  # the keys and indexes that lead to a value
TOP: Place = ()

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_SPACE = " \t\r\n"
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")
_REST_OF_LINE_IS_EMPTY = re.compile(r",?[ \t]*\r?\n")
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    start: int  # of the key, in an object
    value: int
    end: int


class _Member(NamedTuple):
    key: str | int
    span: _Span


def dotted(place: Place) -> str:
    return ".".join(map(str, place))


class JsonText:
    """A JSON document, with comments if they are allowed. Raises JSONDecodeError for anything else."""

    def __init__(self, text: str, comments: bool) -> None:
        self._comments = comments
        self._set(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self._code, re.MULTILINE)
        self._indent_step = indented[1] if indented else "  "

    def get(self, place: Place) -> Any:
        """The value there, or None."""
        value = self._value
        try:
            for key in place:
                value = value[key]
        except (LookupError, TypeError):
            return None
        return value

    def source(self, place: Place) -> str:
        span = self._span(place)
        return self.text[span.value : span.end]

    def line(self, place: Place) -> int:
        return self.text.count("\n", 0, self._span(place).start) + 1

    def is_blank(self, place: Place) -> bool:
        """Whether this is an object or a list with nothing in it, not even a comment."""
        if self.get(place) not in ({}, []):
            return False
        between_brackets = self.source(place)[1:-1]
        return not between_brackets.strip()

    def set_source(self, place: Place, source: str) -> None:
        span = self._span(place)
        self._set(self.text[: span.value] + source + self.text[span.end :])

    def replace(self, place: Place, value: object) -> None:
        indent = None
        if "\n" in self.source(place):
            indent = self._indent(self._span(place).start)
        self.set_source(place, self._render(value, indent))

    def append(self, place: Place, value: object, key: str | None = None) -> None:
        """Add to the end of the list there, or with a `key` to the object, laid out like its neighbours."""
        parent = self._span(place)
        members = self._members(parent)
        last = members[-1].span if members else None
        indent = self._indent_of_new_member(place, last)
        addition = self._render(value, indent)
        if key is not None:
            addition = f"{json.dumps(key)}: {addition}"
        if indent is not None:
            addition = self._newline + indent + addition
        elif last:
            addition = " " + addition

        if not self.is_blank(place):
            self._insert_at_end(parent, last, addition)
            return
        if indent is not None:
            addition += self._newline + self._indent(parent.start)
        self._set(self.text[: parent.value + 1] + addition + self.text[parent.end - 1 :])

    def remove(self, place: Place) -> None:
        """Take out a member with its comma and the space before it. Comments around it stay."""
        span = self._span(place)
        cuts = [(self._start_with_space(span), span.end)]
        comma = self._comma_of(span, self._members(self._span(place[:-1])))
        if comma is not None:
            cuts.append((comma, comma + 1))
        text = self.text
        for start, end in sorted(cuts, reverse=True):
            text = text[:start] + text[end:]
        self._set(text)

    def _indent_of_new_member(self, place: Place, last: _Span | None) -> str | None:
        """None where it belongs on its neighbours' line."""
        parent = self._span(place)
        if last and "\n" in self.text[parent.value : last.start]:
            return self._indent(last.start)
        if last and "\n" not in self.source(place):
            return None
        if place != TOP and "\n" not in self.text.strip():  # the whole document is one line
            return None
        return self._indent(parent.start) + self._indent_step

    def _insert_at_end(self, parent: _Span, last: _Span | None, addition: str) -> None:
        """The comma goes before any comment that follows the last member, and the addition after it."""
        end = self._back_over_space(parent.end - 1)
        before = self.text[:end]
        if last:
            before = f"{before[: last.end]},{before[last.end :]}"
        self._set(before + addition + self.text[end:])

    def _start_with_space(self, span: _Span) -> int:
        start = self._back_over_space(span.start)
        if self._ends_in_line_comment(start) and not _REST_OF_LINE_IS_EMPTY.match(self.text, span.end):
            return span.start  # or what follows would end up inside that comment
        return start

    def _comma_of(self, span: _Span, members: list[_Member]) -> int | None:
        """The comma that goes with a member: the one after it, or for the last the one before."""
        if len(members) < 2:
            return None
        if span == members[-1].span:
            return self._code.index(",", members[-2].span.end)
        return self._code.index(",", span.end)

    def _back_over_space(self, position: int) -> int:
        return len(self.text[:position].rstrip(_SPACE))

    def _set(self, text: str) -> None:
        # With comments turned into spaces, the standard parser reports positions in the real text.
        self._code = _STRING_OR_COMMENT.sub(_blank_comment, text) if self._comments else text
        self._value = json.loads(self._code)
        self.text = text

    def _span(self, place: Place) -> _Span:
        start = len(self._code) - len(self._code.lstrip(_SPACE))
        span = _Span(start, start, len(self._code.rstrip(_SPACE)))
        for key in place:
            span = dict(self._members(span))[key]  # of two equal keys the last counts, as in the clients
        return span

    def _members(self, parent: _Span) -> list[_Member]:
        is_object = self._code[parent.value] == "{"
        members: list[_Member] = []
        start = self._skip(parent.value + 1)
        while start < parent.end - 1:
            key: str | int = len(members)
            value = start
            if is_object:
                key, key_end = _DECODER.raw_decode(self._code, start)
                value = self._skip(key_end)
            _, end = _DECODER.raw_decode(self._code, value)
            members.append(_Member(key, _Span(start, value, end)))
            start = self._skip(end)
        return members

    def _skip(self, position: int) -> int:
        gap = _BETWEEN_VALUES.match(self._code, position)
        return gap.end() if gap else position

    def _ends_in_line_comment(self, end: int) -> bool:
        return any(
            found.end() == end and found[0].startswith("//")
            for found in _STRING_OR_COMMENT.finditer(self.text, 0, end)
        )

    def _indent(self, position: int) -> str:
        line_start = self.text.rfind("\n", 0, position) + 1
        line = self.text[line_start:position]
        return line.removesuffix(line.lstrip(" \t"))

    def _render(self, value: object, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        spread = json.dumps(value, ensure_ascii=False, indent=self._indent_step)
        return spread.replace("\n", self._newline + indent)


def _blank_comment(found: re.Match[str]) -> str:
    comment = found[1]
    if comment is None:  # a string
        return found[0]
    return re.sub(r"[^\r\n]", " ", comment)
