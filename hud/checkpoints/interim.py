"""Makes the tree that lies between two snapshots: the first, with some of the changes of the second."""

import os
from collections.abc import Iterator

from hud.checkpoints import trees
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Change
from hud.checkpoints.snapshot import Snapshot


def can_be_made(log: Log, old: Record, new: Snapshot) -> bool:
    if old.id in log.damaged or log.may_hold_worktrees(old.checkpoint):
        return False
    return trees.modes(log.store, old.tree).usual == trees.modes(log.store, new.tree).usual


def snapshot(log: Log, old: Record, new: Snapshot, changes: list[Change]) -> Snapshot:
    store = log.store
    git_tree = trees.write(store, trees.git_tree(old.tree), _edits(trees.entries(store, new.tree), changes))
    modes = _modes(trees.modes(store, old.tree), trees.modes(store, new.tree), changes)
    added = [change for change in changes if change.status == "added"]
    deleted = [change for change in changes if change.status == "deleted"]
    return new._replace(
        tree=trees.tree_id(git_tree, store.write_note(modes)),
        left_out=trees.left_out(store, old.left_out).merged_with(new.left_out),
        total_files=old.checkpoint.total_files + len(added) - len(deleted),
    )


def _edits(entries: dict[bytes, trees.Entry], changes: list[Change]) -> Iterator[trees.Edit]:
    """Removals go first: a file may be giving way to a folder of the same name."""
    names = [os.fsencode(change.path) for change in changes]
    for name in names:
        if name not in entries:
            yield trees.Edit(name, content=None)
    for name in names:
        if entry := entries.get(name):
            yield trees.Edit(name, None, trees.git_mode(entry.mode), entry.blob)


def _modes(old: trees.Modes, new: trees.Modes, changes: list[Change]) -> trees.Modes:
    changed = {change.path for change in changes}
    unusual = {path: mode for path, mode in old.unusual.items() if path not in changed}
    for path, mode in new.unusual.items():
        if path in changed or path.endswith("/"):
            unusual[path] = mode
    return trees.Modes(old.usual, unusual)
