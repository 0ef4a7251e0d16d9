"""Where a path lies, and what a glob stands for."""

import os
import re
from itertools import islice
from typing import Literal

from hud.guard import marks
from hud.guard.rules import TooBig

Zone = Literal["project", "scratch", "home", "system", "device", "stream", "elsewhere"]

MAX_WORDS = 1000
MAX_MATCHES = 2000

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
        own = os.environ.get("TMPDIR", "")
        folders = (*_TEMPORARY, own) if own.startswith("/") else _TEMPORARY
        self._temporary = {form for path in folders for form in (path.rstrip("/"), os.path.realpath(path))}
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
        top, _, rest = path.lower().lstrip("/").partition("/")
        if top == "dev" or (top == "proc" and "/fd/" in path):
            return "stream" if top == "proc" or rest.startswith(_STREAMS) else "device"
        return "system" if top in _SYSTEM or not top else "elsewhere"

    def is_regenerable(self, path: str) -> bool:
        """A cache or installed packages. Folders that the project itself lies in don't count."""
        shared = os.path.commonpath([path, self.project])
        parts = path.removeprefix(shared).lower().split("/")
        return self.zone(path) != "system" and not _REGENERABLE.isdisjoint(parts)

    def _is_scratch(self, path: str, folder: str) -> bool:
        """In a temporary folder, but not in the part of it that holds the project or the home folder."""
        if not folder or not path.startswith(folder + "/"):
            return False
        top = os.path.join(folder, path[len(folder) + 1 :].partition("/")[0])
        if os.path.dirname(self.project) == folder and os.path.exists(os.path.join(top, ".git")):
            return False  # the project's sibling
        return not within(self.project, top) and not within(self.home, top)


def within(path: str, folder: str) -> bool:
    return f"{path.lower()}/".startswith(folder.lower().rstrip("/") + "/")


def is_vital(path: str) -> bool:
    """The root, or one of the system's folders directly under it."""
    name = path.lower().strip("/")
    return not name or name in _SYSTEM or name in _MOUNTS


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or marks.is_vague(text)


def absolute(word: str, cwd: str) -> str:
    """A path that starts with an unknown stays relative. `..` is left for `resolve`, as links come first."""
    return word if marks.is_vague(word[:1]) else os.path.join(cwd, word)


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


def split_pattern(path: str) -> tuple[str, list[str]]:
    """The folder before the first wildcard or unknown, and the parts from there on."""
    parts = path.split("/")
    first = next((index for index, part in enumerate(parts) if is_pattern(part)), len(parts))
    folder = "/".join(parts[:first]) or "/" * path.startswith("/")
    return folder, [part for part in parts[first:] if part]


def is_everything(parts: list[str]) -> bool:
    return all(part in ("*", "**", "*.*", "?*") for part in parts)


def matches(path: str) -> list[str]:
    """The files that a glob names now. A search of a whole tree (`**`) is judged by its name alone."""
    if not is_pattern(path) or marks.is_vague(path) or "**" in path:
        return []
    import glob  # most commands have none

    return list(islice(glob.iglob(path), MAX_MATCHES))


def examples(path: str) -> list[str]:
    """Names that a glob is plainly after, whether or not they exist: `.env*` is after `.env`."""
    if not is_pattern(path):
        return [path]
    folder, name = os.path.split(path)
    shortest = re.sub(r"\[[!^]?(.)[^\]]{0,40}\]", r"\1", name).replace("*", "")
    found = [f"{folder}/{name.replace('*', 'x')}"]
    if not name.startswith("*.") or name.endswith("*"):  # `*.py` is not after a file named `.py`
        found.append(f"{folder}/{shortest}")
    if name.lower().startswith(".e") and fits(".env", name):
        found.append(f"{folder}/.env")
    return found


def fits(name: str, pattern: str) -> bool:
    """Whether the shell would expand `pattern` to `name`."""
    from fnmatch import fnmatchcase

    return name.startswith(".") <= pattern.startswith(".") and fnmatchcase(name, pattern.lower())


def expand_braces(text: str) -> list[str]:
    done, waiting = [], [text]
    while waiting:
        word = waiting.pop()
        if found := "," in word and re.search(r"\{([^{},]*+,[^{}]*+)\}", word):
            waiting += [
                word[: found.start()] + part + word[found.end() :] for part in found[1].split(",")[::-1]
            ]
        else:
            done.append(word)
        if len(done) + len(waiting) > MAX_WORDS:
            raise TooBig(f"braces that make over {MAX_WORDS:,} words")
    return done
