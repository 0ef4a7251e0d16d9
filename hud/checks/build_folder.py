"""cargo waits without end for a build folder that another cargo holds, and the agent would wait with it."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hud.base import files
from hud.checks import memory

BUSY = "another cargo is using the build folder"

_LOCKS = (".cargo-lock", ".cargo-build-lock")
_PATIENCE = 3  # seconds: enough for an editor's check on saving, and little beside a build
_RETRY_SECONDS = 0.05


@contextmanager
def turn(workspace: str, project: str) -> Iterator[bool]:
    """Whether to run cargo. The hooks of one edit do wait for each other, and share a lock that says so."""
    target = os.path.join(workspace, os.environ.get("CARGO_TARGET_DIR", "target"))
    cargos = [os.path.join(target, "debug", name) for name in _LOCKS]
    ours = memory.path(project, "lock", "cargo", workspace)
    deadline = time.monotonic() + _PATIENCE
    while any(map(_is_held, cargos)) and not _is_held(ours):
        if time.monotonic() > deadline:
            yield False
            return
        time.sleep(_RETRY_SECONDS)
    with open(ours, "a", opener=files.open_private) as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield True


def _is_held(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
