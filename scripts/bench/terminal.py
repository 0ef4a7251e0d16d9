"""A program on a pseudo-terminal of its own, and how long it takes to write a text there."""

import os
import select
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import psutil

PATIENCE = 60


class Terminal:
    def __init__(self, command: Sequence[str], env: Mapping[str, str], cwd: Path, columns: int = 80) -> None:
        self._screen, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (45, columns))
        self._started = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=cwd, start_new_session=True
        )
        self.process = psutil.Process(self._started.pid)
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._started.kill()
        self._started.wait()
        os.close(self._screen)

    def wait_for(self, text: str) -> None:
        written = b""
        while text.encode() not in written:
            if not select.select([self._screen], [], [], PATIENCE)[0]:
                raise TimeoutError(f"{text!r} did not appear after {written[-2000:]!r}")
            written += os.read(self._screen, 1 << 16)

    def settle(self, seconds: float) -> None:
        """Take what it writes for that long."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if select.select([self._screen], [], [], left)[0]:
                os.read(self._screen, 1 << 16)

    def press(self, keys: str) -> None:
        os.write(self._screen, keys.encode())

    def answer_ms(self, keys: str, text: str) -> float:
        self.settle(0.5)
        started = time.perf_counter()
        self.press(keys)
        self.wait_for(text)
        return (time.perf_counter() - started) * 1000

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    @property
    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])
