"""Takes a change out of one file that may have changed again since, by git's three-way merge."""

import hashlib
import os
import tempfile
from typing import NamedTuple

from hud.base import git
from hud.checkpoints import objects
from hud.checkpoints.review.patch import lines_of, read_hunk
from hud.checkpoints.store import Damaged, Store
from hud.checkpoints.trees import LINK, Entry

_MARKER_SIZE = 47  # no file has such a line of its own
_AS_REVERT_DIFFS = ("--no-index", "--histogram", "--no-indent-heuristic", "--unified=0")
_MOST_CONFLICTS = 127  # `merge-file` exits with their number, and with more if it fails


class Conflict(Exception):
    """Its text says what has happened to the file since."""


class _Edit(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


class Merger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.contents: dict[str, bytes] = {}  # of the versions that the store may lack, by blob

    def without(self, before: Entry | None, after: Entry | None, now: Entry | None) -> Entry | None:
        """The file `now`, less the change from `before` to `after`. None is no file. Raises Conflict."""
        if now in (before, after):
            return before
        if now is None:
            raise Conflict("was deleted since")
        if after is None:
            raise Conflict("was made again since")
        if before is None:
            raise Conflict("would be removed, but has changed since")
        if LINK in (before.mode, after.mode, now.mode):
            raise Conflict("is or was a link, and has changed since")
        return Entry(self._merged_blob(before.blob, after.blob, now.blob), _merged_mode(before, after, now))

    def add(self, content: bytes) -> str:
        blob = hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
        self.contents[blob] = content
        return blob

    def read(self, blob: str) -> bytes:
        if blob in self.contents:
            return self.contents[blob]
        (found,) = objects.read(self._store, [blob])
        if found.content is None:
            raise Damaged("a version of the file is damaged or pruned, so nothing was changed; look again")
        return found.content

    def _merged_blob(self, before: str, after: str, now: str) -> str:
        if before == after:
            return now
        if now in (before, after):
            return before
        with tempfile.TemporaryDirectory(prefix="tmp_", dir=self._store.path()) as folder:
            paths = [os.path.join(folder, blob) for blob in (now, after, before)]
            for path in paths:
                with open(path, "wb") as file:
                    file.write(self.read(os.path.basename(path)))
            merged = self._merge_files(paths)
            self._check_by_histogram(merged, *paths)
        return self.add(merged)

    def _check_by_histogram(self, merged: bytes, now: str, after: str, before: str) -> None:
        """`git revert` matches lines in another way than `merge-file`. Among equal lines they may differ."""
        lines = lines_of(_content(after))
        limit = len(lines) + 1
        for edit in sorted(self._edits(after, now) | self._edits(after, before), reverse=True):
            if edit.end >= limit:
                raise Conflict(f"has changed since, near line {edit.start + 1}")
            lines[edit.start : edit.end] = edit.lines
            limit = edit.start
        if b"".join(lines) != merged:
            raise Conflict("has changed since, among equal lines, so it can be merged in several ways")

    def _edits(self, old: str, new: str) -> set[_Edit]:
        with self._store.running("diff", *_AS_REVERT_DIFFS, old, new) as process:
            patch, _ = process.communicate()
        lines = lines_of(_content(new))
        edits = set()
        for hunk in map(read_hunk, patch.split(b"\n@@ ")[1:]):
            added = lines[hunk.new_start - 1 : hunk.new_start - 1 + hunk.new_count]
            edits.add(_Edit(hunk.old_start - 1, hunk.old_start - 1 + hunk.old_count, tuple(added)))
        return edits

    def _merge_files(self, paths: list[str]) -> bytes:
        with self._store.running(
            "merge-file", "--stdout", f"--marker-size={_MARKER_SIZE}", *paths
        ) as process:
            merged, errors = process.communicate()
        if process.returncode == 0:
            return merged
        if 0 < process.returncode <= _MOST_CONFLICTS:
            line = merged.partition(b"<" * _MARKER_SIZE)[0].count(b"\n") + 1
            raise Conflict(f"has changed since, near line {line}")
        if b"Cannot merge binary files" in errors:
            raise Conflict("is binary, and has changed since")
        raise git.GitError(f"git could not merge: status {process.returncode}; nothing was changed")


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _merged_mode(before: Entry, after: Entry, now: Entry) -> int:
    if before.mode == after.mode:
        return now.mode
    if now.mode in (before.mode, after.mode):
        return before.mode
    raise Conflict("has had its mode changed since")
