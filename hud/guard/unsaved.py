"""Which of the project's files no checkpoint could bring back. It follows the rules of hud/checkpoints/."""

import os
import stat
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from hud.base import checkpoint_settings, repository
from hud.base.errors import ConfigError, TooBig
from hud.base.git import GitError
from hud.base.secret_paths import SecretPaths
from hud.guard import disposable
from hud.guard.working_tree import WorkingTree

MAX_ENTRIES = 50_000
_FIRST_BATCH = 500  # git is asked once a batch. They start small, as the first loss is enough.

SECRET = "it holds secrets"
_UNREADABLE = "it can't be read"


class Loss(NamedTuple):
    path: str
    reason: str


class Unsaved:
    """One search. Paths are absolute, resolved, and inside the project."""

    def __init__(self, project: str, secrets: SecretPaths) -> None:
        self._project = project
        self._secrets = secrets
        self._settings = _settings(project)
        self._trees = {project: WorkingTree(project, project)}  # folder: the innermost tree that holds it
        self._output = {project: False}  # folder: whether it is or lies in build output
        self._covered = {project: self._settings.enabled}  # a tree's top: whether checkpoints take it in

    def losses(self, paths: Sequence[str]) -> Iterator[Loss]:
        """In these files and whole folders, the nearest first. Raises TooBig and GitError."""
        named = []
        for path in paths:
            if not self._in_output(os.path.dirname(path)):
                named.append(path)
            elif repository.is_top(path):  # named by itself, it is no mere part of `vendor`
                yield from self._history(path)
        waiting = deque([iter(named)])
        seen = 0
        while waiting:
            batch = _take(waiting, max(_FIRST_BATCH, seen))
            yield from self._among(batch, waiting)
            seen += len(batch)
            if seen > MAX_ENTRIES:
                raise TooBig(f"a deletion of over {MAX_ENTRIES:,} files")

    def ignores_all_in(self, folder: str) -> bool:
        return not self._in_output(folder) and bool(self._ignored([f"{folder}/any-name"]))

    def _among(self, paths: list[str], waiting: deque[Iterator[str]]) -> Iterator[Loss]:
        """The entries of the folders among them join `waiting`."""
        sizes = {}
        for path, status in _statuses(paths):
            if os.path.basename(path) == ".git":
                yield from self._history(os.path.dirname(path))
            elif stat.S_ISREG(status.st_mode):
                sizes[path] = status.st_size
            elif stat.S_ISDIR(status.st_mode) and not self._in_output(path):
                if not os.access(path, os.R_OK | os.X_OK):  # such as a container's database
                    yield Loss(path, _UNREADABLE)
                waiting.append(_entries(path))
        yield from self._among_files(sizes)

    def _among_files(self, sizes: dict[str, int]) -> Iterator[Loss]:
        names = [path.removeprefix(self._project + "/") for path in sizes]
        secrets = {os.path.join(self._project, name) for name in self._secrets.among(names)}
        for path in sorted(secrets):
            yield Loss(path, SECRET)
        others = [path for path in sizes if path not in secrets]
        kept = [path for path in others if not disposable.is_named_as_output(os.path.basename(path))]
        ignored = self._ignored(kept)
        for path in sorted(kept):
            reason = "git ignores it" if path in ignored else self._other_reason(path, sizes[path])
            if reason and not disposable.was_built(path):
                yield Loss(path, reason)

    def _other_reason(self, file: str, size: int) -> str:
        if size > self._settings.max_file_bytes:
            return f"it is over {self._settings.max_file_mb:g} MB"
        if not os.access(file, os.R_OK):
            return _UNREADABLE
        tree = self._tree_of(os.path.dirname(file))
        if self._is_covered(tree.top) or (tree.tracks(file) and file not in tree.edited):
            return ""
        if self._settings.enabled:
            return "it is uncommitted, in a repository that checkpoints leave out"
        return "it is uncommitted, and checkpoints are off"

    def _history(self, top: str) -> Iterator[Loss]:
        """A linked worktree's commits stay in the repository that it belongs to."""
        if not repository.is_top(top) or repository.is_linked_worktree(top):
            return
        with suppress(GitError):
            if self._tree_of(top).is_all_pushed():
                return
        yield Loss(f"{top}/.git", "it has a history that no remote has")

    def _ignored(self, paths: Sequence[str]) -> set[str]:
        """Those that are untracked, and that their own repository ignores."""
        by_tree: dict[WorkingTree, list[str]] = {}
        for path in paths:
            by_tree.setdefault(self._tree_of(os.path.dirname(path)), []).append(path)
        ignored: set[str] = set()
        for tree, own in by_tree.items():
            ignored.update(path for path in tree.matching_ignore_rules(own) if not tree.tracks(path))
        return ignored

    def _tree_of(self, folder: str) -> WorkingTree:
        if folder not in self._trees:
            if repository.is_top(folder):
                self._trees[folder] = WorkingTree(folder, self._project)
            else:
                self._trees[folder] = self._tree_of(os.path.dirname(folder))
        return self._trees[folder]

    def _is_covered(self, top: str) -> bool:
        if top not in self._covered:
            outer = self._tree_of(os.path.dirname(top))
            is_left_out = repository.is_linked_worktree(top) or bool(self._ignored([top]))
            self._covered[top] = self._is_covered(outer.top) and not is_left_out
        return self._covered[top]

    def _in_output(self, folder: str) -> bool:
        if folder not in self._output:
            self._output[folder] = self._in_output(os.path.dirname(folder)) or self._is_output(folder)
        return self._output[folder]

    def _is_output(self, folder: str) -> bool:
        name = os.path.basename(folder)
        if disposable.is_tool_folder(name):
            return True
        if disposable.looks_like_output(folder):
            return not self._holds_source(folder)
        if disposable.is_output_if_ignored(name):
            return not self._holds_source(folder) and bool(self._ignored([f"{folder}/any-name"]))
        return False

    def _holds_source(self, folder: str) -> bool:
        return repository.is_top(folder) or self._tree_of(folder).tracks_files_in(folder)


def _settings(project: str) -> checkpoint_settings.Settings:
    try:
        return checkpoint_settings.load(project)
    except ConfigError:  # checkpoints report that themselves
        return checkpoint_settings.Settings()


def _take(waiting: deque[Iterator[str]], count: int) -> list[str]:
    batch: list[str] = []
    while waiting and len(batch) < count:
        batch += islice(waiting[0], count - len(batch))
        if len(batch) < count:
            waiting.popleft()
    return batch


def _entries(folder: str) -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as found:
        for entry in found:
            yield entry.path


def _statuses(paths: Sequence[str]) -> Iterator[tuple[str, os.stat_result]]:
    """Of those that exist."""
    for path in paths:
        with suppress(OSError):
            yield path, os.lstat(path)
