"""The audit log: one JSON line for every run of a bundled hook, whether or not a HUD is open."""

import json
import os
import pwd
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import NamedTuple

from hud.base import files, paths
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import cut_middle

VERSION = 1
MAX_FILE_BYTES = 8 << 20  # then it becomes the older file, and the one before it goes
MAX_TEXT = 2000
MAX_FILES = 50


class Entry(NamedTuple):
    time: float
    hook: str
    result: str = ""  # the guard's is pass, ask or deny
    rule: str = ""
    reason: str = ""
    command: str = ""
    tool: str = ""
    files: tuple[str, ...] = ()
    user: str = ""
    cwd: str = ""
    project: str = ""
    agent: str = ""
    event: str = ""
    session: str = ""
    call: str = ""
    duration_ms: float | None = None


_TEXT_FIELDS = [name for name in Entry._fields if name not in ("time", "files", "duration_ms")]


class RuleCount(NamedTuple):
    rule: str
    denied: int
    asked: int
    overridden: int  # asks that the user answered with yes


def append(entry: Entry) -> None:
    """Redact and log one run. Never raises and never waits long: logging must not break a hook."""
    names = [_stored(name, 300) for name in entry.files[:MAX_FILES]]
    fields = entry._replace(user=_user())._asdict() | {"files": names}
    stored = {key: _stored(value) if isinstance(value, str) else value for key, value in fields.items()}
    line = json.dumps({"v": VERSION, **stored}).encode() + b"\n"
    older, current = _files()
    with suppress(OSError, HudError), ExitStack() as stack:
        files.private_dir(paths.state())
        with suppress(TimeoutError, FileNotFoundError):  # one append is atomic even without the lock
            stack.enter_context(files.locked(paths.state("audit.lock"), timeout=0.5))
            if os.path.getsize(current) > MAX_FILE_BYTES:
                os.replace(current, older)
        log = files.open_private(current, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK)
        stack.callback(os.close, log)
        size = os.fstat(log).st_size
        torn = size and os.pread(log, 1, size - 1) != b"\n"  # by a full disk
        os.write(log, b"\n" + line if torn else line)


def read(decisions_only: bool = False, damaged: list[str] | None = None) -> Iterator[Entry]:
    """The entries, oldest first; or, far quicker, only those in which the guard asked or denied.

    `damaged` collects the places of the lines that could not be read.
    """
    for path in _files():
        for number, line in enumerate(_lines(path), 1):
            if line.isspace() or (decisions_only and b'"rule": ""' in line):
                continue
            if entry := _entry(path, line):
                yield entry
            elif damaged is not None:
                damaged.append(f"{path}:{number}")


def last_change() -> float:
    """When the log was last written, so that a view can tell whether to read it again."""
    try:
        return os.path.getmtime(_files()[1])
    except OSError:
        return 0


def count_rules(entries: Iterable[Entry], went_on: Callable[[Entry], bool]) -> list[RuleCount]:
    """The guard's decisions per rule, most frequent first. `went_on` says whether an asked call then ran."""
    counts: dict[str, list[int]] = {}
    for entry in entries:
        if entry.hook == "guard" and entry.result in ("deny", "ask"):
            row = counts.setdefault(entry.rule, [0, 0, 0])
            row[entry.result == "ask"] += 1
            row[2] += entry.result == "ask" and went_on(entry)
    rows = [RuleCount(rule, *row) for rule, row in counts.items()]
    return sorted(rows, key=lambda row: (-row.denied - row.asked, row.rule))


def purge(session: str | None = None, project: str | None = None) -> int:
    """Remove one session's entries, one project's, or with neither all. Returns how many went."""
    removed = 0
    files.private_dir(paths.state())
    with files.locked(paths.state("audit.lock"), timeout=10):
        logs = {path: [(line, _entry(path, line)) for line in _lines(path)] for path in _files()}
        for path, lines in logs.items():
            kept = [
                line
                for line, entry in lines
                if entry and not (session in (None, entry.session) and project in (None, entry.project))
            ]
            removed += len(lines) - len(kept)
            if kept:
                files.replace_file(path, b"".join(kept))
            elif lines:
                os.unlink(path)
    return removed


def _files() -> tuple[str, str]:
    return paths.state("audit.1.jsonl"), paths.state("audit.jsonl")


def _lines(path: str) -> Iterator[bytes]:
    with suppress(FileNotFoundError), open(path, "rb") as log:
        yield from log


def _entry(path: str, line: bytes) -> Entry | None:
    """None for a damaged line."""
    try:
        fields = json.loads(line)
        if fields["v"] > VERSION:
            raise HudError(f"{path} was written by a newer hud; upgrade hud to read it")
        entry = Entry(**{key: fields[key] for key in Entry._fields if key in fields})
        texts = (*entry.files, *(getattr(entry, name) for name in _TEXT_FIELDS))
        intact = 0 <= entry.time < 1e11 and all(isinstance(text, str) for text in texts)
        return entry._replace(time=float(entry.time), files=tuple(entry.files)) if intact else None
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _stored(text: str, width: int = MAX_TEXT) -> str:
    # The first cut only bounds the work. It is far beyond the second, so no halved secret is kept.
    cleaned = redact(text[: 32 * width])
    if len(text) > 32 * width:
        return cleaned[: min(width, len(cleaned) // 2)] + "…"
    return cut_middle(cleaned, width)


def _user() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:  # a container's user may have no name
        return str(os.geteuid())
