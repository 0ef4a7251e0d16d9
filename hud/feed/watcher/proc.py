"""What Linux tells of a process. psutil finds children by reading every process, which costs too much."""

import ctypes
import errno
import fcntl
import os
import struct
import time
from collections.abc import Iterator

_TICK = 1 / os.sysconf("SC_CLK_TCK")
_MOST_BYTES = 1 << 18  # of a command line or an environment

# In /proc/PID/stat, counted from the field after the name.
_STATE = 0
_START_TIME = 19
_EXIT_STATUS = 49

_LIBC = ctypes.CDLL(None, use_errno=True)
_PIDFD_OPEN = 434  # many portable builds of Python lack os.pidfd_open
_PIDFD_GET_INFO = 0xC040FF0B
_PIDFD_INFO_EXIT = 8  # since Linux 6.15
_PIDFD_INFO = struct.Struct("Q52xi")  # what is asked for or told, and the status


def now() -> float:
    """On the clock by which processes are dated."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def date_of(moment: float) -> float:
    return moment + time.time() - now()


def children(pid: int) -> Iterator[int]:
    """Each thread has its own."""
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return
    for thread in threads:
        yield from map(int, _read(f"/proc/{pid}/task/{thread}/children").split())


def open_pidfd(pid: int) -> int | None:
    """A descriptor that turns readable when the process ends. None if it is gone."""
    pidfd: int = _LIBC.syscall(_PIDFD_OPEN, pid, 0)
    if pidfd >= 0:
        return pidfd
    number = ctypes.get_errno()
    if number in (errno.ESRCH, errno.EINVAL, errno.ENOENT):  # the others, while it is being reaped
        return None
    raise OSError(number, os.strerror(number))


def arguments(pid: int) -> list[str]:
    """Empty once it has ended."""
    return os.fsdecode(_read(f"/proc/{pid}/cmdline")).split("\0")[:-1]


def variables(pid: int, names: tuple[str, ...]) -> set[bytes]:
    """Those of these names, each with its value."""
    starts = tuple(f"{name}=".encode() for name in names)
    return {entry for entry in _read(f"/proc/{pid}/environ").split(b"\0") if entry.startswith(starts)}


def born(pid: int) -> float | None:
    fields = _stat(pid)
    if not fields:
        return None
    return (int(fields[_START_TIME]) + 0.5) * _TICK  # it was rounded down


def exit_code(pid: int, pidfd: int) -> int | None:
    """Of one that has ended; minus the signal that killed it. Before Linux 6.15, only until it is reaped."""
    fields = _stat(pid)
    if fields and fields[_STATE] in (b"Z", b"X"):
        return os.waitstatus_to_exitcode(int(fields[_EXIT_STATUS]))
    try:
        answer = fcntl.ioctl(pidfd, _PIDFD_GET_INFO, _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0))
    except OSError:
        return None
    told, status = _PIDFD_INFO.unpack(answer)
    return os.waitstatus_to_exitcode(status) if told & _PIDFD_INFO_EXIT else None


def _stat(pid: int) -> list[bytes]:
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(descriptor, _MOST_BYTES)
    except OSError:
        return b""
    finally:
        os.close(descriptor)
