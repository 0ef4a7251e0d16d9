"""Edits to JSON text that leave every other byte alone. `remove` undoes `append` exactly."""

import json
import re
from typing import Any, NamedTuple

Place = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_SPACE = " \t\r\n"
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder()


class _Span(NamedTuple):
    start: int  # of the key, in an object
    value: int
    end: int


class JsonText:
    """A JSON document, with comments if they are allowed. Raises JSONDecodeError for anything else."""

    def __init__(self, text: str, comments: bool) -> None:
        self._comments = comments
        self._set(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self._code, re.MULTILINE)
        self._step = indented[1] if indented else "  "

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
        return self.get(place) in ({}, []) and not self.source(place)[1:-1].strip()

    def set_source(self, place: Place, source: str) -> None:
        span = self._span(place)
        self._set(self.text[: span.value] + source + self.text[span.end :])

    def replace(self, place: Place, value: object) -> None:
        spread = "\n" in self.source(place)
        self.set_source(place, self._render(value, self._indent(self._span(place).start) if spread else None))

    def append(self, place: Place, value: object, key: str | None = None) -> None:
        """Add to the end of the list there, or with a `key` to the object, laid out like its neighbours."""
        text, span = self.text, self._span(place)
        members = [member for _, member in self._members(span)]
        outer = self._indent(span.start)
        indent: str | None = outer + self._step
        if members and "\n" in text[span.value : members[-1].start]:
            indent = self._indent(members[-1].start)
        elif "\n" not in text[span.value : span.end] and (members or ("\n" not in text.strip() and place)):
            indent = None
        lead = (" " if members else "") if indent is None else self._newline + indent
        member = lead + ("" if key is None else f"{json.dumps(key)}: ") + self._render(value, indent)
        if self.is_blank(place):
            tail = "" if indent is None else self._newline + outer
            self._set(text[: span.value + 1] + member + tail + text[span.end - 1 :])
            return
        # The comma goes before any comment that follows the last member, and the new member after it.
        end = len(text[: span.end - 1].rstrip(_SPACE))
        head = f"{text[: members[-1].end]},{text[members[-1].end : end]}" if members else text[:end]
        self._set(head + member + text[end:])

    def remove(self, place: Place) -> None:
        """Take out a member with its comma and the space before it. Comments around it stay."""
        text, span = self.text, self._span(place)
        siblings = [member for _, member in self._members(self._span(place[:-1]))]
        start = len(text[: span.start].rstrip(_SPACE))
        if self._ends_in_line_comment(start) and not re.match(r",?[ \t]*\r?\n", text[span.end :]):
            start = span.start  # or what follows would end up inside that comment
        cuts = [(start, span.end)]
        if len(siblings) > 1:
            comma = self._code.index(",", (siblings[-2] if span == siblings[-1] else span).end)
            cuts.append((comma, comma + 1))
        for left, right in sorted(cuts, reverse=True):
            text = text[:left] + text[right:]
        self._set(text)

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

    def _members(self, parent: _Span) -> list[tuple[str | int, _Span]]:
        members: list[tuple[str | int, _Span]] = []
        end = parent.value + 1
        while (start := self._skip(end)) < parent.end - 1:
            key, value = len(members), start
            if self._code[parent.value] == "{":
                key, end = _DECODER.raw_decode(self._code, start)
                value = self._skip(end)
            _, end = _DECODER.raw_decode(self._code, value)
            members.append((key, _Span(start, value, end)))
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
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: object, indent: str | None) -> str:
        if indent is None:
            return json.dumps(value, ensure_ascii=False)
        return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", self._newline + indent)


def _blank_comment(found: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0]
