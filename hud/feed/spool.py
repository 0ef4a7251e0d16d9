"""The reading end of the spool: one file an event, a header line, the payload and a final NUL."""

import math
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hud.base import files, paths
from hud.base.liveness import is_alive
from hud.base.spool import FORMAT

MAX_EVENT = 64 * 2**20
BATCH_EVENTS = 1000
BATCH_BYTES = 8 * 2**20
_HEAD = 4096  # enough of an oversized event to find its session
_HEADER = re.compile(FORMAT.encode() + rb" (?P<agent>\S*) (?P<pid>\d{1,9}) (?P<origin>\S*) (?P<run>\S*)")
_LONGEST_HEADER = 200
# Seconds after which an unfinished file is given up.
_WRITER_DEAD = 5
_WRITER_STUCK = 600


class Entry(NamedTuple):
    mtime_ns: int
    pid: int
    name: str
    size: int


class SpooledEvent(NamedTuple):
    entry: Entry
    agent: str
    pid: int
    origin: str
    run: str  # the id that `hud run` gave this launch
    payload: bytes
    whole: bool
    by_fifo: bool

    @property
    def at(self) -> float:
        return self.entry.mtime_ns / 1e9


class Lot(NamedTuple):
    events: list[SpooledEvent]
    until: float  # the spool holds nothing else from before this time


class _Content(NamedTuple):
    data: bytes
    whole: bool


class Spool:
    def __init__(self) -> None:
        self._folder = os.open(files.private_dir(paths.state("spool")), os.O_RDONLY | os.O_DIRECTORY)

    def close(self) -> None:
        os.close(self._folder)

    def scan(self) -> list[Entry]:
        """Oldest first."""
        entries = []
        for name in os.listdir(self._folder):
            try:
                status = os.stat(name, dir_fd=self._folder, follow_symlinks=False)
                entries.append(Entry(status.st_mtime_ns, int(name.partition(".")[0]), name, status.st_size))
            except (FileNotFoundError, ValueError):  # dropped at the quota just now, or not ours
                continue
        entries.sort()
        return entries

    def lots(self, entries: Iterable[Entry], piped: dict[str, bytes]) -> Iterator[Lot]:
        """The finished files in one or more lots of bounded size."""
        lot: list[SpooledEvent] = []
        size = 0
        for entry in entries:
            if len(lot) >= BATCH_EVENTS or size >= BATCH_BYTES:
                yield Lot(lot, until=lot[-1].at)
                lot = []
                size = 0
            if spooled := self._read(entry, piped.get(entry.name)):
                lot.append(spooled)
                size += entry.size
        yield Lot(lot, until=math.inf)

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            try:
                os.unlink(name, dir_fd=self._folder)
            except FileNotFoundError:
                continue

    def _read(self, entry: Entry, piped: bytes | None) -> SpooledEvent | None:
        try:
            content = self._content(entry, piped or b"")
        except OSError:
            return None
        if not content.whole and not _is_abandoned(entry):
            return None
        first_line, _, payload = content.data.partition(b"\n")
        header = _HEADER.match(first_line[:_LONGEST_HEADER])
        if header is None:
            return SpooledEvent(entry, "", 0, "", "", content.data, whole=False, by_fifo=False)
        return SpooledEvent(
            entry=entry,
            agent=header["agent"].decode(errors="replace"),
            pid=int(header["pid"]),
            origin=header["origin"].decode(errors="replace"),
            run=header["run"].decode(errors="replace"),
            payload=payload,
            whole=content.whole,
            by_fifo=piped is not None,
        )

    def _content(self, entry: Entry, piped: bytes) -> _Content:
        if piped and len(piped) + 1 == entry.size:  # two readers may each have got a part of it
            return _Content(piped, whole=True)
        content = self._read_file(entry)
        if not content.whole and piped and len(piped) >= entry.size:  # the disk was full
            return _Content(piped, whole=True)
        return content

    def _read_file(self, entry: Entry) -> _Content:
        descriptor = os.open(entry.name, os.O_RDONLY | os.O_NONBLOCK, dir_fd=self._folder)
        try:
            if entry.size > MAX_EVENT:
                end = os.pread(descriptor, 2, entry.size - 1)
                return _Content(os.read(descriptor, _HEAD), whole=end == b"\0")
            data = os.read(descriptor, entry.size + 1)
        finally:
            os.close(descriptor)
        if len(data) == entry.size and data.endswith(b"\0"):
            return _Content(data[:-1], whole=True)
        return _Content(data, whole=False)


def take_dropped() -> int:
    """How many events the hooks dropped at the quota since the last call: one byte each."""
    tally = paths.state("dropped")
    with suppress(FileNotFoundError):
        taken = f"{tally}.taken"
        os.rename(tally, taken)
        count = os.stat(taken).st_size
        os.unlink(taken)
        return count
    return 0


def _is_abandoned(entry: Entry) -> bool:
    age = time.time() - entry.mtime_ns / 1e9
    return age > _WRITER_STUCK or (age > _WRITER_DEAD and not is_alive(entry.pid))
