"""Reading the clients' settings files, with the place of whatever is wrong in one."""

import json
import json.decoder
import json.scanner
import os
import re
from bisect import bisect_left
from typing import Any, NamedTuple

MAX_BYTES = 4 << 20

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TOML_HANDLER = re.compile(r"\s*\[\[\s*hooks\.(?P<event>\w+)\.hooks\s*\]\]")


class Flaw(NamedTuple):
    cause: str
    fix: str
    line: int | None = None
    kind: str = "settings_file"  # of doctor's finding


class Document(NamedTuple):
    path: str
    content: dict[str, Any]  # as much as could be read, even where the client refuses the file
    flaw: Flaw | None = None  # why it does


class Layer(NamedTuple):
    """One of the files that a client merges. In a list of them, later ones take precedence."""

    scope: str
    document: Document


class Dialect(NamedTuple):
    """What a client tolerates in a JSON file."""

    comments: bool = False
    bom: bool = False  # and with it UTF-16
    empty: bool = False
    utf8_bom: bool = False


class _Placed(dict[str, Any]):
    line: int


class _Unreadable(Exception):
    pass


def placed(content: dict[Any, Any], line: int) -> dict[str, Any]:
    """The same table, for which `line_of` gives this line."""
    result = _Placed(content)
    result.line = line
    return result


def line_of(value: object) -> int | None:
    """Where a table of a document starts."""
    return value.line if isinstance(value, _Placed) else None


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under a path of keys; an empty one where there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def merged(layers: list[Layer], *keys: str) -> dict[str, Any]:
    """What the layers together make of the table under a path of keys."""
    settings: dict[str, Any] = {}
    for layer in layers:
        settings |= table(layer.document.content, *keys)
    return settings


def as_list(value: object) -> list[Any]:
    """For a setting that takes one item or a list of them."""
    return value if isinstance(value, list) else [value]


def read_json(path: str, dialect: Dialect) -> Document:
    try:
        content = _read(path)
    except _Unreadable as error:
        return Document(path, {}, Flaw(*error.args))
    if content is None:
        return Document(path, {})
    encoding = json.detect_encoding(content)
    text = content.decode(encoding, "replace")
    without_comments = blank_comments(text)
    flaw = _encoding_flaw(encoding, dialect) or _text_flaw(text, without_comments, dialect)
    if not text.strip():
        return Document(path, {}, flaw)
    try:
        value = _decode(without_comments)
    except json.JSONDecodeError as error:
        return Document(path, {}, flaw or _syntax_flaw(error))
    except (RecursionError, ValueError):
        return Document(path, {}, Flaw("is nested too deeply, or has an endless number", "repair it"))
    if not isinstance(value, dict):
        return Document(path, {}, Flaw("is not a JSON object", "put its settings between { and }", 1))
    return Document(path, value, flaw)


def blank_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(_blank_comment, text)


def read_toml(path: str) -> Document:
    import tomllib

    try:
        content = _read(path) or b""
        text = content.decode("utf-8-sig")
        document = Document(path, tomllib.loads(text))
    except _Unreadable as error:
        return Document(path, {}, Flaw(*error.args))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return Document(path, {}, Flaw("is not UTF-8 text", "save it as UTF-8", line))
    except (ValueError, RecursionError) as error:
        return Document(path, {}, _toml_flaw(str(error)))
    _place_toml_handlers(table(document.content, "hooks"), text)
    return document


def _place_toml_handlers(hooks: dict[str, Any], text: str) -> None:
    """tomllib tells no lines, but a handler mostly has a header of its own."""
    headers: dict[str, list[int]] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if header := _TOML_HANDLER.match(line):
            headers.setdefault(header["event"], []).append(number)
    for event, lines in headers.items():
        lists = [as_list(table(group).get("hooks", [])) for group in as_list(hooks.get(event))]
        places = [(handlers, index) for handlers in lists for index in range(len(handlers))]
        if len(places) != len(lines):
            continue
        for (handlers, index), number in zip(places, lines, strict=True):
            handlers[index] = placed(table(handlers[index]), number)


def _toml_flaw(message: str) -> Flaw:
    place = re.search(r"at line (\d+)", message)
    line = int(place[1]) if place else None
    return Flaw(f"is not valid TOML: {message}", "repair it", line)


def _encoding_flaw(encoding: str, dialect: Dialect) -> Flaw | None:
    if encoding == "utf-8" or dialect.bom or (encoding == "utf-8-sig" and dialect.utf8_bom):
        return None
    fix = "save it as UTF-8 without a BOM"
    if encoding == "utf-8-sig":
        return Flaw("starts with a byte order mark (BOM)", fix, 1)
    return Flaw("is not UTF-8 text", fix, 1)


def _text_flaw(text: str, without_comments: str, dialect: Dialect) -> Flaw | None:
    if not text.strip() and not dialect.empty:
        return Flaw("is empty", "write {} in it", 1)
    if without_comments != text and not dialect.comments:
        return Flaw("has a comment", "remove the comments", _first_changed_line(text, without_comments))
    return None


def _first_changed_line(before: str, after: str) -> int:
    lines = zip(before.split("\n"), after.split("\n"), strict=True)
    return next(number for number, (old, new) in enumerate(lines, start=1) if old != new)


def _read(path: str) -> bytes | None:
    if not os.path.isfile(path):  # also keeps us from waiting on a FIFO of that name
        return None
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _Unreadable(f"can't be read: {error.strerror}", "make it readable") from None
    if len(content) > MAX_BYTES:
        raise _Unreadable("is larger than the 4 MB that hud reads", "make it smaller")
    return content


def _blank_comment(found: re.Match[str]) -> str:
    is_string = found[0].startswith('"')
    if is_string:
        return found[0]
    return re.sub(r"[^\n]", " ", found[0])


def _decode(text: str) -> object:
    """Like json.loads, but objects know their line. Only the library's Python scanner has a hook for that."""
    line_ends = [found.start() for found in re.finditer("\n", text)]

    def parse_object(text_and_start: tuple[str, int], *options: Any) -> tuple[dict[str, Any], int]:
        pairs, end = json.decoder.JSONObject(text_and_start, *options)  # type: ignore[attr-defined]
        _, start = text_and_start
        return placed(pairs, bisect_left(line_ends, start) + 1), end

    decoder: Any = json.JSONDecoder()
    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(text)


def _syntax_flaw(error: json.JSONDecodeError) -> Flaw:
    # Python 3.13 points at a trailing comma, and earlier ones at the bracket after it.
    comma = error.pos
    if not error.doc.startswith(",", error.pos):
        comma = len(error.doc[: error.pos].rstrip()) - 1
    if comma >= 0 and re.match(r",\s*[]}]", error.doc[comma:]):
        line = error.doc.count("\n", 0, comma) + 1
        return Flaw("has a comma before a closing bracket", "remove that comma", line)
    return Flaw(f"is not valid JSON: {error.msg} (column {error.colno})", "repair it", error.lineno)
