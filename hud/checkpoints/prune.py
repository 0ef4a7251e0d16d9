"""Drops checkpoints by count, age and quota, and gives their space back."""

import os
import time
from bisect import bisect_left
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from hud.base import files, paths
from hud.base.errors import HudError
from hud.checkpoints import cache, settings, trees
from hud.checkpoints.log import FILE, Log, Record
from hud.checkpoints.model import Pruning
from hud.checkpoints.settings import MB, Settings
from hud.checkpoints.store import Store, entries, remove

DAY = 86400
GONE_DAYS = 7  # a deleted project may be the very thing that its owner wants back
MAX_PACKS = 64
QUOTA_SHARE = 0.8  # pruning stops below the quota, or every checkpoint would cause a repacking


def keep_within_limits(log: Log, limits: Settings) -> None:
    """After a checkpoint, with the lock held. Repacks only once there is enough to gain."""
    # Past the quota with only what must be kept, another repacking would win nothing.
    crowded = log.store.space() > max(limits.quota_mb * MB, log.floor * 1.1)
    if doomed := _choose(log, limits, by_quota=crowded):
        _drop(log, doomed)
    if crowded or _packs(log) > MAX_PACKS or log.dropped > limits.keep // 5:
        _repack(log, unpin=crowded)
        if crowded and (space := log.store.space()) > limits.quota_mb * MB:
            log.floor = space
            log.save()


def sweep() -> None:
    """Once a day, prune the stores that nobody is using."""
    stamp = paths.state("checkpoints", "swept")
    with suppress(FileNotFoundError):
        if abs(time.time() - os.stat(stamp).st_mtime) < DAY:
            return
    files.replace_file(stamp, b"")
    for store in Store.every():
        with suppress(HudError, OSError), store.locked(wait=0):
            log = Log(store)
            limits = _limits(log)
            days = min(limits.days, GONE_DAYS) if _is_gone(log) else limits.days
            if _last_used(log) < time.time() - days * DAY:
                _apply(log, {record.checkpoint.id for record in log.records if not record.checkpoint.name})
            elif (doomed := _choose(log, limits, by_quota=False)) or log.dropped:
                _apply(log, doomed)


def plan_prune(project: str, ids: Iterable[int | str] = (), **overrides: Any) -> list[Pruning]:
    """What goes from this project (those ids, or all that is past its limits), and the vanished projects."""
    log = Log.of(project)
    if chosen := {log.find(number).checkpoint.id for number in ids}:
        return [_pruning(log, chosen, gone=False)]
    limits = settings.load(project)._replace(**overrides)
    plans = []
    if os.path.isdir(log.store.folder):
        with log.store.locked():
            log = Log.of(project)
            crowded = log.store.space() > limits.quota_mb * MB
            plans.append(_pruning(log, _choose(log, limits, crowded), gone=False))
    for store in Store.every():
        with suppress(HudError):  # a newer hud's store is not ours to judge
            if _is_gone(other := Log(store)):
                plans.append(_pruning(other, {record.checkpoint.id for record in other.records}, gone=True))
    return plans


def apply_prune(plans: Iterable[Pruning]) -> int:
    """Returns the bytes freed."""
    freed = 0
    for plan in sorted(plans, key=lambda plan: not plan.gone):  # repacking needs room, so make it first
        store = Store.of(plan.project)
        with store.locked():
            log, before = Log(store, plan.project), store.space()
            if _is_gone(log) == plan.gone:  # its disk may have come back since the preview
                _apply(log, plan.ids)
            freed += max(0, before - store.space())
    return freed


def _limits(log: Log) -> Settings:
    return settings.load(log.project if os.path.isdir(log.project) else None)


def _last_used(log: Log) -> float:
    return max([0, *(record.seen for record in log.records), *(pin["at"] for pin in log.pinned.values())])


def _packs(log: Log) -> int:
    return sum(entry.name.endswith(".pack") for entry in log.store.packs())


def _is_gone(log: Log) -> bool:
    """A project that is missing along with its whole disk has only been unplugged."""
    try:
        os.stat(log.project)
    except (FileNotFoundError, NotADirectoryError):
        return bool(log.project) and os.path.ismount(log.mount or "/")
    except OSError:
        return False
    return False


def _pruning(log: Log, ids: Collection[int], gone: bool) -> Pruning:
    named = sum(bool(record.checkpoint.name) for record in log.records if record.checkpoint.id in ids)
    return Pruning(log.project, tuple(sorted(ids)), named, gone)


def _choose(log: Log, limits: Settings, by_quota: bool) -> set[int]:
    needed = {record.checkpoint.id for record in (log.latest(), log.last_good()) if record}
    if log.restore:
        recent = [record.checkpoint.id for record in log.records[-3:]]
        if not log.restore.finished or log.restore.safety in recent:
            needed |= {log.restore.safety, log.restore.target}
    unnamed = [record for record in log.records if not record.checkpoint.name]
    surplus = {record.checkpoint.id for record in unnamed[: max(0, len(unnamed) - limits.keep)]}
    old = {record.checkpoint.id for record in unnamed if record.seen < time.time() - limits.days * DAY}
    # Only the newest tested trees are of use, and they would crowd out the turns.
    tested = [record.checkpoint.id for record in unnamed if record.checkpoint.moment == "tested"]
    doomed = (surplus | old | set(tested[:-3])) - needed
    if not by_quota:
        return doomed
    spare = [record.checkpoint.id for record in unnamed if record.checkpoint.id not in doomed | needed]
    room = limits.quota_mb * MB * QUOTA_SHARE - sum(e.stat().st_size for e in entries(log.store.path()))

    def fits(count: int) -> bool:
        going = doomed.union(spare[:count])
        return (
            _size(log.store, [record for record in log.records if record.checkpoint.id not in going]) <= room
        )

    return doomed.union(spare[: bisect_left(range(len(spare)), True, key=fits)])


def _size(store: Store, records: list[Record]) -> int:
    roots = [trees.git_tree(record.checkpoint.tree) for record in records]
    objects = store.git("rev-list", "--objects", "--no-object-names", "--stdin", lines=roots).decode().split()
    sizes = store.git("cat-file", "--buffer", "--batch-check=%(objectsize:disk)", lines=objects).split()
    return sum(map(int, sizes)) + 28 * len(objects)  # and each one's entry in the pack's index


def _drop(log: Log, ids: Collection[int]) -> None:
    kept = [record for record in log.records if record.checkpoint.id not in ids]
    log.dropped += len(log.records) - len(kept)
    log.records = kept
    if log.restore and (log.restore.safety in ids or log.restore.target in ids):
        log.restore = None
    log.save()


def _apply(log: Log, ids: Collection[int]) -> None:
    if any(record.checkpoint.id not in ids for record in log.records):
        _drop(log, ids)
        if log.dropped or log.pinned or _packs(log) > 1:
            _repack(log, unpin=True)
    elif not os.path.isdir(log.project):
        remove_store(log.store)
    else:  # the log stays, so that no id is used twice
        log.pinned, log.turns, log.verdicts, log.noticed, log.floor = {}, {}, {}, {}, 0
        _drop(log, ids)
        cache.forget(log.store)
        remove(log.store.path("HEAD"))
        for entry in entries(log.store.path()):
            if entry.name != FILE:
                remove(entry.path)


def remove_store(store: Store) -> None:
    """What names objects goes before the objects, so that a kill midway leaves nothing that misleads."""
    for name in (cache.FILE, FILE, "HEAD", ""):
        remove(store.path(name))


def _repack(log: Log, unpin: bool) -> None:
    """Copy what is still needed into one pack, and only then delete the rest."""
    store = log.store
    log.pinned = {
        tree: pin for tree, pin in log.pinned.items() if not unpin and pin["at"] > time.time() - DAY
    }
    kept = {*log.pinned, *(record.checkpoint.tree for record in log.records)}
    log.verdicts = {tree: checks for tree, checks in log.verdicts.items() if tree in kept}
    oldest = min((record.checkpoint.at for record in log.records), default=time.time())
    log.turns = {session: turn for session, turn in log.turns.items() if turn.at > oldest - DAY}
    log.save()

    store.remove_leftovers()
    roots = {*map(trees.git_tree, kept), cache.load(store).tree} - {""}
    options = ("-c", "core.bigFileThreshold=2m", "-c", "pack.threads=1", "-c", "pack.compression=1")
    command = ("pack-objects", "-q", "--revs", "--delta-base-offset", "--window=4", "objects/pack/pack")
    try:
        pack = store.git(*options, *command, lines=sorted(roots)).decode().strip()
    finally:
        store.remove_leftovers()
    # An index without its pack is ignored, so packs go first.
    for entry in sorted(store.packs(), key=lambda entry: entry.name.endswith(".idx")):
        if not entry.name.startswith(f"pack-{pack}."):
            remove(entry.path)
    notes = {*map(trees.modes_note, kept), *(record.left_out for record in log.records)}
    notes.update(pin["left_out"] for pin in log.pinned.values())
    for entry in entries(store.path("notes")):
        if entry.name not in notes:
            remove(entry.path)
    remove(store.path("scratch"))
    log.dropped = log.floor = 0
    log.save()
