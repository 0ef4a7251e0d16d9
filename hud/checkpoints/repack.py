"""Gives back the space of dropped checkpoints."""

import time
from collections.abc import Iterable

from hud.base import git
from hud.checkpoints import cache, packs, repair, trees
from hud.checkpoints.clock import DAY
from hud.checkpoints.log import Log
from hud.checkpoints.store import Store, entries, remove

_INDEX_ENTRY_BYTES = 28
_ID_CHARS = 40


def repack(log: Log, unpin: bool) -> None:
    """Copy what is still needed into new packs, and only then delete the rest. Call with the lock held."""
    store = log.store
    repair.repair_store(log)
    _forget_unused_entries(log, unpin)
    log.save()
    try:
        _repack_objects(log)
    except git.GitError:  # damage that left no trace in any file's `stat`
        store.seal.discard()
        repair.repair_store(log)
        _repack_objects(log)
    _remove_unused_notes(log)
    remove(store.path("scratch"))
    store.seal.accept()
    log.dropped_since_repack = 0
    log.irreducible_bytes = 0
    log.save()


def bytes_needed(store: Store, tree_ids: Iterable[str]) -> int:
    """The size of a store that held only those trees."""
    ids = list(_needed_objects(store, tree_ids, some_are_lost=True))
    answers = store.git("cat-file", "--buffer", "--batch-check=%(objectsize:disk)", lines=ids)
    # A lost object is answered with its id, which may be all digits.
    sizes = [int(word) for word in answers.split() if word.isdigit() and len(word) < _ID_CHARS]
    return sum(sizes) + _INDEX_ENTRY_BYTES * len(ids)


def _kept_trees(log: Log) -> set[str]:
    return {record.tree for record in log.records} | log.pinned.keys()


def _forget_unused_entries(log: Log, unpin: bool) -> None:
    """The pins, verdicts and turns that no checkpoint or running check has a use for."""
    now = time.time()
    if unpin:
        log.pinned = {}
    else:
        log.pinned = {tree: pin for tree, pin in log.pinned.items() if pin.at > now - DAY}
    kept = _kept_trees(log)
    log.verdicts = {tree: checks for tree, checks in log.verdicts.items() if tree in kept}
    oldest = now
    for record in log.records:
        oldest = min(oldest, record.checkpoint.at, record.seen)
    log.turns = {session: turn for session, turn in log.turns.items() if turn.at > oldest - DAY}


def _remove_unused_notes(log: Log) -> None:
    used = {trees.modes_note(tree) for tree in _kept_trees(log)}
    used.update(record.left_out for record in log.records)
    used.update(pin.left_out for pin in log.pinned.values())
    for entry in entries(log.store.path("notes")):
        if entry.name not in used:
            remove(entry.path)


def _needed_objects(store: Store, tree_ids: Iterable[str], some_are_lost: bool) -> dict[str, str]:
    """By id, a line for `pack-objects`. The name in it brings the versions of a file together."""
    options = ["--objects"]
    if some_are_lost:
        options += ["--missing=allow-any", "--ignore-missing"]
    roots = {trees.git_tree(tree) for tree in tree_ids} - {""}
    listed = store.git("rev-list", *options, "--stdin", lines=sorted(roots))
    lines = listed.decode("ascii", "ignore").split("\n")
    return {line[:_ID_CHARS]: line for line in lines if line}


def _repack_objects(log: Log) -> None:
    store = log.store
    some_are_lost = bool(log.damaged)
    needed = _needed_objects(store, [*_kept_trees(log), cache.load(store).tree], some_are_lost)
    try:
        new_pack = packs.write(store, needed.values())
    except git.DiskFull:
        from hud.checkpoints import full_disk  # rarely needed, and slow to load

        cache.delete(store)
        full_disk.repack_one_by_one(store, _needed_objects(store, _kept_trees(log), some_are_lost))
        return
    for old_pack in packs.names(store) - {new_pack}:
        packs.delete(store, old_pack)
    for path in store.loose_objects().values():
        remove(path)
