"""What differs between two stored trees."""

import os
import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from hud.base import git
from hud.checkpoints import trees
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Change, ChangeStatus
from hud.checkpoints.store import Store
from hud.checkpoints.worktrees import Worktrees

_STATUS: dict[bytes, ChangeStatus] = {b"A": "added", b"D": "deleted"}
_START_OF_HEADER = rb"(?m)^(?=diff --git )"  # content lines have a prefix, so only a header matches


class Side(NamedTuple):
    tree: str
    left_out: trees.LeftOut
    worktrees: Worktrees | None = None  # if the tree may hold their files


def side_of(log: Log, record: Record) -> Side:
    worktrees = None
    if log.may_hold_worktrees(record.checkpoint):
        worktrees = Worktrees(log.project, log.worktrees)
    return Side(record.tree, trees.left_out(log.store, record.left_out), worktrees)


def selects(paths: Sequence[str], path: str) -> bool:
    """Whether `path` is one of `paths` or lies below one. No paths select everything."""
    if not paths:
        return True
    return any(path == chosen or path.startswith(chosen + "/") for chosen in paths)


class Comparison:
    def __init__(self, store: Store, old: Side, new: Side, paths: Sequence[str] = ()) -> None:
        self._store = store
        self._old = old
        self._new = new
        self._paths = paths
        self._old_modes = trees.modes(store, old.tree)
        self._new_modes = trees.modes(store, new.tree)
        self._git_changes = self._ask_git()
        self._mode_changes = self._find_mode_changes()

        changes = {path: Change(path, "mode", 0, 0) for path in self._mode_changes}
        changes |= self._certain_git_changes()
        worktrees = old.worktrees or new.worktrees
        if worktrees:
            for name in worktrees.holding([os.fsencode(path) for path in changes]):
                del changes[os.fsdecode(name)]
        self.changes = sorted(changes.values())

    def patch(self) -> str:
        patches = {}
        by_file = _split_by_file(self._diff_tree("--patch"))
        for change, text in zip(self._git_changes, by_file, strict=True):
            patches[change.path] = os.fsdecode(text)
        for path, (before, after) in self._mode_changes.items():
            patches[path] = f"diff --git a/{path} b/{path}\nold mode 10{before:04o}\nnew mode 10{after:04o}\n"
        return "".join(patches[change.path] for change in self.changes)

    def _diff_tree(self, *options: str) -> bytes:
        old = trees.git_tree(self._old.tree)
        new = trees.git_tree(self._new.tree)
        return self._store.git("diff-tree", "-r", "--no-renames", *options, old, new, "--", *self._paths)

    def _ask_git(self) -> list[Change]:
        # git prints a description and a name for each file, and then, for each, its counts of lines.
        fields = git.names(self._diff_tree("-z", "--raw", "--numstat"))
        first_counts = 2 * (len(fields) // 3)
        descriptions = fields[:first_counts:2]
        all_counts = fields[first_counts:]
        return [_parse_change(raw, counts) for raw, counts in zip(descriptions, all_counts, strict=True)]

    def _certain_git_changes(self) -> dict[str, Change]:
        """A file that one side left out was neither added nor deleted, as far as anyone knows."""
        left_out_before = self._old.left_out.reasons()
        left_out_after = self._new.left_out.reasons()
        certain = {}
        for change in self._git_changes:
            name = os.fsencode(change.path)
            if change.status == "added" and trees.reason_for(name, left_out_before):
                continue
            if change.status == "deleted" and trees.reason_for(name, left_out_after):
                continue
            certain[change.path] = change
        return certain

    def _find_mode_changes(self) -> dict[str, tuple[int, int]]:
        """The old and new modes of files that differ only in what git can't see."""
        seen_by_git = {change.path for change in self._git_changes}
        if not self._notes_differ_beyond(seen_by_git):
            return {}
        old_entries = trees.entries(self._store, self._old.tree)
        new_entries = trees.entries(self._store, self._new.tree)
        changed = {}
        for name, before in old_entries.items():
            after = new_entries.get(name)
            if after is None or after.mode == before.mode:
                continue
            path = os.fsdecode(name)
            if path not in seen_by_git and selects(self._paths, path):
                changed[path] = (before.mode, after.mode)
        return changed

    def _notes_differ_beyond(self, paths: set[str]) -> bool:
        """Whether any other file's mode may have changed. This saves listing both trees."""
        if self._old_modes.usual != self._new_modes.usual:
            return True
        differing = self._old_modes.unusual.items() ^ self._new_modes.unusual.items()
        files = {path for path, _ in differing if not path.endswith("/")}
        return not files <= paths


def _parse_change(raw: bytes, numstat: bytes) -> Change:
    _, _, old_blob, new_blob, letter = raw.split()
    added, removed, name = numstat.split(b"\t", 2)
    path = os.fsdecode(name)
    if letter == b"M" and old_blob == new_blob:
        return Change(path, "mode", 0, 0)
    status = _STATUS.get(letter, "modified")
    if added == b"-":  # a binary file
        return Change(path, status, None, None)
    return Change(path, status, int(added), int(removed))


def _split_by_file(patch: bytes) -> list[bytes]:
    """A file that became a link has two pieces with the same header."""
    _, *pieces = re.split(_START_OF_HEADER, patch)
    return [b"".join(group) for _, group in groupby(pieces, key=_first_line)]


def _first_line(text: bytes) -> bytes:
    return text.partition(b"\n")[0]
