"""A hard limit on the guard's own time. A client that gives up on a hook lets the call through."""

import marshal
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hud.base.errors import HudError
from hud.guard.rules import Finding

if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # the same without its enums, which are slow to make

SECONDS = 3.0
KILLED = "the guard crashed (it was killed)"

# The parser can't be interrupted, and its time grows faster than its input. Past these it gets a process.
_SMALL_COMMAND = 2000
_FEW_HEREDOCS = 2
_MAX_CRASH_TEXT = 300


class _Alarm(BaseException):
    """No handler of errors can swallow it."""


def parses_quickly(command: str) -> bool:
    return len(command) <= _SMALL_COMMAND and command.count("<<") <= _FEW_HEREDOCS


def until_alarm(work: Callable[[], list[Finding]]) -> list[Finding]:
    """`in_time` without the cost of a child, for the main thread.

    If the work is stuck where Python can't interrupt it, the kernel ends this process a second later.
    """

    def ring(*_: object) -> None:
        raise _Alarm

    handler = signal.signal(signal.SIGALRM, ring)
    try:
        _set_alarm()
        signal.setitimer(signal.ITIMER_PROF, SECONDS + 1)
        return work()
    except _Alarm:
        raise TimeoutError from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGALRM, handler)


def _set_alarm() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, SECONDS)


def in_time(work: Callable[[], list[Finding]]) -> list[Finding]:
    """`in_child`, for work that gives findings."""
    rows = in_child(lambda: [tuple(finding) for finding in work()])
    return [Finding(*row) for row in rows]


def in_child(work: Callable[[], Any]) -> Any:
    """The result, which must be of built-in types. Raises TimeoutError past the limit, HudError on a crash.

    It works in a child that the kernel ends, because Python can't interrupt the parser or survive its crash.
    """
    started = time.monotonic()
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        _work_and_exit(work, writing)
    os.close(writing)
    with open(reading, "rb") as pipe:
        written = pipe.read()
    with suppress(ChildProcessError):  # our parent may have had SIGCHLD ignored
        os.waitpid(child, 0)
    if not written:
        if time.monotonic() - started >= SECONDS:
            raise TimeoutError
        raise HudError(KILLED)
    answer = marshal.loads(written)
    if "crash" in answer:
        raise HudError(f"the guard crashed ({answer['crash']})")
    return answer["result"]


def _work_and_exit(work: Callable[[], Any], pipe: int) -> None:
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        _set_alarm()
        os.write(pipe, marshal.dumps({"result": work()}))
    except Exception as fault:
        crash = f"{type(fault).__name__}: {fault}"
        os.write(pipe, marshal.dumps({"crash": crash[:_MAX_CRASH_TEXT]}))
    finally:
        os._exit(0)
