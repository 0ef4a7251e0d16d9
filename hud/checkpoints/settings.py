"""The `[checkpoints]` settings, and the folders that never get checkpoints."""

import os
from typing import NamedTuple

from hud.base import config
from hud.base.errors import HudError

MB = 1_000_000


class Settings(NamedTuple):
    enabled: bool = True
    keep: int = 100
    days: float = 30
    quota_mb: float = 2000
    max_file_mb: float = 10
    max_files: int = 100_000
    max_tree_mb: float = 1000


class Refused(HudError):
    """This folder gets no checkpoints, on purpose."""


def load(project: str | None) -> Settings:
    return config.load("checkpoints", Settings, project)


def check_place(project: str) -> None:
    folder = os.path.realpath(os.path.expanduser("~"))
    while True:
        if os.path.isdir(folder) and os.path.samefile(folder, project):
            raise Refused(
                f"no checkpoints of {project}: it is or holds your home folder; work in a project's folder"
            )
        if folder == "/":
            return
        folder = os.path.dirname(folder)
