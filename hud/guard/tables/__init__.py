"""Commands, one pattern a line (see `patterns`), in the text files of this folder.

A file is named after the rule that stops its commands, or else after what they do with their arguments.
An indented line continues the last line that is not indented.
"""

import os
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hud.guard.patterns import Pattern


class Row(NamedTuple):
    table: str
    pattern: Pattern


@cache
def rows_for(program: str) -> list[Row]:
    """The lines of other programs are not parsed."""
    rows = []
    for table, text in texts().items():
        if program in text:
            rows += [Row(table, Pattern(line)) for line in _lines_for(program, text)]
    return rows


@cache
def texts() -> dict[str, str]:
    folder = os.path.dirname(__file__)
    found = {}
    for name in sorted(os.listdir(folder)):
        if name.endswith(".txt"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                found[name.removesuffix(".txt")] = file.read()
    return found


def _lines_for(program: str, text: str) -> Iterator[str]:
    for block in text.replace("\n    ", "\t").split("\n"):
        if program not in block or not block or block.startswith("#"):
            continue
        heading, *endings = block.split("\t")
        programs = heading.partition(" ")[0]
        if program in programs.split("|"):
            yield from (f"{heading} {ending}" for ending in endings or [""])
