"""What differs between two stored trees."""

import os
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from hud.base import git
from hud.checkpoints import trees
from hud.checkpoints.model import Change
from hud.checkpoints.store import Store

_STATUS: dict[bytes, Literal["added", "modified", "deleted"]] = {b"A": "added", b"D": "deleted"}


class Side(NamedTuple):
    tree: str
    left_out: trees.LeftOut


def selects(paths: Sequence[str], path: str) -> bool:
    """Whether `path` is one of `paths` or lies below one. No paths select everything."""
    return not paths or any(path == chosen or path.startswith(chosen + "/") for chosen in paths)


class Comparison:
    def __init__(self, store: Store, old: Side, new: Side, paths: Sequence[str] = ()) -> None:
        self._store, self._paths = store, paths
        self._trees = (trees.git_tree(old.tree), trees.git_tree(new.tree))
        self._modes = (trees.modes(store, old.tree), trees.modes(store, new.tree))
        self._by_git = self._changes_by_git()
        # A file that one side left out was neither added nor deleted, as far as anyone knows.
        reasons = {"added": old.left_out.reasons(), "deleted": new.left_out.reasons()}
        known = {
            change.path: change
            for change in self._by_git
            if not trees.reason_for(os.fsencode(change.path), reasons.get(change.status, {}))
        }
        self._chmods = self._changed_modes(old.tree, new.tree)
        chmods = {path: Change(path, "mode", 0, 0) for path in self._chmods}
        self.changes = sorted((chmods | known).values())

    def patch(self) -> str:
        # Content lines have a prefix, so only a header matches. A file that became a link has two alike.
        pieces = re.split(rb"(?m)^(?=diff --git )", self._diff_tree("--patch"))[1:]
        files = (b"".join(group) for _, group in groupby(pieces, lambda piece: piece.partition(b"\n")[0]))
        patches = {change.path: os.fsdecode(text) for change, text in zip(self._by_git, files, strict=True)}
        for path, (before, after) in self._chmods.items():
            patches[path] = f"diff --git a/{path} b/{path}\nold mode 10{before:04o}\nnew mode 10{after:04o}\n"
        return "".join(patches[change.path] for change in self.changes)

    def _diff_tree(self, *options: str) -> bytes:
        return self._store.git("diff-tree", "-r", "--no-renames", *options, *self._trees, "--", *self._paths)

    def _changes_by_git(self) -> list[Change]:
        fields = git.names(self._diff_tree("-z", "--raw", "--numstat"))
        count = len(fields) // 3  # for each file a description and a name; then, for each, its counts
        changes = []
        for raw, numbers in zip(fields[: 2 * count : 2], fields[2 * count :], strict=True):
            _, _, before, after, letter = raw.split()
            added, removed, name = numbers.split(b"\t", 2)
            path = os.fsdecode(name)
            if letter == b"M" and before == after:
                changes.append(Change(path, "mode", 0, 0))
            else:
                lines = (None, None) if added == b"-" else (int(added), int(removed))
                changes.append(Change(path, _STATUS.get(letter, "modified"), *lines))
        return changes

    def _changed_modes(self, old_tree: str, new_tree: str) -> dict[str, tuple[int, int]]:
        """Files that differ only in what git can't see."""
        old, new = self._modes
        doubtful = {path for path, _ in old.unusual.items() ^ new.unusual.items() if not path.endswith("/")}
        doubtful -= {change.path for change in self._by_git}
        if not doubtful and old.usual == new.usual:
            return {}
        before, after = trees.entries(self._store, old_tree), trees.entries(self._store, new_tree)
        changed = {
            os.fsdecode(name): (entry.mode, after[name].mode)
            for name, entry in before.items()
            if name in after and entry.mode != after[name].mode
        }
        seen = {change.path for change in self._by_git}
        return {
            path: pair for path, pair in changed.items() if path not in seen and selects(self._paths, path)
        }
