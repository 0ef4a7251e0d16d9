"""Whether a process still runs."""

import os
from contextlib import suppress


def is_alive(pid: int) -> bool:
    """Whether this user has a process with that id. One that died but was not yet reaped counts as dead."""
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:  # macOS has no /proc
        return stat.read().rpartition(b") ")[2][:1] != b"Z"
    return True
