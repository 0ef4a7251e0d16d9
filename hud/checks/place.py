"""A folder of a project and those above it, as the detection sees them."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from hud.base.errors import HudError

MAX_CONFIG_BYTES = 2 << 20


def folders_up(folder: str, project: str) -> list[str]:
    """`folder` and its parents as far as the top of the project, nearest first."""
    folders = [folder]
    while folder != project and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
        folders.append(folder)
    return folders


def signature(path: str) -> list[int] | None:
    """Changes whenever the file does; None if there is no regular file."""
    with suppress(OSError):
        if os.path.isfile(path):
            status = os.stat(path)
            return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return None


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under those keys; empty if anything else is there."""
    for key in keys:
        if not isinstance(value, dict):
            return {}
        value = value.get(key)
    if not isinstance(value, dict):
        return {}
    return value


class Place:
    """Notes each file that it is asked about, so that an answer can be kept until one of them changes."""

    def __init__(self, folder: str, project: str) -> None:
        self.folders = folders_up(folder, project)
        self.consulted: dict[str, list[int] | None] = {}
        self._parsed: dict[str, dict[str, Any]] = {}

    def folders_from(self, folder: str) -> list[str]:
        """One of the folders, and those above it."""
        return self.folders[self.folders.index(folder) :]

    def has(self, folder: str, *names: str) -> bool:
        for name in names:
            path = os.path.join(folder, name)
            if path not in self.consulted:
                self.consulted[path] = signature(path)
            if self.consulted[path]:
                return True
        return False

    def nearest(self, names: Iterable[str]) -> str | None:
        """The nearest folder that has one of those files."""
        for folder in self.folders:
            if self.has(folder, *names):
                return folder
        return None

    def text(self, folder: str, name: str) -> str:
        if not self.has(folder, name):
            return ""
        path = os.path.join(folder, name)
        if os.path.getsize(path) > MAX_CONFIG_BYTES:
            raise HudError(f"{path}: larger than the 2 MB that a config file may be")
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()

    def parsed(self, folder: str, name: str, parse: Callable[[str], object] = json.loads) -> dict[str, Any]:
        path = os.path.join(folder, name)
        if path not in self._parsed:
            text = self.text(folder, name)
            if not text.strip():
                return {}
            try:
                self._parsed[path] = table(parse(text))
            except (ValueError, RecursionError) as error:
                raise HudError(f"{path} cannot be read ({error}); correct it, as UTF-8 text") from None
        return self._parsed[path]
