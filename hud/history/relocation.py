"""Working on the database when its disk is full.

SQLite needs room even to open a database, and more to delete from one. So the work is done on a copy on
another disk, which then takes the original's place. A link to the finished copy commits that, and whoever
opens the database next completes a move that was cut short.
"""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from hud.base import files
from hud.base.errors import HudError

_COPIES = 3  # the copy, its journal and its vacuumed form
_SPARE_BYTES = 1 << 20
_ROOM_TO_OPEN = 1 << 16  # for the journal and its index
_SMALL_PAGE = 1024


class NoRoom(HudError):
    """The disk is full, or seems to be."""


@contextmanager
def copy_of(path: str) -> Iterator[str]:
    """Call with the ingest lock held and no connection open. The copy goes afterwards, unless kept."""
    import shutil  # as slow to load as the rest of a status line
    import tempfile

    finish(path)
    folder = tempfile.mkdtemp(prefix=_prefix(path), dir=_roomy_folder(path))
    copy = os.path.join(folder, "db")
    try:
        for suffix in ("-wal", ""):  # in this order, a checkpoint between the two loses nothing
            with suppress(FileNotFoundError):
                shutil.copy(path + suffix, copy + suffix)
        yield copy
    finally:
        if not os.path.lexists(_link(path)):
            shutil.rmtree(folder, ignore_errors=True)


def keep(copy: str, path: str) -> None:
    """Put the closed copy in the original's place. Raises NoRoom, with nothing changed, if it won't fit."""
    room = _size(path) + _free(os.path.dirname(path))
    if _size(copy) + _ROOM_TO_OPEN > room:
        _use_small_pages(copy)
    if _size(copy) > room:
        raise NoRoom(f"{path}: the disk is too full even for the smaller history; free some space")
    os.symlink(copy, _link(path))
    finish(path)


def finish(path: str) -> None:
    """Complete a move that `keep` began."""
    if not os.path.lexists(_link(path)):
        return
    import shutil

    with files.locked(f"{path}.lock"), suppress(FileNotFoundError):
        copy = os.readlink(_link(path))
        if os.path.exists(copy):
            discard(path)
            try:
                with open(copy, "rb") as source, open(f"{path}.new", "wb", opener=files.open_private) as new:
                    shutil.copyfileobj(source, new)
                    new.flush()
                    os.fsync(new.fileno())
            except OSError as error:
                raise HudError(f"the history waits in {copy}: {error.strerror}; free some space") from None
            os.replace(f"{path}.new", path)
        os.unlink(_link(path))
        os.unlink(copy)
        os.rmdir(os.path.dirname(copy))


def discard(path: str) -> None:
    """Delete a database. Emptying its files frees their space even while a HUD has them open."""
    for name in (path, f"{path}-wal"):
        with suppress(FileNotFoundError), open(name, "r+b") as file:
            os.unlink(name)
            file.truncate()
    with suppress(FileNotFoundError):
        os.unlink(f"{path}-shm")  # it is mapped into memory, where emptying it would crash a reader


def remove_abandoned(path: str) -> None:
    """Delete the copies of runs that were killed. Call with the ingest lock held."""
    import glob
    import shutil

    finish(path)
    for folder in _temporary_folders():
        for copy in glob.glob(glob.escape(os.path.join(folder, _prefix(path))) + "*"):
            shutil.rmtree(copy, ignore_errors=True)


def _use_small_pages(copy: str) -> None:
    """Each table and index takes a page at least, which is most of a small history."""
    with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
        connection.executescript(
            f"PRAGMA journal_mode = DELETE; PRAGMA page_size = {_SMALL_PAGE}; PRAGMA temp_store = MEMORY;"
            " VACUUM; PRAGMA journal_mode = WAL"
        )


def _roomy_folder(path: str) -> str:
    needed = _size(path) * _COPIES + _SPARE_BYTES
    for folder in _temporary_folders():
        if _free(folder) >= needed:
            return folder
    raise NoRoom(
        f"the disk is full, and the history needs {needed / 1e6:.0f} MB to be rewritten;"
        " set TMPDIR to a folder with that room, or purge everything"
    )


def _temporary_folders() -> list[str]:
    folders = (os.environ.get("TMPDIR", ""), "/var/tmp", "/tmp", "/dev/shm")
    return [os.path.abspath(folder) for folder in folders if os.access(folder, os.W_OK)]


def _free(folder: str) -> int:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize


def _size(path: str) -> int:
    return sum(os.path.getsize(name) for name in (path, f"{path}-wal") if os.path.exists(name))


def _prefix(path: str) -> str:
    return f"hud-{zlib.crc32(os.fsencode(os.path.abspath(path))):08x}-"


def _link(path: str) -> str:
    return f"{path}.moving"
