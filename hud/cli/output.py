"""How commands print and ask."""

import argparse
import json
import sys
import unicodedata
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from hud.base.errors import HudError
from hud.base.text import one_line


def add_json_flag(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_yes_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-y", "--yes", action="store_true", help="go ahead without asking")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def stream_json(document: Mapping[str, object]) -> None:
    """Print an object whose long lists are iterators, an item a line, holding none of them whole."""
    write = sys.stdout.write
    before_key = "{"
    for key, value in document.items():
        write(f"{before_key}\n  {json.dumps(key)}: ")
        if isinstance(value, Iterator | list):
            _stream_list(value)
        else:
            write(json.dumps(value))
        before_key = ","
    write("\n}\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Container[str] = ()) -> None:
    for line in table_lines(header, rows, right):
        print(line)


def table_lines(
    header: Sequence[str], rows: Iterable[Sequence[object]], right: Container[str] = ()
) -> Iterator[str]:
    """Aligned columns; those named in `right` are set flush right. Cells may hold foreign text."""
    lines = [header]
    for row in rows:
        lines.append([one_line(str(cell)) for cell in row])
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for title, cell, width in zip(header, line, widths, strict=True):
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if title in right else cell + padding)
        yield "  ".join(cells).rstrip()


def marked(figure: str, estimated: bool) -> str:
    """An estimate never passes for a measurement."""
    return f"~{figure}" if estimated else figure


def print_error(message: str) -> None:
    print(f"hud: {one_line(message)}", file=sys.stderr)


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


def _stream_list(items: Iterable[object]) -> None:
    write = sys.stdout.write
    write("[")
    separator = ""
    for item in items:
        write(f"{separator}\n    {json.dumps(item)}")
        separator = ","
    write("]")


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 2
    return 1
