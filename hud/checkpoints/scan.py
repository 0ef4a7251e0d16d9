"""Lists a working tree, and sorts out which of its files may have changed since the last snapshot."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress

from hud.base import git
from hud.checkpoints import disk, listing, stat_index, trees, worktrees
from hud.checkpoints.cache import Cache
from hud.checkpoints.listing import Listing
from hud.checkpoints.model import SkipReason
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.store import Store

LARGE_TREE_FILES = 5000  # in a smaller tree, listing costs a hook too little to be worth saving


class Scan:
    """Scans on creation. No file's content is read."""

    listing: Listing
    names: set[bytes]  # those of the listing
    folders: set[bytes]  # all that are above a name
    nested: set[bytes]  # names that are folders, and need a listing of their own
    worktrees: set[bytes]
    unsaved: dict[bytes, SkipReason | None]  # None for what is no file
    watched: dict[bytes, bytes | None]  # the signatures of files that the index doesn't vouch for
    to_read: dict[bytes, os.stat_result]

    def __init__(self, store: Store, rules: SnapshotRules, old: Cache, automatic: bool = False) -> None:
        self._store = store
        self._rules = rules
        self._old = old
        self.started_ns = time.time_ns()
        self.disk = disk.Disk(rules.project)
        self.nested = set(old.nested)

        with store.running("diff-files", "--name-only", "-z", work_tree=rules.project) as checking_index:
            self._list(may_keep=automatic and old.names.count(b"\0") >= LARGE_TREE_FILES)
            changed_in_index, _ = git.finish(checking_index)
        suspects = {*git.names(changed_in_index), *old.watched, *old.unsaved}
        # In the usual case the two are one object, which saves comparing them.
        self._old_names = self.names
        if self.listing.names != old.names:
            self._old_names = set(git.names(old.names))
        self._classify_all(suspects)

    def removed(self) -> set[bytes]:
        """What the last snapshot's tree holds, and this one's must not."""
        unlisted = _difference(self._old_names, self.names)
        no_longer_saved = self._old_names.intersection(self.unsaved)
        return (unlisted | no_longer_saved).difference(self._old.unsaved)

    def saved(self) -> set[bytes]:
        return self.names - self.unsaved.keys()

    def mark_unsaved(self, name: bytes, reason: SkipReason | None) -> None:
        """For a file that was to be read, and then couldn't be."""
        self.unsaved[name] = reason
        del self.to_read[name]
        del self.watched[name]

    def statuses(self, names: set[bytes]) -> Iterator[tuple[bytes, os.stat_result]]:
        """Of those that are still there."""
        for name in names:
            with suppress(OSError):
                if status := self.disk.status(name):
                    yield name, status

    def left_out(self) -> trees.LeftOut:
        skipped = {os.fsdecode(name): reason for name, reason in self.unsaved.items() if reason}
        for folder in self.listing.unreadable:
            skipped[os.fsdecode(folder)] = "unreadable"
        ignored = sorted(map(os.fsdecode, self.listing.ignored))
        return trees.LeftOut(skipped, ignored)

    def _list(self, may_keep: bool = False) -> None:
        if may_keep and not self.nested:
            self._list_unless_unchanged()
        else:
            self._list_afresh()
        excluded = [name + b"/" for name in self.worktrees]
        if state_folder := self._rules.state_folder_inside():
            excluded.append(state_folder)
        if excluded:
            self._exclude(tuple(excluded))
        if len(self.names) > self._rules.max_files:
            raise self._rules.too_many_files()

    def _list_afresh(self) -> None:
        project = self._rules.project
        self._set_listing(listing.list_tree(self._store, project, self.nested))
        # git lists a worktree as one name, but looks inside one that is stale or has tracked files.
        self.worktrees = worktrees.among(project, self.folders | self.nested)

    def _list_unless_unchanged(self) -> None:
        from hud.checkpoints.kept_listing import KeptListing  # most trees are small

        kept = KeptListing(self._store, self._rules.project)
        if listed := kept.if_unchanged():
            self._set_listing(listed)
            self.disk.learn_folder_modes(kept.folder_modes())
            self.worktrees = set()  # none is kept of a tree that holds another repository
            return
        kept.prepare()
        self._list_afresh()
        kept.keep(self.listing)

    def _set_listing(self, listed: Listing) -> None:
        self.listing = listed
        self.names = set(git.names(listed.names))
        if listed.names == self._old.names:
            self.folders = self._old.folders
        else:
            self.folders = disk.folders_of(self.names)

    def _exclude(self, folders: tuple[bytes, ...]) -> None:
        """They count as ignored, so that no restore to this snapshot removes what is in them."""

        def outside(names: list[bytes]) -> list[bytes]:
            return [name for name in names if not name.startswith(folders)]

        ignored = [*outside(self.listing.ignored), *folders]
        unreadable = outside(self.listing.unreadable)
        self.listing = self.listing._replace(ignored=ignored, unreadable=unreadable)
        if any(folder.removesuffix(b"/") in self.folders for folder in folders):
            names = outside(git.names(self.listing.names))
            self._set_listing(self.listing.with_names(names))

    def _classify_all(self, suspects: set[bytes]) -> None:
        """Lists again whenever a name turns out to be a folder that git has not looked into."""
        while True:
            added = _difference(self.names, self._old_names)
            folders = self._classify((suspects & self.names) | added)
            if folders <= self.nested:
                self.nested = folders
                return
            self.nested |= folders
            self._list()

    def _classify(self, names: set[bytes]) -> set[bytes]:
        """Sort them into `unsaved`, `watched` and `to_read`. Returns those that are folders."""
        self.unsaved = {}
        self.watched = {}
        self.to_read = {}
        secrets = self._rules.secrets_among(names)
        folders = set()
        for name in names:
            try:
                status = self.disk.status(name)
            except OSError:
                self.unsaved[name] = "unreadable"
                continue
            if status is None:
                self.unsaved[name] = None
            elif stat.S_ISDIR(status.st_mode):
                self.unsaved[name] = None
                folders.add(name)
            elif name in secrets:
                self.unsaved[name] = "secret"
            elif reason := self._rules.reason_to_skip(name, status):
                self.unsaved[name] = reason
            else:
                self._watch(name, status)
        return folders

    def _watch(self, name: bytes, status: os.stat_result) -> None:
        signature = stat_index.signature(status, self.started_ns)
        self.watched[name] = signature
        if signature is None or signature != self._old.watched.get(name):
            self.to_read[name] = status


def _difference(names: set[bytes], others: set[bytes]) -> set[bytes]:
    if names is others:
        return set()
    return names - others
