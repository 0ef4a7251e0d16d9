"""The names in a working tree, as the user's git sees them."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hud.base import files, git
from hud.checkpoints.store import Store

_LIST = ("ls-files", "-z", "--others", "--exclude-standard")
_UNREADABLE = rb"(?ms)^warning: could not open directory '(.*?)': Permission denied$"


class Listing(NamedTuple):
    names: bytes  # each ends in NUL. One string, because comparing it with the last is then all but free
    ignored: list[bytes]  # a folder's name ends in a slash
    unreadable: list[bytes]  # folders


def list_tree(store: Store, project: str, nested: Iterable[bytes]) -> Listing:
    """`nested` are folders that git lists as one name: submodules and other repositories."""
    root = os.fsencode(project)
    names, ignored, unreadable = _list_folder(store, root)
    for folder in sorted(nested):
        path, prefix = os.path.join(root, folder), folder + b"/"
        if b"\0%s\0" % folder not in b"\0" + names or os.path.realpath(path) != path:
            continue
        if b"\0" + prefix in b"\0" + names or any(name.startswith(prefix) for name in ignored):
            continue  # a tracked file that has become a folder: git has looked inside already
        if not os.path.isdir(path):
            continue
        if not os.access(path, os.R_OK | os.X_OK):
            unreadable.append(prefix)
            continue
        inner = _list_folder(store, path)
        names += (prefix + inner.names.replace(b"\0", b"\0" + prefix))[: -len(prefix)]
        ignored += [prefix + name for name in inner.ignored]
        unreadable += [prefix + name for name in inner.unreadable]
    return Listing(names, ignored, unreadable)


def _list_folder(store: Store, folder: bytes) -> Listing:
    if os.path.lexists(os.path.join(folder, b".git")):
        # A wrecked repository is when a restore is needed most, so it is listed as a plain folder.
        with suppress(git.GitError):
            return _list_repository(store, folder)
    variables = {"GIT_DIR": store.path(), "GIT_INDEX_FILE": store.path("no-index")}
    excludes = ".git/info/exclude"
    has_excludes = os.path.isfile(os.path.join(folder, excludes.encode()))
    return _ask_git(folder, variables, rules=(f"--exclude-from={excludes}",) if has_excludes else ())


def _list_repository(store: Store, folder: bytes) -> Listing:
    variables = {"GIT_DIR": ".git"}
    objects, patterns = b".git/objects", b".git/info/sparse-checkout"
    if not os.path.isdir(os.path.join(folder, b".git")):
        question = ("rev-parse", "--git-path", "objects", "--git-path", "info/sparse-checkout")
        with git.running(folder, question, variables) as process:
            answer = git.finish(process)[0].splitlines()
        objects, patterns = answer[0], answer[-1]
    if not os.path.exists(os.path.join(folder, patterns)):
        return _ask_git(folder, variables, listed=("--cached",))

    # Merely reading a sparse index makes git write tree objects, so they are sent elsewhere.
    variables["GIT_OBJECT_DIRECTORY"] = files.private_dir(store.path("scratch"))
    variables["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = os.fsdecode(quote(os.path.join(folder, objects)))
    tagged = _ask_git(folder, variables, listed=("--cached", "-t"))
    present = (
        entry[2:] + b"\0"
        for entry in git.names(tagged.names)
        if entry[:1] != b"S" or os.path.lexists(b"%s/%s" % (folder, entry[2:]))
    )
    return tagged._replace(names=b"".join(present))


def _ask_git(
    folder: bytes, variables: dict[str, str], listed: Sequence[str] = (), rules: Sequence[str] = ()
) -> Listing:
    variables = variables | {"GIT_WORK_TREE": "."}
    with (
        git.running(folder, (*_LIST, *rules, *listed), variables) as visible,
        git.running(folder, (*_LIST, *rules, *_ignored_options()), variables) as hidden,
    ):
        names, warnings = git.finish(visible)
        candidates = git.names(git.finish(hidden)[0])
    # git also names a folder that merely holds nothing but ignored files, just before those files.
    ignored = [
        name
        for name, following in pairwise([*candidates, b""])
        if not (name.endswith(b"/") and following.startswith(name))
    ]
    unreadable = re.findall(_UNREADABLE, warnings) if warnings else []
    return Listing(names.replace(b"/\0", b"\0"), ignored, unreadable)


@cache
def _ignored_options() -> tuple[str, ...]:
    """Before 2.32, `--directory` overlooks ignored files in untracked folders. Naming each is slower."""
    version = tuple(map(int, re.findall(rb"\d+", git.read("/", "version"))[:2]))
    return ("--ignored", "--directory") if version >= (2, 32) else ("--ignored",)


def quote(path: bytes) -> bytes:
    """As git reads a path that may hold anything."""
    return b'"%s"' % path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
