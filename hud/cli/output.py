"""How commands print and ask."""

import argparse
import json
import sys
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from hud.base.errors import HudError
from hud.base.text import one_line


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_yes_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="go ahead without asking")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def stream_json(document: Mapping[str, object]) -> None:
    """Print an object whose long lists are iterators, an item a line, holding none of them whole."""
    write = sys.stdout.write
    for place, (key, value) in enumerate(document.items()):
        write(f"{',' if place else '{'}\n  {json.dumps(key)}: ")
        if isinstance(value, Iterator | list):
            write("[")
            for index, item in enumerate(value):
                write(f"{',' if index else ''}\n    {json.dumps(item)}")
            write("]")
        else:
            write(json.dumps(value))
    write("\n}\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Container[str] = ()) -> None:
    """Aligned columns; those named in `right` are set flush right. Cells may hold foreign text."""
    lines = [list(header), *([one_line(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for title, cell, width in zip(header, line, widths, strict=True):
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if title in right else cell + padding)
        print("  ".join(cells).rstrip())


def confirm(question: str, yes: bool) -> None:
    """Return once the user agrees, and raise otherwise. Never waits on anything but a terminal."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise HudError("nothing was done: there is no terminal to ask on; pass --yes to go ahead")
    sys.stdout.flush()
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise HudError("nothing was done")


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )
