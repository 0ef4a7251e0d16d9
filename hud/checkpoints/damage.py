"""Finds out what a store's checkpoints have lost."""

import os
from collections.abc import Collection
from typing import NamedTuple

from hud.base import git
from hud.checkpoints import messages, objects, salvage, trees
from hud.checkpoints.log import Log, Record
from hud.checkpoints.store import Damaged, Store

_EXAMINE_WAIT = 5  # seconds; a store that is busy for longer is taking a first snapshot


class StoreHealth(NamedTuple):
    damaged: dict[int, str]  # what each damaged checkpoint has lost
    needs_repair: bool  # the next checkpoint has something to put right
    list_is_lost: bool


def examine(project: str) -> StoreHealth:
    """Check every byte of a project's store. Repairs are left to the next checkpoint."""
    store = Store.of(project)
    if not os.path.isdir(store.folder):
        return StoreHealth({}, needs_repair=False, list_is_lost=False)
    with store.locked(_EXAMINE_WAIT):
        log = Log(store, project)
        store.prepare()
        files_are_sound = salvage.is_sound(store)
        damaged = losses(log, files_are_sound)
        newly_damaged = damaged.keys() - log.damaged.keys()
        needs_repair = not files_are_sound or bool(newly_damaged)
        if needs_repair:
            store.seal.discard()
    return StoreHealth(damaged, needs_repair or log.from_copy, log.is_lost)


def losses(log: Log, files_are_sound: bool = True) -> dict[int, str]:
    """In words, by checkpoint. Unless the store's files match their checksums, every object is read."""
    reader = objects.TreeReader(log.store, [trees.git_tree(record.tree) for record in log.records])
    lost_blobs = _lost_among(log.store, reader.blobs(), files_are_sound)
    found = {}
    for record in log.records:
        items = reader.walk(trees.git_tree(record.tree))
        lost = [item for item in items if item.is_folder or item.id in lost_blobs]
        loss = _describe(lost, has_notes(log.store, record))
        if loss:
            found[record.id] = loss
    return found


def are_complete(store: Store, tree_ids: Collection[str]) -> bool:
    if not tree_ids:
        return True
    roots = [trees.git_tree(tree) for tree in tree_ids]
    try:
        store.git("rev-list", "--objects", "--quiet", "--stdin", lines=roots)
    except git.GitError:
        return False
    return True


def has_notes(store: Store, record: Record) -> bool:
    try:
        trees.modes(store, record.tree)
        trees.left_out(store, record.left_out)
    except Damaged:
        return False
    return True


def _lost_among(store: Store, blobs: set[str], files_are_sound: bool) -> set[str]:
    if not blobs:
        return set()
    if files_are_sound:
        return blobs - objects.present(store)
    return objects.unreadable(store, blobs)


def _describe(lost: list[objects.TreeItem], notes_are_whole: bool) -> str:
    if any(item.is_root for item in lost):
        return "all its files"
    parts = []
    if lost:
        parts.append(messages.first_few(sorted(_path_of(item) for item in lost)))
    if not notes_are_whole:
        parts.append("its note of modes or of what it left out")
    return ", and ".join(parts)


def _path_of(item: objects.TreeItem) -> str:
    path = os.fsdecode(item.name)
    if item.is_folder:
        return path + "/"
    return path
