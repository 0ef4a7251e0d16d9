"""Brings the usage ledger up to date: from what is new in the clients' logs, and from the history."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hud import agents
from hud.agents.past import Found, LogFile, PastLogs
from hud.base import files, paths, privacy
from hud.base.errors import HudError
from hud.feed import any_log
from hud.history import tombstones
from hud.history.database import Damaged, Database
from hud.history.ledger import recorded, schema, writing
from hud.history.ledger.writing import Place, Progress, Stamp

if TYPE_CHECKING:
    from hud.feed.usage_file import FileReading

LOCK_WAIT = 600  # seconds: another hud may be in a first read of many gigabytes
_SAVE_SECONDS = 1  # a run that is killed loses this much work


class ScanProgress(NamedTuple):
    done: int  # bytes
    total: int


OnProgress = Callable[[ScanProgress], object]


class _Changed(NamedTuple):
    agent: str
    logs: PastLogs
    file: LogFile
    digest: bytes
    stamp: Stamp
    is_new: bool


class _Read(NamedTuple):
    changed: _Changed
    reading: "FileReading"


def scan(ledger: Database, on_progress: OnProgress = lambda _: None, wait: float = LOCK_WAIT) -> list[str]:
    """Returns the paths of the files that could not be opened. They are tried again next time."""
    reads_logs = privacy.settings().import_logs
    try:
        with files.locked(schema.lock(), wait), closing(Database()) as history:
            ledger.reopen_if_replaced()
            try:
                return _Scan(ledger, history, on_progress).run(reads_logs)
            except Damaged:
                return _Scan(ledger, history, on_progress).run(reads_logs)
    except TimeoutError:
        raise HudError("another hud is still reading the clients' logs; resume or end it") from None


class _Scan:
    def __init__(self, ledger: Database, history: Database, on_progress: OnProgress) -> None:
        self._ledger = ledger
        self._history = history
        self._on_progress = on_progress
        self._project_of = cache(_project_of)
        self._unopened: list[str] = []

    def run(self, reads_logs: bool) -> list[str]:
        if reads_logs and (changed := _changed_files(writing.stamps(self._ledger))):
            for batch in self._read(changed):
                with self._ledger.transaction():
                    for read in batch:
                        self._save(read)
        recorded.copy_changed(self._history, self._ledger)
        return self._unopened

    def _read(self, changed: list[_Changed]) -> Iterator[list[_Read]]:
        from hud.feed import usage_file  # most runs read nothing

        total = sum(each.stamp.size for each in changed)
        done = 0
        batch = []
        saved_at = time.monotonic()

        def tell(offset: int) -> None:
            self._on_progress(ScanProgress(min(done + offset, total), total))

        for each in changed:
            tell(0)
            earlier = Progress() if each.is_new else writing.progress(self._ledger, each.digest)
            try:
                if database := any_log.database_of(each.agent):
                    reading = usage_file.read_rows(database, each.logs, each.file, earlier)
                else:
                    reading = usage_file.read(each.logs, each.file, earlier, tell)
                batch.append(_Read(each, reading))
            except FileNotFoundError:  # the client has just deleted or moved it
                pass
            except OSError:
                self._unopened.append(each.file.path)
            done += each.stamp.size
            if time.monotonic() > saved_at + _SAVE_SECONDS:
                yield batch
                batch = []
                saved_at = time.monotonic()
        yield batch
        tell(0)

    def _save(self, read: _Read) -> None:
        changed = read.changed
        found = read.reading.found
        place = Place(changed.agent, self._project_of(found.cwd), changed.file.path)
        purged_until = tombstones.purged_until(self._history, place.path, found.session, place.project)
        if found.session and found.active_at > purged_until:
            _drop_purged(found, purged_until)
            session = writing.add_logged(self._ledger, place, found)
            writing.save_progress(self._ledger, changed.digest, session, read.reading.progress)
        else:  # nothing of it is remembered, so it is read from its start if it grows
            unreadable = read.reading.progress.unreadable
            writing.save_progress(
                self._ledger, changed.digest, None, Progress(*changed.stamp, unreadable=unreadable)
            )


def _project_of(cwd: str) -> str:
    """A folder that has gone must not be taken for the repository around it."""
    if os.path.isabs(cwd) and os.path.isdir(cwd):
        return paths.project_root(cwd)
    return cwd


def _changed_files(known: dict[bytes, Stamp]) -> list[_Changed]:
    """The oldest first: a fork with no mark begins at the same time as its parent, and must come second."""
    changed = []
    seen = set()
    for agent in agents.NAMES:
        logs = agents.client(agent).past_logs
        if logs is None:
            continue
        for file in logs.files():
            digest = hashlib.sha256(os.fsencode(f"{agent} {file.id}")).digest()[:16]
            stamp = any_log.stamp(agent, file.path)
            if stamp is None or digest in seen:
                continue
            seen.add(digest)
            if stamp != known.get(digest):
                changed.append(_Changed(agent, logs, file, digest, stamp, digest not in known))
    return sorted(changed, key=lambda each: (each.stamp.written_ns, each.file.id))


def _drop_purged(found: Found, until: float) -> None:
    """A session may go on after it was purged. Its running total of cost would bring back what went."""
    if found.started_at > until:
        return
    found.requests = {key: request for key, request in found.requests.items() if request.at > until}
    found.started_at = until
    found.reports = []
