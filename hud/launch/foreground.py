"""Runs a program as if the user's shell had: same descriptors, signals, job control and exit code."""

import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress

_PASSED_ON = (signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_FROM_KEYS = (signal.SIGINT, signal.SIGQUIT)


def run(command: Sequence[str], env: Mapping[str, str], quiet: bool = False) -> int:
    """Wait for it, and return its exit code, or minus the signal that ended it."""
    handled = [number for number in (*_PASSED_ON, *_FROM_KEYS) if signal.getsignal(number) != signal.SIG_IGN]
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, handled)  # until we know whom to pass them to
    try:
        child = os.posix_spawn(
            command[0],
            list(command),
            env,
            file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)] if quiet else [],
            setsigmask=mask,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores these
        )
        running = True

        def pass_on(number: int, _: object) -> None:
            if running and not (number in _FROM_KEYS and _gets_keys()):
                with suppress(ProcessLookupError):
                    os.kill(child, number)

        for number in handled:  # they stay, so that a second signal can't cut our cleaning short
            signal.signal(number, pass_on)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    # The shell watches only us, so we stop exactly when the program does.
    on_suspend = signal.signal(signal.SIGTSTP, lambda *_: None)
    while os.WIFSTOPPED(status := os.waitpid(child, os.WUNTRACED)[1]):
        signal.signal(signal.SIGTSTP, on_suspend)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, lambda *_: None)
        os.kill(child, signal.SIGCONT)
    running = False
    return os.waitstatus_to_exitcode(status)


def _gets_keys() -> bool:
    """Whether the terminal sends Ctrl-C to our whole group, the program included."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
