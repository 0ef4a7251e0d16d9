"""Takes a change out of one file that may have changed again since, by git's three-way merge."""

import hashlib
import os
import tempfile

from hud.base import git
from hud.checkpoints import objects
from hud.checkpoints.store import Damaged, Store
from hud.checkpoints.trees import LINK, Entry

_MARKER_SIZE = 47  # no file has such a line of its own
_MOST_CONFLICTS = 127  # `merge-file` exits with their number, and with more if it fails


class Conflict(Exception):
    """Its text says what has happened to the file since."""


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
            return self.add(self._merge_files(paths))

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


def _merged_mode(before: Entry, after: Entry, now: Entry) -> int:
    if before.mode == after.mode:
        return now.mode
    if now.mode in (before.mode, after.mode):
        return before.mode
    raise Conflict("has had its mode changed since")
