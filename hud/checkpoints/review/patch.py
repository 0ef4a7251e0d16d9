"""Reads git's patch of two stored trees into files and hunks, as bytes."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from hud.checkpoints import trees
from hud.checkpoints.compare import Comparison
from hud.checkpoints.model import Change, ChangeStatus
from hud.checkpoints.review.model import FileChange, Hunk
from hud.checkpoints.trees import Entry

NO_BLOB = b"0" * 40
NO_NEWLINE = b"\\"  # starts the note that the line above has no line end

_HUNK_HEADER = re.compile(rb"-(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)\n")
_STATUS: dict[bytes, ChangeStatus] = {b"A": "added", b"D": "deleted"}


class HunkComparison(Comparison):
    """Has git compare the files once, for both the counts and the hunks."""

    def files(self) -> list[FileChange]:
        if self._mode_changes:
            entries = trees.entries(self._store, self._new.tree)
            for path, (old_mode, _) in self._mode_changes.items():
                after = entries[os.fsencode(path)]
                self._files[path] = FileChange(path, "mode", 0, 0, Entry(after.blob, old_mode), after, [])
        return [self._files[change.path] for change in self.changes]

    def _ask_git(self) -> list[Change]:
        listing, _, patch = self._diff_tree("-z", "--raw", "--patch").partition(b"\0\0")
        fields = listing.split(b"\0") if listing else []
        pieces = iter(patch.removesuffix(b"\n").split(b"\ndiff --git "))
        self._files: dict[str, FileChange] = {}
        for raw, name in zip(fields[::2], fields[1::2], strict=True):
            file = self._read_file(raw, name, pieces)
            self._files[file.path] = file
        return [file.change for file in self._files.values()]

    def _read_file(self, raw: bytes, name: bytes, pieces: Iterator[bytes]) -> FileChange:
        old_mode, new_mode, old_blob, new_blob, letter = raw[1:].split()
        before = _entry(self._old_modes, name, old_mode, old_blob)
        after = _entry(self._new_modes, name, new_mode, new_blob)
        status = _STATUS.get(letter, "modified")
        if letter == b"M" and old_blob == new_blob:
            status = "mode"
        hunks: list[Hunk] = []
        added = 0
        removed = 0
        is_binary = False
        for piece in islice(pieces, 2 if letter == b"T" else 1):  # a file that became a link has two
            header, *texts = piece.split(b"\n@@ ")
            is_binary = is_binary or b"\nBinary files " in header
            hunks += map(read_hunk, texts)
            added += piece.count(b"\n+", len(header))
            removed += piece.count(b"\n-", len(header))
        if is_binary:
            return FileChange(os.fsdecode(name), status, None, None, before, after, [])
        return FileChange(os.fsdecode(name), status, added, removed, before, after, hunks)


def _entry(modes: trees.Modes, name: bytes, git_mode: bytes, blob: bytes) -> Entry | None:
    if blob == NO_BLOB:
        return None
    return Entry(blob.decode(), modes.of_file(name, int(git_mode, 8)))


def read_hunk(text: bytes) -> Hunk:
    header = _HUNK_HEADER.match(text)
    assert header
    old_start, old_count, new_start, new_count, heading = header.groups(b"1")
    old = first_line(old_start, old_count)
    new = first_line(new_start, new_count)
    return Hunk(old, int(old_count), new, int(new_count), text[header.end() :], heading)


def first_line(start: bytes, count: bytes) -> int:
    """For a side with no lines, a patch names the line before."""
    if count == b"0":
        return int(start) + 1
    return int(start)


def lines_of(content: bytes) -> list[bytes]:
    """With their ends. As for git, only a line feed ends a line."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def without_hunk(content: bytes, hunk: Hunk) -> bytes:
    """The new version of a file, with the old lines in the place of that hunk's new ones."""
    old_lines: list[bytes] = []
    is_old = False
    for line in hunk.body.split(b"\n"):
        if line.startswith(NO_NEWLINE):
            if is_old:
                old_lines[-1] = old_lines[-1].removesuffix(b"\n")
            continue
        is_old = not line.startswith(b"+")
        if is_old:
            old_lines.append(line[1:] + b"\n")
    lines = lines_of(content)
    start = hunk.new_start - 1
    lines[start : start + hunk.new_count] = old_lines
    return b"".join(lines)
