"""A hard limit on the guard's own time. A client that gives up on a hook lets the call through."""

import marshal
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from hud.base.errors import HudError
from hud.guard.rules import Finding

SECONDS = 3.0


def in_time(work: Callable[[], list[Finding]]) -> list[Finding]:
    """Raises TimeoutError past the limit, and HudError if the work crashed.

    It works in a child that the kernel ends, because Python can't interrupt the parser or survive its crash.
    """
    started = time.monotonic()
    reading, writing = os.pipe()
    if not (child := os.fork()):
        _work_and_exit(work, writing)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    with suppress(ChildProcessError):  # our parent may have had SIGCHLD ignored
        os.waitpid(child, 0)
    if not answer and time.monotonic() - started >= SECONDS:
        raise TimeoutError
    result = marshal.loads(answer) if answer else "it was killed"
    if isinstance(result, str):
        raise HudError(f"the guard crashed ({result})")
    return [Finding(*finding) for finding in result]


def _work_and_exit(work: Callable[[], list[Finding]], pipe: int) -> None:
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, SECONDS)
        os.write(pipe, marshal.dumps([tuple(finding) for finding in work()]))
    except Exception as fault:
        os.write(pipe, marshal.dumps(f"{type(fault).__name__}: {fault}"[:300]))
    finally:
        os._exit(0)
