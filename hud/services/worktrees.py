"""Which repository a session's folder belongs to, read from disk without starting git."""

import os
from collections.abc import Collection
from typing import NamedTuple

from hud.base import paths, repository


class Place(NamedTuple):
    repository: str  # the folder itself, unless that is a linked worktree
    folder: str
    is_gone: bool = False

    @property
    def is_linked(self) -> bool:
        return self.folder != self.repository


def places(folders: Collection[str]) -> dict[str, Place]:
    """For the projects of some sessions. Those that are left tell of those that are gone."""
    found = {folder: Place(main_worktree(folder), folder) for folder in folders if os.path.isdir(folder)}
    gone = [folder for folder in folders if folder not in found]
    on_record = _on_record({place.repository for place in found.values()}) if gone else {}
    for folder in gone:
        owner = on_record.get(folder) or _repository_around(folder) or folder
        found[folder] = Place(owner, folder, is_gone=bool(folder))
    return found


def main_worktree(folder: str) -> str:
    """For a bare repository, that is the repository's own folder."""
    own = repository.git_dir(folder)
    if own is None or not repository.is_linked_worktree(folder):
        return folder
    shared = os.path.dirname(os.path.dirname(os.path.realpath(own)))  # `own` is SHARED/worktrees/NAME
    if os.path.basename(shared) in (".git", ".bare"):
        return os.path.dirname(shared)
    return shared


def _on_record(repositories: Collection[str]) -> dict[str, str]:
    """git remembers a deleted worktree until it is pruned."""
    return {folder: top for top in repositories for folder in repository.registered_worktrees(top)}


def _repository_around(folder: str) -> str | None:
    """The clients make their worktrees inside the repository's folder."""
    if not os.path.isabs(folder):
        return None
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    top = paths.project_root(folder)
    if top == os.path.realpath(os.path.expanduser("~")):  # a repository of dotfiles has everything in it
        return None
    return main_worktree(top) if repository.is_top(top) else None
