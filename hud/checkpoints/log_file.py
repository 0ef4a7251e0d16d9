"""Writes the log and its copy, on a full disk too."""

import errno
import os

from hud.base import files
from hud.checkpoints.store import remove


def write(path: str, copy_path: str, content: bytes) -> None:
    """On a full disk, the copy gives up its room. Failing that, the file's own blocks must do."""
    if not _replace_if_room(path, content):
        remove(copy_path)
        if not _replace_if_room(path, content):
            _overwrite(path, content)
    try:
        with open(copy_path, "wb", opener=files.open_private) as file:
            file.write(content)
    except OSError:  # half of a copy is no use
        remove(copy_path)


def _replace_if_room(path: str, content: bytes) -> bool:
    try:
        files.replace_file(path, content)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and os.path.exists(path):
            return False
        raise
    return True


def _overwrite(path: str, content: bytes) -> None:
    """JSON may end in spaces, so the file is valid before and after each step."""
    with open(path, "r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.write(b" " * (len(content) - size))  # if there is no room for this, nothing is lost yet
        file.seek(0)
        file.write(content.ljust(size))
        file.truncate(len(content))
        os.fsync(file.fileno())
