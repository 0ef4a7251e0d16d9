"""The latest hook payloads, redacted, for a user who opted in: a file each, in `payloads/`.

A file's name says when, and by digests whose it is, so that choosing and pruning open none.
Writers hold the ingest lock.
"""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import msgspec

from hud.base import files, paths

MOST_OF_A_KIND = 100  # of one event and tool in a project, so that a flood of reads pushes out no prompt
MOST_FILES = 2000
MOST_BYTES = 50_000_000
LARGEST_PAYLOAD = 1_000_000

_PRUNED_EVERY = 60  # seconds
_PRUNED_AFTER_FILES = 20  # added at once
_DAY = 86_400
_MICROSECONDS = 1_000_000

Withheld = Literal["", "secret", "prompts", "size"]


class Output(msgspec.Struct):
    """What one hook printed in reply."""

    command: str
    at: float
    text: str


class Kept(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One that is withheld has no text. It is there so that its neighbour is not taken for it."""

    version: Literal[1]
    at: float
    agent: str
    session: str
    project: str
    event: str
    tool: str = ""
    call: str = ""  # where the client has ids
    text: str = ""  # JSON
    withheld: Withheld = ""
    outputs: list[Output] = []


class Entry(NamedTuple):
    """A file's name. All but the time are digests."""

    microseconds: int
    session: str
    project: str
    event: str
    tool: str

    @property
    def at(self) -> float:
        return self.microseconds / _MICROSECONDS

    @property
    def path(self) -> str:
        return os.path.join(_folder(), ".".join([*map(str, self), "json"]))


_DECODER = msgspec.json.Decoder(Kept)


def entries(session: str | None = None, project: str | None = None, event: str | None = None) -> list[Entry]:
    """The latest first."""
    subjects = {"session": session, "project": project, "event": event}
    digests = {field: _digest(subject) for field, subject in subjects.items() if subject is not None}
    names = _names()
    for digest in digests.values():  # far quicker than taking every name apart
        names = [name for name in names if digest in name]
    found = list(_parsed(names))
    for field, digest in digests.items():
        found = [entry for entry in found if getattr(entry, field) == digest]
    return sorted(found, reverse=True)


def read(wanted: Iterable[Entry]) -> Iterator[Kept]:
    """Those that have gone meanwhile, are damaged, or are a later release's are left out."""
    for entry in wanted:
        try:
            with open(entry.path, "rb") as file:
                kept = _DECODER.decode(file.read())
        except (OSError, ValueError, msgspec.DecodeError):
            continue
        yield kept


def write(kept: Kept) -> None:
    """Writing one again replaces it. Not synced: a crash may cost the latest, and nothing else."""
    path = _entry_of(kept).path
    draft = os.path.join(files.private_dir(_folder()), "draft")
    with open(draft, "wb", opener=files.open_private) as file:
        file.write(msgspec.json.encode(kept))
    os.replace(draft, path)


def prune_if_due(days: float, added: int) -> None:
    """Pruning looks at every file, which is too slow for every event."""
    marker = os.path.join(_folder(), "pruned")
    with suppress(FileNotFoundError):
        if added < _PRUNED_AFTER_FILES and abs(time.time() - os.path.getmtime(marker)) < _PRUNED_EVERY:
            return
    prune(days)
    with open(marker, "wb", opener=files.open_private):
        os.utime(marker)


def prune(days: float) -> None:
    oldest = time.time() - days * _DAY
    of_kind = Counter[tuple[str, ...]]()
    count = 0
    size = 0
    for entry in entries():
        kind = (entry.project, entry.event, entry.tool)
        of_kind[kind] += 1
        is_full = count >= MOST_FILES or size >= MOST_BYTES
        with suppress(FileNotFoundError):
            if is_full or of_kind[kind] > MOST_OF_A_KIND or entry.at < oldest:
                os.unlink(entry.path)
            else:
                count += 1
                size += os.path.getsize(entry.path)


def remove(unwanted: Iterable[Entry]) -> None:
    for path in (*(entry.path for entry in unwanted), os.path.join(_folder(), "draft")):
        with suppress(FileNotFoundError):
            os.unlink(path)


def remove_all() -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(_folder())


def _folder() -> str:
    return paths.state("payloads")


def _names() -> list[str]:
    try:
        return os.listdir(_folder())
    except (FileNotFoundError, NotADirectoryError):
        return []


def _parsed(names: Iterable[str]) -> Iterator[Entry]:
    for name in names:
        match name.split("."):
            case [microseconds, session, project, event, tool, "json"] if microseconds.isdecimal():
                yield Entry(int(microseconds), session, project, event, tool)


def _entry_of(kept: Kept) -> Entry:
    subjects = (kept.session, kept.project, kept.event, kept.tool)
    return Entry(round(kept.at * _MICROSECONDS), *map(_digest, subjects))


def _digest(subject: str) -> str:
    import hashlib  # slow to load, and most users keep no payloads

    return hashlib.sha256(subject.encode(errors="replace")).hexdigest()[:12]
