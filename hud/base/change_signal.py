"""Tells the open HUDs that something has changed, by rewriting a file that they watch."""

import os
from contextlib import suppress

from hud.base import files, paths

HISTORY = "history"
CHECKPOINTS = "checkpoints"


def folder() -> str:
    return files.private_dir(paths.state("news"))


def announce(topic: str) -> None:
    with suppress(OSError), open(os.path.join(folder(), topic), "wb", opener=files.open_private) as file:
        file.write(b"\n")
