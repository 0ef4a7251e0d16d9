"""Where a path lies: in the project, the home folder, a temporary folder or the system."""

import os
from typing import Literal

from hud.base import repository

Zone = Literal["project", "scratch", "home", "system", "device", "stream", "elsewhere"]

_SYSTEM = frozenset(
    "bin boot etc lib lib32 lib64 libx32 opt proc root run sbin snap nix sys usr var system library "
    "applications private".split()
)
_MOUNTS = frozenset("home users mnt media srv volumes dev".split())
_STREAMS = ("null", "zero", "full", "std", "tty", "fd/", "pts/", "random", "urandom", "tcp/", "udp/")
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")
_REGENERABLE = frozenset(
    ".cache caches cache .npm _cacache .pnpm-store node_modules __pycache__ .pytest_cache .mypy_cache "
    "deriveddata .venv".split()
)


class Places:
    """Paths given to its methods are absolute and normalised. Letter case is ignored."""

    def __init__(self, project: str) -> None:
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.project = project
        # An agent started in the home folder or above it can't claim all that lies there.
        self._is_real_project = not within(self.home, project) and not is_vital(project)
        self._temporary = _temporary_folders()
        self._new: set[str] = set()

    def note_new(self, path: str) -> None:
        """A folder that the command itself makes holds nothing of the user's."""
        path = resolve(path)
        if not os.path.lexists(path) and self.zone(path) not in ("system", "device"):
            self._new.add(path)

    def zone(self, path: str) -> Zone:
        if any(within(path, folder) for folder in self._new):
            return "scratch"
        if self._is_real_project and within(path, self.project):
            return "project"
        if any(self._is_scratch(path, folder) for folder in self._temporary):
            return "scratch"
        if self.home != "/" and within(path, self.home):
            return "home"
        if any(within(path, folder) for folder in self._temporary):
            return "elsewhere"
        return _zone_by_top_folder(path)

    def is_temporary(self, path: str) -> bool:
        """Inside a temporary folder, and no part of the project or the home folder."""
        in_project = self._is_real_project and within(path, self.project)
        return not in_project and any(self._is_scratch(path, folder) for folder in self._temporary)

    def is_regenerable(self, path: str) -> bool:
        """A cache or installed packages. Folders that the project itself lies in don't count."""
        shared = os.path.commonpath([path, self.project])
        parts = path.removeprefix(shared).lower().split("/")
        return self.zone(path) != "system" and not _REGENERABLE.isdisjoint(parts)

    def _is_scratch(self, path: str, folder: str) -> bool:
        """In a temporary folder, but not in the part of it that holds the project or the home folder."""
        if not folder or not path.startswith(folder + "/"):
            return False
        first_part = path.removeprefix(folder + "/").partition("/")[0]
        top = os.path.join(folder, first_part)
        if os.path.dirname(self.project) == folder and repository.is_top(top):
            return False  # the project's sibling
        return not within(self.project, top) and not within(self.home, top)


def within(path: str, folder: str) -> bool:
    return f"{path.lower()}/".startswith(folder.lower().rstrip("/") + "/")


def is_vital(path: str) -> bool:
    """The root, or one of the system's folders directly under it."""
    name = path.lower().strip("/")
    return not name or name in _SYSTEM or name in _MOUNTS


def resolve(path: str, follow: bool = True) -> str:
    """`path` with its links followed; the last one only if `follow`, since rm and mv act on a link itself."""
    if not path.startswith("/"):
        return path
    plain = "/" + os.path.normpath(path).lstrip("/")
    if plain.startswith(("/dev/", "/proc/")):  # links there lead to our own descriptors
        return plain
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


def _temporary_folders() -> set[str]:
    """Each as it is written and as it resolves: on macOS, /tmp is a link."""
    folders = list(_TEMPORARY)
    own = os.environ.get("TMPDIR", "")
    if own.startswith("/"):
        folders.append(own)
    return {folder.rstrip("/") for folder in folders} | {os.path.realpath(folder) for folder in folders}


def _zone_by_top_folder(path: str) -> Zone:
    top, _, rest = path.lower().lstrip("/").partition("/")
    if top == "proc" and "/fd/" in path:
        return "stream"
    if top == "dev":
        return "stream" if rest.startswith(_STREAMS) else "device"
    if not top or top in _SYSTEM:
        return "system"
    return "elsewhere"
