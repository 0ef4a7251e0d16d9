"""Tells, from `stat` alone, whether a store's files are as hud last left them."""

import marshal
import os
from contextlib import suppress

FILE = "seal"
_REWRITTEN = ("cache", "index", "HEAD", "config", "packed-refs", "info/attributes")
_WRITTEN_ONCE = ("objects", "notes", "refs")

_MARSHAL_VERSION = 2  # what later versions write varies with reference counts

Stamps = dict[str, bytes]  # by a file's name in the store: its size and times


class Seal:
    """Lasts for one holding of the store's lock."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, FILE)
        self._trusted_stamps = self._stamp_written_once()
        self._saved = self._read()
        self.intact = self._saved == self._encode(self._trusted_stamps)

    def accept(self) -> None:
        """Take the files for sound as they are now: they have just been checked, or repacked."""
        self._trusted_stamps = self._stamp_written_once()
        self.intact = True

    def discard(self) -> None:
        """Have the next snapshot check every file."""
        self.intact = False
        self._saved = b""
        with suppress(FileNotFoundError):
            os.unlink(self._path)

    def renew(self) -> None:
        """Add what was written under this lock. Older files keep their stamps, so harm to them shows."""
        if not self.intact:
            return
        content = self._encode(self._stamp_written_once() | self._trusted_stamps)
        if content == self._saved:
            return
        # A seal that is torn or missing costs one check of the store, so it needs no care.
        with suppress(OSError):
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
            with open(descriptor, "wb") as file:
                file.write(content)

    def _read(self) -> bytes:
        with suppress(OSError), open(self._path, "rb") as file:
            return file.read()
        return b""

    def _encode(self, written_once: Stamps) -> bytes:
        rewritten = {name: self._stamp(name) for name in _REWRITTEN}
        stamps = written_once | rewritten
        return marshal.dumps(sorted(stamps.items()), _MARSHAL_VERSION)

    def _stamp_written_once(self) -> Stamps:
        stamps = {}
        for top in _WRITTEN_ONCE:
            for folder, _, leaves in os.walk(os.path.join(self._folder, top)):
                inside = folder.removeprefix(self._folder + "/")
                for leaf in leaves:
                    name = f"{inside}/{leaf}"
                    stamps[name] = self._stamp(name)
        return stamps

    def _stamp(self, name: str) -> bytes:
        try:
            status = os.stat(f"{self._folder}/{name}")
        except OSError:
            return b""
        return b"%d %d %d" % (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
