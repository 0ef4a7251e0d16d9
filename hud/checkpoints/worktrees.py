"""The linked worktrees inside a project. Each is a project of its own, which this one never touches."""

import os
from collections.abc import Collection, Iterable

from hud.base import repository
from hud.checkpoints import disk

REASON = "linked worktree"
_CLAUDES_WORKTREES = b".claude/worktrees"


def among(project: str, folders: Iterable[bytes]) -> set[bytes]:
    """Those of the project's folders that are linked worktrees, or the repository that those live in."""
    root = os.fsencode(project)
    folders = set(folders)
    with_git = [name for name in folders if os.access(b"%s/%s/.git" % (root, name), os.F_OK)]
    found = {name for name in with_git if _is_worktree(project, name)}
    git_dir = repository.git_dir(project)
    if git_dir:
        found |= folders & {_relative(project, git_dir)}
    return found


class Worktrees:
    """Says which worktree holds a name.

    Checkpoints of release 0.1 hold worktrees' files, unmarked. For those, `former` names the worktrees that
    hud has seen here; they count even if they have been removed, like those that git and Claude Code made.
    """

    def __init__(self, project: str, former: Collection[str] | None = None) -> None:
        self._project = project
        self._includes_former = former is not None
        self._former: set[bytes] = set()
        if former is not None:
            self._former.update(os.fsencode(name) for name in former)
            self._former.update(_relative(project, path) for path in repository.registered_worktrees(project))

    def holding(self, names: Collection[bytes]) -> dict[bytes, bytes]:
        """For each of those names that lies in a worktree, that worktree."""
        folders = disk.folders_of(names)
        worktrees = self._among(folders)
        if not worktrees:
            return {}
        worktree_of: dict[bytes, bytes] = {}
        for folder in sorted(folders):  # a folder sorts before all that it holds
            parent = disk.parent(folder)
            if parent in worktree_of:
                worktree_of[folder] = worktree_of[parent]
            elif folder in worktrees:
                worktree_of[folder] = folder
        return {name: worktree_of[disk.parent(name)] for name in names if disk.parent(name) in worktree_of}

    def _among(self, folders: set[bytes]) -> set[bytes]:
        worktrees = among(self._project, folders)
        if self._includes_former:
            worktrees |= folders & self._former
            worktrees.update(name for name in folders if disk.parent(name) == _CLAUDES_WORKTREES)
        return worktrees


def _is_worktree(project: str, name: bytes) -> bool:
    path = os.path.join(project, os.fsdecode(name))
    return repository.is_linked_worktree(path) and os.path.realpath(path) == path


def _relative(project: str, path: str) -> bytes:
    return os.fsencode(os.path.relpath(os.path.realpath(path), project))
