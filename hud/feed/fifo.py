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
        self._path = paths.state("fifo")
        self._token = paths.state("busy")
        self._received = b""
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def drain(self) -> dict[str, bytes]:
        """Empty the pipe and free it for the next hook. Scan the spool only after this, or a wake-up is lost.

        Returns each spool file's name with its content, which is empty for an event too big for the pipe.
        """
        self._empty_pipe()
        *frames, self._received = self._received.split(b"\0")
        with suppress(FileNotFoundError):
            if frames or abs(time.time() - os.stat(self._token).st_mtime) > STALE_TOKEN:
                self._received = b""
                os.unlink(self._token)
        contents = {}
        for frame in frames:
            name, _, content = frame.partition(b" ")
            contents[name.decode(errors="replace")] = content
        return contents

    def is_current(self) -> bool:
        with suppress(FileNotFoundError):
            return os.path.samestat(os.lstat(self._path), os.fstat(self.descriptor))
        return False

    def reopen(self) -> None:
        previous = self.descriptor
        self._open()
        os.close(previous)

    def _empty_pipe(self) -> None:
        with suppress(BlockingIOError):
            while True:
                self._received += os.read(self.descriptor, 65536)

    def _open(self) -> None:
        files.private_dir(paths.state())
        with suppress(FileNotFoundError):
            if not stat.S_ISFIFO(os.lstat(self._path).st_mode):
                os.unlink(self._path)
        with suppress(FileExistsError):
            os.mkfifo(self._path, 0o600)
        self.descriptor = os.open(self._path, os.O_RDWR | os.O_NONBLOCK)
        # A stopped HUD keeps the pipe alive and unread. Freeing that would let hooks fill it, and then block.
        self._empty_pipe()
        self._received = b""  # the spool has it all
        with suppress(FileNotFoundError):
            os.unlink(self._token)
