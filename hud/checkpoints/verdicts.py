"""Ties the results of checks to the trees that they ran on. Hooks call these, so none waits for the lock."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hud.base import detached
from hud.checkpoints import cache, prune, repair, snapshot, timeline, trees
from hud.checkpoints.log import TESTS, Log, PinnedTree
from hud.checkpoints.model import Checkpoint, Occasion
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.settings import Refused
from hud.checkpoints.store import LOCK_WAIT, Busy, Damaged, Store, remove

MAX_PINNED = 16  # more than the checks that run side by side
_DEFERRED_SECONDS = 2 * LOCK_WAIT  # for the lock, and as long again for the work


def tree_id(project: str) -> str:
    """The identity of the working tree now.

    Raises HudError where checkpoints are off or refused, and while the first snapshot is being taken.
    """
    with _working_tree(project) as (_, tree):
        return tree


def changed_since(project: str, tree: str) -> list[str]:
    """The paths in which the working tree differs from `tree`."""
    with _working_tree(project) as (store, now):
        return [os.fsdecode(name) for name in trees.differing(store, tree, now)]


def record_verdict(project: str, tree: str, check: str, passed: bool) -> None:
    """Any failed check gives the tree a cross. `last-good` follows the check called "tests" alone.

    If the store is busy, a detached process records it once the store is free.
    """

    def record_later() -> None:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_DEFERRED_SECONDS)
        _record(project, tree, check, passed, LOCK_WAIT)

    try:
        _record(project, tree, check, passed, wait=0)
    except Busy:
        pipe = detached.start(record_later)
        os.close(pipe)


def turn_changed_files(project: str, session: str, tree: str) -> bool | None:
    """Whether `tree` differs from the one that the session's turn began with; None if that is unknown."""
    turn = Log.of(project).turns.get(session)
    if turn is None or not turn.first_tree:
        return None
    return turn.first_tree != tree


def changed_in_turn(project: str, session: str) -> list[str]:
    """The paths that the session's turn has changed so far; empty if that is unknown."""
    turn = Log.of(project).turns.get(session)
    if turn is None or not turn.first_tree:
        return []
    return changed_since(project, turn.first_tree)


def first_tree_of_turn(project: str, session: str) -> str:
    """Empty if it is unknown."""
    turn = Log.of(project).turns.get(session)
    return turn.first_tree if turn else ""


def last_change_by_others(project: str, session: str) -> Checkpoint | None:
    """The latest checkpoint that holds changes by the user, a restore or another session."""
    for record in reversed(Log.of(project).records):
        checkpoint = record.checkpoint
        is_own = checkpoint.author == "agent" and checkpoint.session == session
        if checkpoint.files and checkpoint.moment != "tested" and not is_own:
            return checkpoint
    return None


def versions_in(project: str, tree: str) -> dict[str, bytes | None]:
    """What `tree` has of each file in which the working tree differs; None where it has no such file."""
    from hud.checkpoints import objects  # few checks look back

    with _working_tree(project) as (store, now):
        entries = trees.entries(store, tree)
        names = trees.differing(store, tree, now)
        versions: dict[str, bytes | None] = {os.fsdecode(name): None for name in names if name not in entries}
        files = [name for name in names if name in entries and entries[name].mode != trees.LINK]
        stored = objects.read(store, [entries[name].blob for name in files])
        for name, found in zip(files, stored, strict=True):
            if found.content is None:
                raise Damaged("that checkpoint was just pruned, or is damaged")
            versions[os.fsdecode(name)] = found.content
        return versions


@contextmanager
def _working_tree(project: str) -> Iterator[tuple[Store, str]]:
    """A store that can read the working tree, and the tree's id."""
    rules = SnapshotRules(project)
    store = Store.of(project)
    if not rules.settings.enabled:
        raise Refused("checkpoints are switched off; set enabled = true under [checkpoints]")
    try:
        with store.locked(wait=0):
            log = Log(store, project)
            tree = _pin_working_tree(log, rules)
            log.save()
            yield store, tree
    except Busy:
        # Hooks run side by side, so this is common. A private store gives the same id, and needs no lock.
        private = store.temporary(f"scratch/{os.getpid()}")
        try:
            yield private, _snapshot_into(private, store, rules)
        finally:
            remove(private.folder)


def _snapshot_into(private: Store, shared: Store, rules: SnapshotRules) -> str:
    old = cache.load_without_lock(shared, copy_index_to=private)
    if old.rules != rules.fingerprint:
        raise Busy("another hud process is taking the first snapshot; try again")
    private.borrow_from(shared)
    return snapshot.update(private, rules, old).tree


def _pin_working_tree(log: Log, rules: SnapshotRules) -> str:
    now = repair.take_snapshot(log, rules, automatic=True)
    log.pinned.pop(now.tree, None)  # so that it becomes the newest
    note = log.store.write_note(now.left_out)
    log.pinned[now.tree] = PinnedTree(note, now.total_files, now.at)
    newest = list(log.pinned.items())[-MAX_PINNED:]
    log.pinned = dict(newest)
    return now.tree


def _pin_if_still_on_disk(log: Log, rules: SnapshotRules, tree: str) -> bool:
    """A private store had the tree, so only the files themselves can bring it here."""
    if not cache.load(log.store).tree:  # the store has been purged since, and must stay so
        return False
    return _pin_working_tree(log, rules) == tree


def _record(project: str, tree: str, check: str, passed: bool, wait: float) -> None:
    rules = SnapshotRules(project)
    store = Store.of(project)
    with store.locked(wait):
        log = Log(store, project)
        is_checkpoint = any(record.tree == tree for record in log.records)
        is_stored = is_checkpoint or tree in log.pinned
        if not is_stored and not _pin_if_still_on_disk(log, rules, tree):
            return
        _set_verdict(log, tree, check, passed)
        if check == TESTS and passed and not is_checkpoint:
            _add_tested_checkpoint(log, tree)
        log.save()
        prune.keep_within_limits(log, rules.settings)


def _set_verdict(log: Log, tree: str, check: str, passed: bool) -> None:
    earlier = log.verdicts.get(tree, {})
    if check == TESTS:
        log.verdicts.pop(tree, None)  # `last-good` goes by the order
    log.verdicts[tree] = earlier | {check: passed}


def _add_tested_checkpoint(log: Log, tree: str) -> None:
    pin = log.pinned[tree]
    left_out = trees.left_out(log.store, pin.left_out)
    tested = snapshot.Snapshot(tree, left_out, pin.total_files, pin.at)
    timeline.add(log, tested, Occasion("tested", at=time.time()))
