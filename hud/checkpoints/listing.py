"""The names in a working tree, as the user's git sees them."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hud.base import files, git, repository
from hud.checkpoints import disk
from hud.checkpoints.store import Store

_LIST = ("ls-files", "-z", "--others", "--exclude-standard")
_UNREADABLE = rb"(?ms)^warning: could not open directory '(.*?)': Permission denied$"
_EXCLUDE_FILE = ".git/info/exclude"
_OUTSIDE_SPARSE_CHECKOUT = b"S"  # a tag of `ls-files -t`
_DIRECTORY_OPTION_WORKS_SINCE = (2, 32)  # before, it overlooks ignored files in untracked folders


class Listing(NamedTuple):
    names: bytes  # each ends in NUL. One string, because comparing it with the last is then all but free
    ignored: list[bytes]  # a folder's name ends in a slash
    unreadable: list[bytes]  # folders
    is_by_index: bool = False  # a repository's own git made it

    def with_names(self, names: Iterable[bytes]) -> "Listing":
        return self._replace(names=b"".join(name + b"\0" for name in names))


def list_tree(store: Store, project: str, nested: Iterable[bytes]) -> Listing:
    """`nested` are folders that git lists as one name: submodules, other repositories and worktrees."""
    root = os.fsencode(project)
    listing = _list_folder(store, root)
    for folder in sorted(nested):
        path = os.path.join(root, folder)
        prefix = folder + b"/"
        if not _needs_own_listing(listing, folder, path):
            continue
        if os.access(path, os.R_OK | os.X_OK):
            listing = _merged(listing, prefix, _list_folder(store, path))
        else:
            listing.unreadable.append(prefix)
    return listing


def _needs_own_listing(listing: Listing, folder: bytes, path: bytes) -> bool:
    names = b"\0" + listing.names  # so that the first name, too, follows a NUL
    if b"\0%s\0" % folder not in names:
        return False
    if os.path.realpath(path) != path:  # it lies behind a link
        return False
    prefix = folder + b"/"
    if b"\0" + prefix in names or any(name.startswith(prefix) for name in listing.ignored):
        return False  # a tracked file that has become a folder: git has looked inside already
    return os.path.isdir(path) and not repository.is_linked_worktree(os.fsdecode(path))


def _merged(outer: Listing, prefix: bytes, inner: Listing) -> Listing:
    prefixed = prefix + inner.names.replace(b"\0", b"\0" + prefix)
    return Listing(
        names=outer.names + prefixed.removesuffix(prefix),
        ignored=outer.ignored + [prefix + name for name in inner.ignored],
        unreadable=outer.unreadable + [prefix + name for name in inner.unreadable],
    )


def _list_folder(store: Store, folder: bytes) -> Listing:
    if repository.is_top(os.fsdecode(folder)):
        # A wrecked repository is when a restore is needed most, so it is listed as a plain folder.
        with suppress(git.GitError):
            return _spelled_as_on_disk(folder, _list_repository(store, folder))._replace(is_by_index=True)
    return _list_plain_folder(store, folder)


def _list_plain_folder(store: Store, folder: bytes) -> Listing:
    variables = {"GIT_DIR": store.path(), "GIT_INDEX_FILE": store.path("no-index")}
    excludes = []
    if os.path.isfile(os.path.join(folder, _EXCLUDE_FILE.encode())):
        excludes.append(f"--exclude-from={_EXCLUDE_FILE}")
    return _ask_git(folder, variables, excludes=excludes)


def _spelled_as_on_disk(folder: bytes, listing: Listing) -> Listing:
    """Where case is ignored, git goes on listing a tracked file by the name that it had when added."""
    ignores_case = os.path.lexists(os.path.join(folder, b".GIT"))
    if not ignores_case:
        return listing
    on_disk = disk.Disk(os.fsdecode(folder))
    return listing.with_names(on_disk.respelled(git.names(listing.names)))


def _list_repository(store: Store, folder: bytes) -> Listing:
    variables = {"GIT_DIR": ".git"}
    objects = b".git/objects"
    sparse_patterns = b".git/info/sparse-checkout"
    if not os.path.isdir(os.path.join(folder, b".git")):
        question = ("rev-parse", "--git-path", "objects", "--git-path", "info/sparse-checkout")
        with git.running(folder, question, variables) as process:
            answer, _ = git.finish(process)
        lines = answer.splitlines()
        objects = lines[0]
        sparse_patterns = lines[-1]
    if os.path.exists(os.path.join(folder, sparse_patterns)):
        return _list_sparse_checkout(store, folder, os.path.join(folder, objects))
    return _ask_git(folder, variables, options=["--cached"])


def _list_sparse_checkout(store: Store, folder: bytes, objects: bytes) -> Listing:
    # Merely reading a sparse index makes git write tree objects, so they are sent elsewhere.
    variables = {
        "GIT_DIR": ".git",
        "GIT_OBJECT_DIRECTORY": files.private_dir(store.path("scratch")),
        "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.fsdecode(git.quote(objects)),
    }
    tagged = _ask_git(folder, variables, options=["--cached", "-t"])
    present = []
    for entry in git.names(tagged.names):
        tag, _, name = entry.partition(b" ")
        if tag != _OUTSIDE_SPARSE_CHECKOUT or os.path.lexists(folder + b"/" + name):
            present.append(name)
    return tagged.with_names(present)


def _ask_git(
    folder: bytes, variables: dict[str, str], options: Sequence[str] = (), excludes: Sequence[str] = ()
) -> Listing:
    """Lists the names, with `options`, and side by side with that what is ignored."""
    variables = variables | {"GIT_WORK_TREE": "."}
    command = (*_LIST, *excludes)
    with (
        git.running(folder, (*command, *options), variables) as listing_names,
        git.running(folder, (*command, *_ignored_options()), variables) as listing_ignored,
    ):
        names, warnings = git.finish(listing_names)
        ignored, _ = git.finish(listing_ignored)
    unreadable = []
    if warnings:  # saves compiling the pattern
        unreadable = re.findall(_UNREADABLE, warnings)
    return Listing(names.replace(b"/\0", b"\0"), _really_ignored(git.names(ignored)), unreadable)


def _really_ignored(names: list[bytes]) -> list[bytes]:
    """git also names a folder that merely holds nothing but ignored files, just before those files."""
    ignored = []
    for name, following in pairwise([*names, b""]):
        holds_the_next = name.endswith(b"/") and following.startswith(name)
        if not holds_the_next:
            ignored.append(name)
    return ignored


@cache
def _ignored_options() -> tuple[str, ...]:
    numbers = re.findall(rb"\d+", git.read("/", "version"))
    version = tuple(int(number) for number in numbers[:2])
    if version >= _DIRECTORY_OPTION_WORKS_SINCE:
        return ("--ignored", "--directory")
    return ("--ignored",)  # slower, as it names each file
