"""Where an agent sits, and the one way to talk to a terminal's program."""

import os
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

TIMEOUT = 10


class Place(NamedTuple):
    terminal: str
    server: str  # a socket or a session name: pane ids mean nothing without it
    pane: str
    columns: int = 0
    tty: str = ""
    root: int = 0  # the first process of the pane

    @property
    def address(self) -> tuple[str, str, str]:
        return self.terminal, self.server, self.pane


def output_of(*command: str, env: Mapping[str, str] | None = None) -> str:
    """What the command printed. Raises if it can't start, fails or takes too long."""
    done = subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=TIMEOUT,
        check=True,
    )
    return done.stdout.strip()


def columns_of(tty: str) -> int:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return os.get_terminal_size(descriptor).columns
    finally:
        os.close(descriptor)
