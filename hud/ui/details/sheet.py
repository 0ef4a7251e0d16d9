"""A page of facts and text."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hud.base.text import printable
from hud.ui.lines import Line, Span

MAX_LINES = 2000


class Paragraph(NamedTuple):
    line: Line
    indent: int = 0  # of its later lines, once wrapped
    ground: str | None = None  # for code, a style for the whole row


class Sheet:
    def __init__(self, title: str) -> None:
        self.title = title
        self.paragraphs: list[Paragraph] = []
        self._summed_up = 0  # how many of the first paragraphs `_gist` can stand for
        self._gist: list[Paragraph] = []

    def sum_up(self, *lines: Line) -> None:
        """What stands for all so far where rows are short."""
        self._summed_up = len(self.paragraphs)
        self._gist = [Paragraph(line, 2) for line in lines if line]

    def shortened(self) -> "Sheet":
        sheet = Sheet(self.title)
        sheet.paragraphs = self._gist + self.paragraphs[self._summed_up :]
        return sheet

    def facts(self, facts: Mapping[str, str | Span | None]) -> None:
        """Aligned in two columns. Empty ones are left out."""
        given = {name: value for name, value in facts.items() if value}
        indent = max(map(len, given), default=0) + 2
        for name, value in given.items():
            span = (value, "") if isinstance(value, str) else value
            self.paragraphs.append(Paragraph([(name.ljust(indent), "muted"), span], indent))

    def heading(self, words: str, remark: str = "") -> None:
        self.blank()
        self.line([(words, "bold"), (f"  {remark}" * bool(remark), "muted")])

    def blank(self) -> None:
        if self.paragraphs:
            self.line([])

    def line(self, line: Line, indent: int = 0) -> None:
        self.paragraphs.append(Paragraph(line, indent))

    def text(self, words: str, style: str = "") -> None:
        self.extend(
            Paragraph([(line, style)], 2 * line.startswith(" "))
            for line in printable(words).rstrip().split("\n")
        )

    def section(self, heading: str, words: str, remark: str = "") -> None:
        if words:
            self.heading(heading, remark)
            self.text(words)

    def extend(self, paragraphs: Iterable[Paragraph]) -> None:
        for count, paragraph in enumerate(paragraphs):
            if count == MAX_LINES:
                self.line([(f"… only the first {MAX_LINES:,} lines are shown", "warn")])
                return
            self.paragraphs.append(paragraph)

    def as_text(self) -> str:
        lines = ("".join(text for text, _ in paragraph.line) for paragraph in self.paragraphs)
        return printable("\n".join([self.title, *lines]))
