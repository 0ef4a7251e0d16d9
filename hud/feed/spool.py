"""The reading end of the spool: one file an event, a header line, the payload and a final NUL."""

import os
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
_WRITER_DEAD, _WRITER_STUCK = 5, 600  # seconds after which an unfinished file is given up


class Entry(NamedTuple):
    mtime_ns: int
    pid: int
    name: str
    size: int


class Parcel(NamedTuple):
    entry: Entry
    agent: str
    pid: int
    origin: str
    run: str  # the id that `hud run` gave this launch
    payload: bytes
    whole: bool
    by_fifo: bool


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

    def batches(
        self, entries: Iterable[Entry], piped: dict[str, bytes]
    ) -> Iterator[tuple[list[Parcel], bool]]:
        """The finished files in one or more lots of bounded size, each with whether it is the last."""
        batch, size = list[Parcel](), 0
        for entry in entries:
            if len(batch) >= BATCH_EVENTS or size >= BATCH_BYTES:
                yield batch, False
                batch, size = [], 0
            if parcel := self._read(entry, piped.get(entry.name)):
                batch.append(parcel)
                size += entry.size
        yield batch, True

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            try:
                os.unlink(name, dir_fd=self._folder)
            except FileNotFoundError:
                continue

    def _read(self, entry: Entry, piped: bytes | None) -> Parcel | None:
        if piped and len(piped) + 1 >= entry.size:  # the file is shorter if the disk was full
            content, whole = piped, True
        else:
            try:
                content, whole = self._read_file(entry)
            except OSError:
                return None
            if not whole and not _is_abandoned(entry):
                return None
        header, _, payload = content.partition(b"\n")
        words = header[:200].decode(errors="replace").split(" ")
        if len(words) < 5 or words[0] != FORMAT or not (words[2].isdecimal() and len(words[2]) < 10):
            return Parcel(entry, "", 0, "", "", content, whole=False, by_fifo=False)
        return Parcel(entry, words[1], int(words[2]), words[3], words[4], payload, whole, piped is not None)

    def _read_file(self, entry: Entry) -> tuple[bytes, bool]:
        descriptor = os.open(entry.name, os.O_RDONLY | os.O_NONBLOCK, dir_fd=self._folder)
        try:
            if entry.size > MAX_EVENT:
                return os.read(descriptor, _HEAD), os.pread(descriptor, 2, entry.size - 1) == b"\0"
            content = os.read(descriptor, entry.size + 1)
        finally:
            os.close(descriptor)
        whole = len(content) == entry.size and content.endswith(b"\0")
        return content[:-1] if whole else content, whole


def take_dropped() -> int:
    """How many events the hooks dropped at the quota since the last call: one byte each."""
    tally = paths.state("dropped")
    with suppress(FileNotFoundError):
        os.rename(tally, taken := f"{tally}.taken")
        count = os.stat(taken).st_size
        os.unlink(taken)
        return count
    return 0


def _is_abandoned(entry: Entry) -> bool:
    age = time.time() - entry.mtime_ns / 1e9
    return age > _WRITER_STUCK or (age > _WRITER_DEAD and not is_alive(entry.pid))
