"""One working tree's store: a git object database with no refs, so git never holds a lock in it."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any

from hud.base import files, git, paths
from hud.base.errors import HudError

LOCK_WAIT = 120

_CONFIG = [
    word
    for setting in ("core.protectNTFS=false", "core.protectHFS=false", "core.quotePath=false")
    for word in ("-c", setting)
]
_NO_CONVERSIONS = b"* -text -eol -filter -ident -working-tree-encoding\n"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


class Store:
    def __init__(self, key: str) -> None:
        self.key = key
        self.folder = paths.state("checkpoints", key)

    @classmethod
    def of(cls, project: str) -> "Store":
        return cls(digest(os.fsencode(project)))

    @classmethod
    def every(cls) -> list["Store"]:
        return [cls(entry.name) for entry in entries(paths.state("checkpoints")) if entry.is_dir()]

    def path(self, *parts: str) -> str:
        return os.path.join(os.path.abspath(self.folder), *parts)

    @contextmanager
    def locked(self, wait: float = LOCK_WAIT) -> Iterator[None]:
        # Beside the store, so that removing the store can't hand the lock to two processes.
        lock = os.path.join(files.private_dir(os.path.dirname(self.folder)), f"{self.key}.lock")
        with ExitStack() as stack:
            try:
                stack.enter_context(files.locked(lock, wait))
            except TimeoutError:
                raise HudError("another hud process is busy with these checkpoints; try again") from None
            yield

    def prepare(self) -> None:
        for folder in ("objects/pack", "refs", "info", "notes"):
            files.private_dir(self.path(folder))
        if not os.path.exists(self.path("HEAD")):
            files.replace_file(self.path("info", "attributes"), _NO_CONVERSIONS)
            files.replace_file(self.path("HEAD"), b"ref: refs/heads/unused\n")

    def running(
        self, *arguments: str | bytes, work_tree: str | None = None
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
        return git.running(work_tree or self.path(), [*_CONFIG, *arguments], variables)

    def git(self, *arguments: str | bytes, lines: Sequence[str] = ()) -> bytes:
        with self.running(*arguments) as process:
            return git.finish(process, "".join(f"{line}\n" for line in lines).encode())[0]

    def write_note(self, value: object) -> str:
        """Keep what git has no place for, under a name made from its content."""
        content = json.dumps(value, sort_keys=True).encode()
        name = digest(content)
        if not os.path.exists(self.path("notes", name)):
            files.replace_file(self.path("notes", name), zlib.compress(content))
        return name

    def read_note(self, name: str) -> Any:
        try:
            with open(self.path("notes", name), "rb") as file:
                return json.loads(zlib.decompress(file.read()))
        except (FileNotFoundError, zlib.error):
            raise HudError("that checkpoint was just pruned, or is damaged; choose another") from None

    def packs(self) -> list[os.DirEntry[str]]:
        return entries(self.path("objects", "pack"))

    def remove_leftovers(self) -> None:
        """What a killed or failed writer left. Call with the lock held."""
        for entry in [*self.packs(), *entries(self.path())]:
            name = entry.name
            if name.startswith(("tmp_", "fast_import_crash_")) or name.endswith((".tmp", ".keep")):
                remove(entry.path)

    def space(self) -> int:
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
