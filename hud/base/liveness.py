"""What can be told of another process without loading psutil."""

import os
from contextlib import suppress


def is_alive(pid: int) -> bool:
    """Whether this user has a process with that id. One that died but was not yet reaped counts as dead."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:  # macOS has no /proc
        after_name = stat.read().rpartition(b") ")[2]
        return not after_name.startswith(b"Z")  # a zombie
    return True


def is_redirected(pid: int) -> bool:
    """Whether its input or output is known to be no terminal."""
    try:
        streams = [os.readlink(f"/proc/{pid}/fd/{number}") for number in (0, 1)]
    except OSError:  # macOS has no /proc
        return False
    return not all(stream.startswith(("/dev/pts/", "/dev/tty")) for stream in streams)
