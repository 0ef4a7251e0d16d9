"""The audit log: one JSON line for every run of a bundled hook, whether or not a HUD is open."""

import json
import os
import pwd
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import NamedTuple

from hud.base import files, paths
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.text import cut_middle

VERSION = 1
MAX_FILE_BYTES = 8 << 20  # then it becomes the older file, and the one before it goes
MAX_TEXT = 2000
MAX_FILES = 50

_MAX_FILE_NAME = 300
_REDACTED_PER_KEPT = 32  # bounds the work on a huge text, and is far enough out that no halved secret is kept
_LATEST_TIME = 1e11  # seconds since the epoch; a date much later can't be formatted
_HOOK_LOCK_SECONDS = 0.5
_COMMAND_LOCK_SECONDS = 10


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
    line = _encode(entry._replace(user=_user()))
    with suppress(OSError, HudError), ExitStack() as stack:
        files.private_dir(paths.state())
        with suppress(TimeoutError, FileNotFoundError):  # one append is atomic even without the lock
            stack.enter_context(_locked(_HOOK_LOCK_SECONDS))
            if os.path.getsize(_current_log()) > MAX_FILE_BYTES:
                os.replace(_current_log(), _older_log())
        log = files.open_private(_current_log(), os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK)
        stack.callback(os.close, log)
        if _ends_mid_line(log):
            line = b"\n" + line
        os.write(log, line)


def _encode(entry: Entry) -> bytes:
    fields = {"v": VERSION, **entry._asdict()}
    for name in _TEXT_FIELDS:
        fields[name] = _redact_and_cut(getattr(entry, name), MAX_TEXT)
    fields["files"] = [_redact_and_cut(name, _MAX_FILE_NAME) for name in entry.files[:MAX_FILES]]
    return json.dumps(fields).encode() + b"\n"


def _ends_mid_line(log: int) -> bool:
    """A full disk can tear the last line."""
    size = os.fstat(log).st_size
    return size > 0 and os.pread(log, 1, size - 1) != b"\n"


def read(decisions_only: bool = False, damaged: list[str] | None = None) -> Iterator[Entry]:
    """The entries, oldest first; or, far quicker, only those in which the guard asked or denied.

    `damaged` collects the places of the lines that could not be read.
    """
    for path in _logs():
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
        return os.path.getmtime(_current_log())
    except OSError:
        return 0


def count_rules(entries: Iterable[Entry], went_on: Callable[[Entry], bool]) -> list[RuleCount]:
    """The guard's decisions per rule, most frequent first. `went_on` says whether an asked call then ran."""
    denied: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    overridden: Counter[str] = Counter()
    for entry in entries:
        if entry.hook != "guard":
            continue
        if entry.result == "deny":
            denied[entry.rule] += 1
        elif entry.result == "ask":
            asked[entry.rule] += 1
            if went_on(entry):
                overridden[entry.rule] += 1
    totals = denied + asked
    rules = sorted(totals, key=lambda rule: (-totals[rule], rule))
    return [RuleCount(rule, denied[rule], asked[rule], overridden[rule]) for rule in rules]


def purge(session: str | None = None, project: str | None = None) -> int:
    """Remove one session's entries, one project's, or with neither all. Returns how many went."""

    def stays(entry: Entry | None) -> bool:
        if entry is None:  # a damaged line may be anyone's
            return False
        return session not in (None, entry.session) or project not in (None, entry.project)

    removed = 0
    files.private_dir(paths.state())
    with _locked(_COMMAND_LOCK_SECONDS):
        # Both are read before either is changed, since one from a newer hud stops the purge.
        before = {path: list(_lines(path)) for path in _logs()}
        after = {path: [line for line in before[path] if stays(_entry(path, line))] for path in before}
        for path, kept in after.items():
            if kept == before[path]:
                continue
            removed += len(before[path]) - len(kept)
            if kept:
                _shrink(path, b"".join(kept))
            else:
                os.unlink(path)
    return removed


def redact_again(command_of: Callable[[Entry], str]) -> None:
    """Redact all entries by today's rules. `command_of` gives what may be kept of an entry's command."""
    for path in _logs():
        with suppress(FileNotFoundError), open(path, "rb") as log:
            # The slow part takes no lock, since a hook would wait for it.
            before = log.readlines()
            if before and not before[-1].endswith(b"\n"):  # it may be half written
                unfinished = before.pop()
                log.seek(-len(unfinished), os.SEEK_CUR)
            after = [_redacted_line(path, line, command_of) for line in before]
            with _locked(_COMMAND_LOCK_SECONDS):
                if not os.path.samestat(os.fstat(log.fileno()), os.stat(path)):
                    raise HudError("the audit log was replaced while it was being redacted")
                latest = log.readlines()
                after += [_redacted_line(path, line, command_of) for line in latest]
                if after != before + latest:
                    files.replace_file(path, b"".join(after))


def _redacted_line(path: str, line: bytes, command_of: Callable[[Entry], str]) -> bytes:
    entry = _entry(path, line)
    if entry is None:
        return redact(line.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    fields = json.loads(line)
    redacted = fields | {
        "command": redact(command_of(entry)),
        "reason": redact(entry.reason),
        "result": redact(entry.result),
        "files": [redact(name) for name in entry.files],
    }
    if redacted == fields:
        return line
    return json.dumps(redacted).encode() + b"\n"


def _shrink(path: str, content: bytes) -> None:
    try:
        files.replace_file(path, content)
    except OSError:  # a full disk has no room for a copy. Lines only move forward, so a kill loses none.
        with open(path, "r+b") as log:
            log.write(content)
            log.truncate()


def _current_log() -> str:
    return paths.state("audit.jsonl")


def _older_log() -> str:
    return paths.state("audit.1.jsonl")


def _logs() -> list[str]:
    return [_older_log(), _current_log()]


def _locked(timeout: float) -> AbstractContextManager[None]:
    return files.locked(paths.state("audit.lock"), timeout)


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
        if not _is_intact(entry):
            return None
        return entry._replace(time=float(entry.time), files=tuple(entry.files))
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def _is_intact(entry: Entry) -> bool:
    texts = [*entry.files, *(getattr(entry, name) for name in _TEXT_FIELDS)]
    return 0 <= entry.time < _LATEST_TIME and all(isinstance(text, str) for text in texts)


def _redact_and_cut(text: str, width: int) -> str:
    limit = _REDACTED_PER_KEPT * width
    redacted = redact(text[:limit])
    if len(text) <= limit:
        return cut_middle(redacted, width)
    kept = min(width, len(redacted) // 2)  # masks may have shortened it, and its end may be half a secret
    return redacted[:kept] + "…"


def _user() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:  # a container's user may have no name
        return str(os.geteuid())
