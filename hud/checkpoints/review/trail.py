"""Follows files from checkpoint to checkpoint, to tell which wrote or removed each line."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from hud.checkpoints import trees
from hud.checkpoints.review.model import Origin
from hud.checkpoints.review.patch import first_line
from hud.checkpoints.store import Store

_MOST_NAMED_PATHS = 500  # git tries each on every file, and a command line has its limit
_BARE_PATCH = ("--patch", "--unified=0", "--full-index")
_TREES_OR_FILE = rb"[0-9a-f]{40} [0-9a-f]{40}\n|:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)\0"
_BLOBS_OR_HUNK = rb"\n(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? )"


class Stage(NamedTuple):
    """A tree, and whose changes led to it."""

    tree: str
    origin: Origin
    origin_by_path: dict[str, Origin]  # where it is another


class Touch(NamedTuple):
    """One stage's change to a file."""

    old_blob: bytes
    new_blob: bytes
    origin: Origin


class Edit(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int


class Writers(NamedTuple):
    """Of each line of one version. None is for a line that no stage touched."""

    first: list[Origin | None]
    of_the_rest: Origin | None = None  # a patch doesn't tell how long a file is

    def of(self, line: int) -> Origin | None:
        if line <= len(self.first):
            return self.first[line - 1]
        return self.of_the_rest

    def among(self, start: int, count: int) -> set[Origin]:
        listed = self.first[start - 1 : start - 1 + count]
        if len(listed) < count:
            listed.append(self.of_the_rest)
        return set(filter(None, listed))

    def after(self, edits: list[Edit] | None, origin: Origin) -> "Writers":
        """With no `edits`, the file was replaced whole."""
        if edits is None:
            return Writers([], origin)
        lines: list[Origin | None] = []
        taken = 0
        for edit in edits:
            lines += self.first[taken : edit.old_start - 1]
            lines += [self.of_the_rest] * (edit.new_start - 1 - len(lines))
            lines += [origin] * edit.new_count
            taken = edit.old_start - 1 + edit.old_count
        return Writers(lines + self.first[taken:], self.of_the_rest)


class Trail:
    def __init__(self, store: Store, start: str, stages: Sequence[Stage], paths: Sequence[str] = ()) -> None:
        self._store = store
        roots = [trees.git_tree(tree) for tree in (start, *(stage.tree for stage in stages))]
        self._pairs = [f"{old} {new}" for old, new in pairwise(roots)]
        self._edits: dict[tuple[bytes, bytes], list[Edit]] = {}  # by the old and the new blob
        self.touches: dict[str, list[Touch]] = {}  # by path, oldest first
        self._read_touches(stages, paths)

    def read_lines(self, paths: Sequence[str]) -> None:
        """Needed before the writers of those files' lines are asked for."""
        if paths:
            self._read_edits(self._diff_trees(_BARE_PATCH, few_or_all(paths)))

    def read_lines_of(self, touch: Touch) -> None:
        """The same for two versions that had different names."""
        self._read_edits(self._store.git("diff", *_BARE_PATCH, touch.old_blob, touch.new_blob))

    def learn_from(self, other: "Trail") -> None:
        self._edits |= other._edits

    def _read_edits(self, patch: bytes) -> None:
        edits: list[Edit] = []
        for found in re.finditer(_BLOBS_OR_HUNK, patch):
            old_blob, new_blob, old_start, old_count, new_start, new_count = found.groups(b"1")
            if found[1]:
                edits = []
                self._edits[old_blob, new_blob] = edits
                continue
            old = first_line(old_start, old_count)
            new = first_line(new_start, new_count)
            edits.append(Edit(old, int(old_count), new, int(new_count)))

    def writers(self, touches: Sequence[Touch]) -> Writers:
        """Of the last version. A version that a restore brings back keeps the writers that it had."""
        writers = Writers([])
        by_blob = {}
        for touch in touches:
            by_blob[touch.old_blob] = writers
            if touch.origin.author == "restore" and touch.new_blob in by_blob:
                writers = by_blob[touch.new_blob]
            elif touch.old_blob != touch.new_blob:
                writers = writers.after(self._edits_of(touch), touch.origin)
        return writers

    def removers(self, touches: Sequence[Touch], blob: bytes) -> Writers:
        """Who removed each line of that earlier version: the same question, with time running backwards."""
        removers = Writers([])
        for touch in reversed(touches):
            if touch.old_blob != touch.new_blob:
                removers = removers.after(_inverted(self._edits_of(touch)), touch.origin)
            if touch.old_blob == blob:
                return removers
        return Writers([])

    def _edits_of(self, touch: Touch) -> list[Edit] | None:
        """None for a binary file, and for one that became a link."""
        return self._edits.get((touch.old_blob, touch.new_blob)) or None

    def _read_touches(self, stages: Sequence[Stage], paths: Sequence[str]) -> None:
        remaining = iter(stages)
        listing = self._diff_trees(["-z", "--raw"], paths)
        for old_blob, new_blob, name in re.findall(_TREES_OR_FILE, listing):
            if not name:  # git names each pair of trees before its files
                stage = next(remaining)
                continue
            path = os.fsdecode(name)
            origin = stage.origin_by_path.get(path, stage.origin)
            self.touches.setdefault(path, []).append(Touch(old_blob, new_blob, origin))

    def _diff_trees(self, options: Iterable[str], paths: Sequence[str]) -> bytes:
        command = ("diff-tree", "--stdin", "-r", "--no-renames", *options, "--", *paths)
        return self._store.git(*command, lines=self._pairs)


def few_or_all(paths: Collection[str]) -> list[str]:
    """The paths to name to git. None stands for all."""
    if len(paths) > _MOST_NAMED_PATHS:
        return []
    return sorted(paths)


def _inverted(edits: list[Edit] | None) -> list[Edit] | None:
    if edits is None:
        return None
    return [Edit(edit.new_start, edit.new_count, edit.old_start, edit.old_count) for edit in edits]
