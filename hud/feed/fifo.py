"""The reading end of the FIFO."""

import os
import stat
import time
from contextlib import suppress
from typing import Self

from hud.base import files, paths

STALE_TOKEN = 2  # seconds: its hook was killed, or wrote while nobody had the pipe open


class Fifo:
    """Open for writing too, so that it never signals the end of input. Every HUD may hold one."""

    def __init__(self) -> None:
        self._path, self._token = paths.state("fifo"), paths.state("busy")
        self._unfinished = b""
        self.descriptor = self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def drain(self) -> dict[str, bytes]:
        """Empty the pipe and free it for the next hook. Scan the spool only after this, or a wake-up is lost.

        Returns each spool file's name with its content, which is empty for an event too big for the pipe.
        """
        with suppress(BlockingIOError):
            while True:
                self._unfinished += os.read(self.descriptor, 65536)
        *frames, self._unfinished = self._unfinished.split(b"\0")
        with suppress(FileNotFoundError):
            if frames or abs(time.time() - os.stat(self._token).st_mtime) > STALE_TOKEN:
                self._unfinished = b""
                os.unlink(self._token)
        return {name.decode(errors="replace"): rest for name, _, rest in (f.partition(b" ") for f in frames)}

    def is_current(self) -> bool:
        with suppress(FileNotFoundError):
            return os.path.samestat(os.lstat(self._path), os.fstat(self.descriptor))
        return False

    def reopen(self) -> None:
        descriptor = self._open()
        os.close(self.descriptor)
        self.descriptor = descriptor

    def _open(self) -> int:
        files.private_dir(paths.state())
        with suppress(FileNotFoundError):
            if not stat.S_ISFIFO(os.lstat(self._path).st_mode):
                os.unlink(self._path)
        with suppress(FileExistsError):
            os.mkfifo(self._path, 0o600)
        descriptor = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        with suppress(FileNotFoundError):
            os.unlink(self._token)  # left over from when no HUD ran
        return descriptor
