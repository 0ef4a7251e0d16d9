"""Takes snapshots that are whole whatever has happened to the store, by repairing it first."""

from hud.base import git
from hud.checkpoints import damage, messages, salvage, snapshot, timeline
from hud.checkpoints.credit import NO_SOURCES, Sources
from hud.checkpoints.log import Log
from hud.checkpoints.model import CheckpointResult, Occasion
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged


def take_checkpoint(
    log: Log, rules: SnapshotRules, occasion: Occasion, automatic: bool = False, sources: Sources = NO_SOURCES
) -> CheckpointResult:
    """Enter the working tree in the log, which the caller then saves."""
    now = take_snapshot(log, rules, automatic)
    try:
        return timeline.add(log, now, occasion, sources)
    except (Damaged, git.GitError):  # damage that left no trace in any file's `stat`
        log.store.seal.discard()
        now = take_snapshot(log, rules, automatic)
        return timeline.add(log, now, occasion, sources)


def take_snapshot(log: Log, rules: SnapshotRules, automatic: bool = False) -> Snapshot:
    """Call with the lock held."""
    if log.store.seal.intact:
        return snapshot.take(log.store, rules, automatic)
    found_damage = _repair_files(log)
    try:
        return snapshot.take(log.store, rules, automatic)
    finally:
        _record_losses(log, found_damage)  # only now, as the snapshot brings back what is still on disk


def repair_store(log: Log) -> None:
    """The same repair without a snapshot."""
    if not log.store.seal.intact:
        found_damage = _repair_files(log)
        _record_losses(log, found_damage)


def _repair_files(log: Log) -> bool:
    """Whether there was damage that the log doesn't know of yet."""
    store = log.store
    had_damaged_files = salvage.replace_damaged_files(store)
    if not damage.are_complete(store, log.pinned):
        log.pinned = {}
    if had_damaged_files:
        return True
    thought_whole = [record for record in log.records if record.id not in log.damaged]
    if not damage.are_complete(store, [record.tree for record in thought_whole]):
        return True
    return not all(damage.has_notes(store, record) for record in thought_whole)


def _record_losses(log: Log, found_damage: bool) -> None:
    if found_damage:
        known = log.damaged
        log.damaged = damage.losses(log)
        new_losses = {id: loss for id, loss in log.damaged.items() if known.get(id) != loss}
        if log.repair_message:
            log.repair_message += " "
        log.repair_message += messages.store_repaired(new_losses)
        log.pinned = {}
        log.save()
    elif log.damaged:  # some of what was lost may have come back
        log.damaged = damage.losses(log)
        log.save()
    log.store.seal.accept()
