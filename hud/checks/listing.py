"""Which files a project has, has changed and ignores. Ignored folders are never entered."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hud.base import git, repository

_NEVER_SOURCE = ("node_modules", "__pycache__", "site-packages", "venv")
_SKIPPED_BY_RUNNERS = ("node_modules", "__pycache__")
_MAX_IGNORED_FOLDERS = 200  # as many as fit on a command line with ease
_STATUS_PREFIX = len("XY ")
_GIT_SECONDS = 10


def changed(project: str) -> list[str]:
    """The files that git shows as changed, new or deleted. Raises GitError outside a repository."""
    entries = _names(project, "status", "--porcelain", "--no-renames", "--untracked-files=all")
    paths = [os.path.join(project, entry[_STATUS_PREFIX:]) for entry in entries]
    return [path for path in paths if not repository.in_worktree_below(path, project)]


def sources(folder: str) -> list[str]:
    """Every file under `folder` that is not ignored, relative to it."""
    with suppress(git.GitError):
        return _names(folder, "ls-files", "--cached", "--others", "--exclude-standard")
    return list(_walk(folder))


def ignored(folder: str) -> list[str]:
    """What git ignores under `folder`, relative to it. A folder is one entry, which ends in a slash."""
    with suppress(git.GitError):
        return _names(folder, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    return []


def ignored_folders(folder: str) -> list[str]:
    """Those that a test runner might take for source."""
    folders = []
    for name in ignored(folder):
        if name.endswith("/") and os.path.basename(name.removesuffix("/")) not in _SKIPPED_BY_RUNNERS:
            folders.append(name)
    return folders[:_MAX_IGNORED_FOLDERS]


def _names(folder: str, *arguments: str) -> list[str]:
    """Once each, though git lists a file with a merge conflict several times."""
    output = git.read(folder, *arguments, "-z", timeout=_GIT_SECONDS)
    names = [os.fsdecode(name) for name in git.names(output)]
    return list(dict.fromkeys(names))


def _walk(top: str) -> Iterator[str]:
    from pathspec import GitIgnoreSpec  # only a project outside git pays for it

    rules = GitIgnoreSpec.from_lines(_ignore_patterns(top))
    for folder, subfolders, names in os.walk(top):
        prefix = os.path.join(folder, "")[len(top) + 1 :]  # empty at the top, and else ending in a slash
        subfolders[:] = [name for name in subfolders if not rules.match_file(f"{prefix}{name}/")]
        subfolders[:] = [name for name in subfolders if not repository.is_linked_worktree(f"{folder}/{name}")]
        for name in names:
            if not rules.match_file(prefix + name):
                yield prefix + name


def _ignore_patterns(top: str) -> list[str]:
    patterns = [".*/"]
    patterns += [f"{name}/" for name in _NEVER_SOURCE]
    ignore_file = os.path.join(top, ".gitignore")
    if os.path.isfile(ignore_file):
        with open(ignore_file, encoding="utf-8-sig", errors="replace") as file:
            patterns += file.read().splitlines()
    return patterns
