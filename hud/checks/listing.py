"""Which files a project has, has changed and ignores. Ignored folders are never entered."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hud.base import git

_NEVER_SOURCE = ("node_modules", "__pycache__", "site-packages", "venv")


def changed(project: str) -> list[str]:
    """The files that git shows as changed, new or deleted. Raises GitError outside a repository."""
    entries = _names(project, "status", "--porcelain", "--no-renames", "--untracked-files=all")
    return [os.path.join(project, entry[3:]) for entry in entries]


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
    """Those that a test runner might take for source, as many as fit on a command line with ease."""
    names = (name for name in ignored(folder) if name.endswith("/"))
    return [name for name in names if name.split("/")[-2] not in ("node_modules", "__pycache__")][:200]


def _names(folder: str, *arguments: str) -> list[str]:
    return list(dict.fromkeys(map(os.fsdecode, git.names(git.read(folder, *arguments, "-z", timeout=10)))))


def _walk(top: str) -> Iterator[str]:
    from pathspec import GitIgnoreSpec  # only a project outside git pays for it

    patterns = [".*/", *(f"{name}/" for name in _NEVER_SOURCE)]
    if os.path.isfile(ignore_file := os.path.join(top, ".gitignore")):
        with open(ignore_file, encoding="utf-8-sig", errors="replace") as file:
            patterns += file.read().splitlines()
    rules = GitIgnoreSpec.from_lines(patterns)
    for folder, subfolders, names in os.walk(top):
        prefix = os.path.join(folder, "")[len(top) + 1 :]
        subfolders[:] = [name for name in subfolders if not rules.match_file(f"{prefix}{name}/")]
        yield from (prefix + name for name in names if not rules.match_file(prefix + name))
