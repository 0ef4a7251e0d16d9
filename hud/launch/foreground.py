"""Runs a program as if the user's shell had: same descriptors, signals, job control and exit code."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress

_PASSED_ON = (signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_FROM_KEYS = (signal.SIGINT, signal.SIGQUIT)
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_DISCARD_OUTPUT = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)


def run(command: Sequence[str], env: Mapping[str, str], quiet: bool = False) -> int:
    """Wait for it, and return its exit code, or minus the signal that ended it."""
    handled = [number for number in (*_PASSED_ON, *_FROM_KEYS) if signal.getsignal(number) != signal.SIG_IGN]
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, handled)  # until we know whom to pass them to
    try:
        pid = os.posix_spawn(
            command[0],
            list(command),
            env,
            file_actions=[_DISCARD_OUTPUT] if quiet else [],
            setsigmask=mask,
            setsigdef=_IGNORED_BY_PYTHON,
        )
        child = _Child(pid)
        for number in handled:  # they stay, so that a second signal can't cut our cleaning short
            signal.signal(number, child.pass_on)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return child.wait()


class _Child:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._is_running = True

    def pass_on(self, number: int, _frame: object) -> None:
        if not self._is_running:
            return
        if number in _FROM_KEYS and _gets_keys():
            return
        with suppress(ProcessLookupError):
            os.kill(self._pid, number)

    def wait(self) -> int:
        """The shell watches only us, so we stop exactly when the program does."""
        on_suspend = signal.signal(signal.SIGTSTP, _do_nothing)
        while True:
            _, status = os.waitpid(self._pid, os.WUNTRACED)
            if not os.WIFSTOPPED(status):
                break
            signal.signal(signal.SIGTSTP, on_suspend)
            signal.raise_signal(signal.SIGTSTP)  # returns once the shell has resumed us
            signal.signal(signal.SIGTSTP, _do_nothing)
            os.kill(self._pid, signal.SIGCONT)
        self._is_running = False
        return os.waitstatus_to_exitcode(status)


def _do_nothing(_number: int, _frame: object) -> None:
    """Unlike SIG_IGN, a handler is not inherited by the programs that we start later."""


def _gets_keys() -> bool:
    """Whether the terminal sends Ctrl-C to our whole group, the program included."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
