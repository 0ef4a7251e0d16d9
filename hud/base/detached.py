"""Work that a hook or status line leaves to a process of its own, so that the agent need not wait for it."""

import os
from collections.abc import Callable
from contextlib import suppress

_ANSWER = 3  # the descriptor of the pipe to the hook


def start(work: Callable[[], None]) -> int:
    """Returns a pipe that carries what `work` gives to `answer`. The caller closes it."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        try:
            _detach(writer)
            work()
        finally:
            os._exit(0)
    os.close(writer)
    return reader


def answer(result: str) -> None:
    with suppress(OSError):  # the hook may have stopped waiting
        os.write(_ANSWER, result.encode())


def _detach(pipe: int) -> None:
    """Leave the agent's session, folder and descriptors."""
    os.setsid()
    os.chdir("/")
    os.dup2(pipe, _ANSWER)
    null = os.open(os.devnull, os.O_RDWR)
    for standard_stream in range(3):
        os.dup2(null, standard_stream)
    highest = max(int(name) for name in os.listdir("/dev/fd"))
    os.closerange(_ANSWER + 1, highest + 1)
