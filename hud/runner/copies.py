"""Keeps a hook from running twice on one event, where hud is in several of the files that a client reads.

Only a run that did take place holds another back. So a file that the client skips never stops the guard.
"""

import os
import time
import zlib
from contextlib import suppress

from hud.base import files, paths
from hud.base.errors import HudError

_FOLDER = "runs"
_KEPT_SECONDS = 3600  # far longer than the hooks between two copies may take


def has_run(name: str, event_key: bytes, origin: str) -> bool:
    """Whether another registration has run this hook on this event.

    The same registration does run again: calls that are made side by side may have equal keys.
    """
    with suppress(OSError, HudError):
        folder = files.private_dir(paths.state(_FOLDER))
        note = os.path.join(folder, f"{name}-{zlib.crc32(event_key):x}-{zlib.adler32(event_key):x}")
        try:
            os.symlink(origin, note)  # made whole in one step
        except FileExistsError:
            return os.readlink(note) != origin
    return False


def forget_old() -> None:
    oldest = time.time() - _KEPT_SECONDS
    with suppress(OSError), os.scandir(paths.state(_FOLDER)) as notes:
        for note in notes:
            if note.stat(follow_symlinks=False).st_mtime < oldest:
                os.unlink(note.path)
