"""Which version of each file the user has reviewed. Losing the marks costs only a second look."""

import json
import math
import os
from collections.abc import Iterable
from typing import NamedTuple

from hud.base import files
from hud.checkpoints import objects, trees
from hud.checkpoints.review.model import FileChange, Review
from hud.checkpoints.review.stages import Span
from hud.checkpoints.store import Store
from hud.checkpoints.trees import Entry

FILE = "reviewed.json"
_VERSION = 1


class Mark(NamedTuple):
    entry: Entry | None  # None for a file that was reviewed as deleted
    at: float  # of that version


def read(store: Store) -> dict[str, Mark]:
    try:
        with open(store.path(FILE), "rb") as file:
            stored = json.load(file)["files"]
        return {path: _from_json(**fields) for path, fields in stored.items()}
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        return {}


def set_reviewed(review: Review, changes: Iterable[FileChange], reviewed: bool) -> None:
    store = Store.of(review.project)
    with store.locked():
        marks = read(store)
        for change in changes:
            if reviewed:
                marks[change.path] = Mark(change.after, review.at)
            else:
                marks.pop(change.path, None)
        stored = {path: _to_json(mark) for path, mark in marks.items()}
        files.replace_file(store.path(FILE), json.dumps({"version": _VERSION, "files": stored}).encode())


def tree_as_reviewed(store: Store, span: Span, marks: dict[str, Mark]) -> str:
    """The start's tree, with the reviewed versions that lie within the span. Call with the lock held."""
    start = span.old
    end = span.new.checkpoint.at if span.new else math.inf
    since = {path: mark.entry for path, mark in marks.items() if start.checkpoint.at <= mark.at <= end}
    pruned = objects.unreadable(store, {entry.blob for entry in since.values() if entry})
    kept = {
        os.fsencode(path): entry for path, entry in since.items() if not entry or entry.blob not in pruned
    }
    if not kept:
        return start.tree
    return trees.with_entries(store, start.tree, kept)


def _from_json(blob: str, mode: int, at: float) -> Mark:
    if not blob:
        return Mark(None, float(at))
    return Mark(Entry(bytes.fromhex(blob).hex(), int(mode)), float(at))


def _to_json(mark: Mark) -> dict[str, object]:
    entry = mark.entry or Entry("", 0)
    return {"blob": entry.blob, "mode": entry.mode, "at": mark.at}
