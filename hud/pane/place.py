"""Where an agent sits, and the one way to talk to a terminal's program."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from hud.base.text import one_line
from hud.pane.shape import Size

TIMEOUT = 10
SECONDS_TO_TAKE_EFFECT = 3
_POLL_SECONDS = 0.02


class Place(NamedTuple):
    terminal: str
    server: str  # a socket or a session name: pane ids mean nothing without it
    pane: str
    columns: int = 0
    tty: str = ""
    root: int = 0  # the first process of the pane
    rows: int = 0
    zoom_key: str = ""  # the terminal's key between the agent and the full-screen HUD

    @property
    def size(self) -> Size:
        return Size(self.columns, self.rows)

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


def size_of(tty: str) -> Size:
    descriptor = os.open(tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return Size(*os.get_terminal_size(descriptor))
    finally:
        os.close(descriptor)


def write_to(tty: str, sequence: str) -> None:
    descriptor = os.open(tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        os.write(descriptor, sequence.encode(errors="replace"))
    finally:
        os.close(descriptor)


def set_title(tty: str, title: str) -> None:
    write_to(tty, f"\x1b]2;{one_line(title)}\x07")


def soon(condition: Callable[[], bool]) -> bool:
    """An action returns before it has taken effect."""
    deadline = time.monotonic() + SECONDS_TO_TAKE_EFFECT
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
