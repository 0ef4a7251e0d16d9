"""Brings the store up to date with the working tree, reading only the files that may have changed."""

import os
import stat
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from hud.base import files, git
from hud.checkpoints import cache, disk, listing, trees
from hud.checkpoints.model import SkipReason
from hud.checkpoints.rules import Rules
from hud.checkpoints.settings import Refused
from hud.checkpoints.store import Store, remove

MAX_WATCHED = 1000  # past this many files, rewriting the index is cheaper than watching them from Python
REFUSAL_SECONDS = 600


class Snapshot(NamedTuple):
    tree: str
    left_out: trees.LeftOut
    total_files: int
    at: float  # when the last file had been read


def take(store: Store, rules: Rules, automatic: bool = False) -> Snapshot:
    """Call with the lock held. For a while, automatic snapshots repeat a refusal that was slow to reach."""
    store.prepare()
    marker, limits = store.path("refused"), f"{rules.max_files} {rules.max_tree_bytes}\n".encode()
    with suppress(FileNotFoundError), open(marker, "rb") as file:
        recent = time.time() - os.fstat(file.fileno()).st_mtime < REFUSAL_SECONDS
        if automatic and recent and file.readline() == limits:
            raise Refused(os.fsdecode(file.read()))
        remove(marker)
    started = time.monotonic()
    try:
        if (known := cache.load(store)).rules == rules.fingerprint:
            with suppress(git.GitError):  # the index or the last tree may be damaged: start afresh
                return _Scan(store, rules, known).run()
        cache.forget(store)
        return _Scan(store, rules, cache.empty()).run()
    except Refused as refusal:
        if time.monotonic() - started > 1:
            files.replace_file(marker, limits + os.fsencode(str(refusal)))
        raise


class _Scan:
    def __init__(self, store: Store, rules: Rules, old: cache.Cache) -> None:
        self.store, self.rules, self.old = store, rules, old
        self.started_ns = time.time_ns()
        self.disk = disk.Disk(rules.project)
        self.nested = set(self.old.nested)

    def run(self) -> Snapshot:
        old = self.old
        self._list_and_look()
        size = self._measure()
        unlisted = set() if self.names is self.old_names else self.old_names - self.names
        removed = (unlisted | self.old_names.intersection(self.unsaved)).difference(old.unsaved)
        tree = old.tree
        if removed or self.to_read or not tree:
            # Removals go first: a file may be giving way to a folder of the same name.
            tree = trees.write(self.store, tree, chain(((name, 0, None) for name in removed), self._read()))
        at = time.time()

        usual = old.usual_mode if old.tree else self._commonest_mode()
        modes = {
            name: mode
            for name, mode in old.modes.items()
            if name in self.names and name not in self.unsaved and name not in self.to_read
        }
        for name, status in self.to_read.items():
            mode = stat.S_IMODE(status.st_mode)
            if stat.S_ISREG(status.st_mode) and mode != trees.expected_mode(usual, mode):
                modes[name] = mode
        folders = old.folders if self.names is self.old_names else disk.folders_of(self.names)
        note = self.store.write_note(self._with_folder_modes(usual, modes, folders))

        settled = sum(signature is not None for signature in self.watched.values())
        indexed = self._index_afresh() if settled > MAX_WATCHED or not old.tree else None
        new = cache.Cache(
            *(self.rules.fingerprint, tree, self.listing.names, self.nested, folders),
            *(self.watched, self.unsaved, modes, usual, size),
        )
        if new != old or indexed is not None:
            cache.save(self.store, new, indexed)
        return Snapshot(f"{tree}-{note}", self._left_out(), len(self.names) - len(self.unsaved), at)

    def _list_and_look(self) -> None:
        """Sort each name that may have changed into `unsaved`, `watched` and `to_read`."""
        old = self.old
        with self.store.running("diff-files", "--name-only", "-z", work_tree=self.rules.project) as checker:
            self._list()
            suspects = {*git.names(git.finish(checker)[0]), *old.watched, *old.unsaved}
        self.old_names = self.names if self.listing.names == old.names else set(git.names(old.names))
        while True:
            added = set() if self.names is self.old_names else self.names - self.old_names
            folders = self._look_at(suspects & self.names | added)
            if folders <= self.nested:
                self.nested = folders
                return
            self.nested |= folders
            self._list()

    def _list(self) -> None:
        self.listing = listing.list_tree(self.store, self.rules.project, self.nested)
        if own := self.rules.own_folder():
            kept = (name + b"\0" for name in git.names(self.listing.names) if not name.startswith(own))
            ignored = [name for name in self.listing.ignored if not name.startswith(own)]
            self.listing = self.listing._replace(names=b"".join(kept), ignored=[*ignored, own])
        self.names = set(git.names(self.listing.names))
        if len(self.names) > self.rules.max_files:
            raise self.rules.too_big("max_files")

    def _look_at(self, names: set[bytes]) -> set[bytes]:
        """Returns those that turn out to be folders."""
        self.unsaved: dict[bytes, SkipReason | None] = {}
        self.watched: dict[bytes, bytes | None] = {}
        self.to_read: dict[bytes, os.stat_result] = {}
        secrets, folders = self.rules.secrets_among(names), set()
        for name in names:
            try:
                status = self.disk.status(name)
            except OSError:
                self.unsaved[name] = "unreadable"
                continue
            if status is None or stat.S_ISDIR(status.st_mode):
                self.unsaved[name] = None
                if status:
                    folders.add(name)
            elif reason := "secret" if name in secrets else self.rules.objection(name, status):
                self.unsaved[name] = reason
            else:
                signature = self.watched[name] = cache.signature(status, self.started_ns)
                if signature is None or signature != self.old.watched.get(name):
                    self.to_read[name] = status
        return folders

    def _measure(self) -> int:
        size = self.old.size + sum(status.st_size for status in self.to_read.values())
        if size > self.rules.max_tree_bytes and self.old.tree:  # that counted old versions too
            size = sum(status.st_size for _, status in self._statuses(self.names - self.unsaved.keys()))
        if size > self.rules.max_tree_bytes:
            raise self.rules.too_big("max_tree_mb")
        return size

    def _statuses(self, names: set[bytes]) -> Iterator[tuple[bytes, os.stat_result]]:
        for name in names:
            with suppress(OSError):
                if status := self.disk.status(name):
                    yield name, status

    def _read(self) -> Iterator[trees.Edit]:
        limit = self.rules.max_file_bytes
        for name, status in sorted(self.to_read.items()):
            reason: SkipReason | None
            try:
                content = disk.read(self.disk.root + name, status, limit)
                if len(content) <= limit:
                    yield name, cache.git_mode(status.st_mode), content
                    continue
                reason = "oversized"
            except OSError as error:
                reason = None if isinstance(error, FileNotFoundError) else "unreadable"
            self.unsaved[name] = reason
            del self.to_read[name], self.watched[name]
            yield name, 0, None

    def _commonest_mode(self) -> int:
        plain = (
            s.st_mode for s in self.to_read.values() if stat.S_ISREG(s.st_mode) and not s.st_mode & 0o100
        )
        counts = Counter(map(stat.S_IMODE, plain))
        return max(sorted(counts), key=counts.__getitem__, default=0o644)

    def _with_folder_modes(self, usual: int, modes: dict[bytes, int], folders: set[bytes]) -> trees.Modes:
        unusual = {os.fsdecode(name): mode for name, mode in modes.items()}
        expected = trees.expected_mode(usual, 0o100)
        for folder in folders:
            try:
                mode = self.disk.folder_mode(folder)
            except OSError:
                continue
            if mode is not None and mode != expected:
                unusual[os.fsdecode(folder) + "/"] = mode
        return trees.Modes(usual, unusual)

    def _index_afresh(self) -> dict[bytes, bytes]:
        """Move all that can be from `watched` to the index."""
        # git found these unchanged. Any change since has made them too fresh for a signature.
        clean = self.names - self.unsaved.keys() - self.watched.keys()
        signatures = dict.fromkeys(clean) | self.watched
        for name, status in self._statuses(clean):
            signatures[name] = cache.signature(status, self.started_ns)
        self.watched = {name: None for name, signature in signatures.items() if signature is None}
        return {name: signature for name, signature in signatures.items() if signature is not None}

    def _left_out(self) -> trees.LeftOut:
        skipped = {os.fsdecode(name): reason for name, reason in self.unsaved.items() if reason}
        for folder in self.listing.unreadable:
            skipped[os.fsdecode(folder)] = "unreadable"
        return trees.LeftOut(skipped, sorted(map(os.fsdecode, self.listing.ignored)))
