"""One working tree's store: a git object database with no refs, so git never holds a lock in it."""

import hashlib
import json
import os
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

from hud.base import files, git, paths
from hud.base.errors import HudError
from hud.checkpoints.seal import Seal

LOCK_WAIT = 120  # seconds
_DIGEST_CHARS = 20

_GIT_SETTINGS = ("-c", "core.protectNTFS=false", "-c", "core.protectHFS=false", "-c", "core.quotePath=false")
_FIXED_FILES = {
    "info/attributes": b"* -text -eol -filter -ident -working-tree-encoding\n",
    "HEAD": b"ref: refs/heads/unused\n",
}


class Busy(HudError):
    """Another process holds the store's lock."""


class Damaged(HudError):
    """Something that the store should hold can't be read back."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGEST_CHARS]


class Store:
    seal: Seal  # while the lock is held

    def __init__(self, key: str) -> None:
        self.key = key
        self.folder = paths.state("checkpoints", key)

    @classmethod
    def of(cls, project: str) -> "Store":
        return cls(digest(os.fsencode(project)))

    @classmethod
    def every(cls) -> list["Store"]:
        return [cls(entry.name) for entry in entries(paths.state("checkpoints")) if entry.is_dir()]

    def temporary(self, path: str) -> "Store":
        """Another store, at a path that is absolute or inside this one. It has no lock of its own."""
        store = Store(self.key)
        store.folder = self.path(path)
        return store

    def borrow_from(self, lender: "Store") -> None:
        """Make this a store that reads the lender's objects, and writes only to itself."""
        self.prepare()
        info = files.private_dir(self.path("objects", "info"))
        borrowed = os.fsencode(lender.path("objects"))
        with open(os.path.join(info, "alternates"), "wb", opener=files.open_private) as file:
            file.write(git.quote(borrowed) + b"\n")

    def path(self, *parts: str) -> str:
        return os.path.join(os.path.abspath(self.folder), *parts)

    def pack_path(self, name: str) -> str:
        return self.path("objects", "pack", name)

    @contextmanager
    def locked(self, wait: float = LOCK_WAIT) -> Iterator[None]:
        # Beside the store, so that removing the store can't hand the lock to two processes.
        parent = files.private_dir(os.path.dirname(self.folder))
        lock = os.path.join(parent, f"{self.key}.lock")
        with ExitStack() as stack:
            try:
                stack.enter_context(files.locked(lock, wait))
            except TimeoutError:
                raise Busy("another hud process is busy with these checkpoints; try again") from None
            self.seal = Seal(self.path())
            stack.callback(self.seal.renew)
            yield

    def prepare(self) -> None:
        """Make whatever is missing for git to take the folder for a repository."""
        for folder in ("objects/pack", "refs", "info", "notes"):
            files.private_dir(self.path(folder))
        for name, content in _FIXED_FILES.items():
            with suppress(FileNotFoundError), open(self.path(name), "rb") as file:
                if file.read() == content:
                    continue
            files.replace_file(self.path(name), content)

    def running(
        self,
        *arguments: str | bytes,
        work_tree: str | None = None,
        stdin: int = subprocess.PIPE,
        stderr: int = subprocess.PIPE,
    ) -> AbstractContextManager[git.Process]:
        """git on the store, with none of the user's or the system's settings."""
        variables = {
            "GIT_DIR": self.path(),
            "HOME": self.path(),
            "XDG_CONFIG_HOME": self.path(),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "1",
        }
        return git.running(work_tree or self.path(), [*_GIT_SETTINGS, *arguments], variables, stdin, stderr)

    def git(self, *arguments: str | bytes, lines: Sequence[str] = ()) -> bytes:
        """The output of a git command that is given those lines as its input."""
        text = "".join(f"{line}\n" for line in lines)
        with self.running(*arguments) as process:
            output, _ = git.finish(process, text.encode())
            return output

    def write_note(self, value: object) -> str:
        """Keep what git has no place for, under a name made from its content."""
        content = json.dumps(value, sort_keys=True).encode()
        name = digest(content)
        if not os.path.exists(self.path("notes", name)):
            files.replace_file(self.path("notes", name), zlib.compress(content))
        return name

    def read_note(self, name: str) -> Any:
        with suppress(FileNotFoundError, zlib.error), open(self.path("notes", name), "rb") as file:
            content = zlib.decompress(file.read())
            if digest(content) == name:
                return json.loads(content)
        raise Damaged("that checkpoint was just pruned, or is damaged; choose another")

    def packs(self) -> list[os.DirEntry[str]]:
        return entries(self.path("objects", "pack"))

    def loose_objects(self) -> dict[str, str]:
        """Their paths, by id. Only a repair leaves any."""
        found = {}
        for folder in entries(self.path("objects")):
            if len(folder.name) == 2:  # the first two digits of the ids
                for entry in entries(folder.path):
                    found[folder.name + entry.name] = entry.path
        return found

    def remove_leftovers(self) -> None:
        """What a killed or failed writer left. Call with the lock held."""
        for entry in [*self.packs(), *entries(self.path()), *entries(self.path("notes"))]:
            name = entry.name
            if name.startswith(("tmp_", "fast_import_crash_")) or name.endswith((".tmp", ".keep")):
                remove(entry.path)

    def space(self) -> int:
        """The bytes in all its files."""
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(FileNotFoundError):
                    total += os.lstat(os.path.join(folder, name)).st_size
        return total


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except FileNotFoundError:
        return []


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        if os.path.isdir(path):
            import shutil  # rarely needed, and slow to load

            shutil.rmtree(path)
        else:
            os.unlink(path)
