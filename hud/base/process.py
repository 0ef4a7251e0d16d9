"""Run another program within a time limit, leaving nothing of it behind if the limit or our own end comes."""

import os
import select
import selectors
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

GRACE = 1.0  # seconds between SIGTERM and SIGKILL
LINGER = 0.2  # how long we go on reading after the exit, while a background child holds the output open
_TICK = 0.05  # the longest that we wait without looking whether the child has exited
_FIRST_PAUSE = 0.0002
_READ_BYTES = 1 << 16

# Clients end a hook with SIGKILL, which no handler sees. This notices its input close, and ends the group.
_WATCHDOG = 'trap "" TERM HUP INT; read -r _; kill -TERM "-$1" && sleep 1 && kill -KILL "-$1"'


class Finished(NamedTuple):
    exit_code: int  # negative: the signal that ended it
    stdout: bytes
    stderr: bytes
    duration_ms: float
    timed_out: bool
    dropped: int  # bytes left out of the middle of the two outputs
    held_open: bool  # it exited, but a child of its own still held the output


def run(
    arguments: Sequence[str],
    *,
    timeout: float,
    input: bytes = b"",
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    max_output: int = 1 << 20,
    merge_output: bool = False,
) -> Finished:
    """Run an argument list, with no shell and no terminal. Raises OSError if it cannot start.

    After `timeout` seconds its process group gets SIGTERM, then SIGKILL a second later. Of each output, the
    first and the last half of `max_output` bytes are kept. `merge_output` sends stderr to stdout.
    """
    started = time.monotonic()
    with (
        subprocess.Popen(
            arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merge_output else subprocess.PIPE,
            env=env,
            cwd=cwd,
            bufsize=0,
            start_new_session=True,
        ) as child,
        _watched(child),
        selectors.PollSelector() as selector,
    ):
        pipes = _Pipes(child, selector, input, max_output)
        timed_out = not pipes.pump_until_exit(started + timeout)
        ended = time.monotonic()
        if timed_out:
            _terminate(child, pipes)
        pipes.drain(LINGER)
        return Finished(
            exit_code=child.wait(),
            stdout=pipes.stdout.content(),
            stderr=pipes.stderr.content(),
            duration_ms=(ended - started) * 1000,
            timed_out=timed_out,
            dropped=pipes.stdout.dropped + pipes.stderr.dropped,
            held_open=pipes.reading() and not timed_out,
        )


def _terminate(child: subprocess.Popen[bytes], pipes: "_Pipes") -> None:
    deadline = time.monotonic() + GRACE
    _signal_group(child, signal.SIGTERM)
    while time.monotonic() < deadline and _group_is_alive(child):
        pipes.pump(_TICK)
    _signal_group(child, signal.SIGKILL)


def _group_is_alive(child: subprocess.Popen[bytes]) -> bool:
    return child.poll() is None or _signal_group(child, 0)


@contextmanager
def _watched(child: subprocess.Popen[bytes]) -> Iterator[None]:
    try:
        with subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "hud-watchdog", str(child.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
            cwd="/",
            start_new_session=True,
        ) as watchdog:
            try:
                yield
            finally:
                watchdog.kill()
    except BaseException:
        _signal_group(child, signal.SIGKILL)
        raise


def _signal_group(child: subprocess.Popen[bytes], number: int) -> bool:
    """Whether any process was there to get the signal."""
    try:
        os.killpg(child.pid, number)
    except (ProcessLookupError, PermissionError):  # macOS says the latter of a group of zombies
        return False
    return True


class _HeadAndTail:
    """The start and the end of a stream of any length."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._head = bytearray()
        self._tail = bytearray()
        self.dropped = 0

    def add(self, chunk: bytes) -> None:
        room = self._limit // 2 - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        excess = len(self._head) + len(self._tail) - self._limit
        if excess > 0:
            del self._tail[:excess]
            self.dropped += excess

    def content(self) -> bytes:
        return bytes(self._head + self._tail)


class _Pipes:
    def __init__(
        self, child: subprocess.Popen[bytes], selector: selectors.BaseSelector, input: bytes, limit: int
    ) -> None:
        self._child = child
        self._selector = selector
        self._unsent = memoryview(input)
        self.stdout = _HeadAndTail(limit)
        self.stderr = _HeadAndTail(limit)
        if child.stdin:
            selector.register(child.stdin, selectors.EVENT_WRITE)
        if child.stdout:
            selector.register(child.stdout, selectors.EVENT_READ, self.stdout)
        if child.stderr:
            selector.register(child.stderr, selectors.EVENT_READ, self.stderr)

    def reading(self) -> bool:
        return any(key.data for key in self._selector.get_map().values())

    def pump_until_exit(self, deadline: float) -> bool:
        """Whether the child exited in time."""
        pause = _FIRST_PAUSE
        while self._child.poll() is None:
            left = deadline - time.monotonic()
            if left <= 0:
                return False
            if self._selector.get_map():
                self.pump(min(left, _TICK))
            else:  # the exit nearly always follows the end of the output at once
                time.sleep(min(left, pause))
                pause = min(pause * 1.5, _TICK)
        return True

    def drain(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self.reading() and time.monotonic() < deadline:
            self.pump(_TICK)

    def pump(self, timeout: float) -> None:
        for key, _ in self._selector.select(timeout):
            if key.data is None:
                self._send(key.fd)
            elif chunk := os.read(key.fd, _READ_BYTES):
                key.data.add(chunk)
            else:
                self._selector.unregister(key.fd)

    def _send(self, descriptor: int) -> None:
        sent = len(self._unsent)
        with suppress(BrokenPipeError):  # a program need not read its input
            sent = os.write(descriptor, self._unsent[: select.PIPE_BUF])
        self._unsent = self._unsent[sent:]
        if not self._unsent and self._child.stdin:
            self._selector.unregister(descriptor)
            self._child.stdin.close()
