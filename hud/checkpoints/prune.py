"""Drops checkpoints: after each new one, once a day in every store, and when the user asks."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from hud.base import checkpoint_settings, files, paths
from hud.base.checkpoint_settings import Settings
from hud.base.errors import HudError
from hud.checkpoints import cache, repack, repair, retention, settings
from hud.checkpoints.clock import DAY
from hud.checkpoints.log import COPY, FILE, Log
from hud.checkpoints.model import PrunePlan
from hud.checkpoints.store import Store, entries, remove

GONE_DAYS = 7  # a deleted project may be the very thing that its owner wants back
MAX_PACKS = 64  # git opens every one
_GROWTH_WORTH_REPACKING = 1.1  # past the quota with only what must be kept, repacking at once wins nothing
_REPACKS_PER_KEEP = 5  # repack once a fifth of `keep` have been dropped


def keep_within_limits(log: Log, limits: Settings) -> None:
    """After a checkpoint, with the lock held. Repacks only once there is enough to gain."""
    allowed_bytes = max(limits.quota_bytes, log.irreducible_bytes * _GROWTH_WORTH_REPACKING)
    over_quota = log.store.space() > allowed_bytes
    to_drop = retention.past_limits(log, limits, over_quota)
    if to_drop:
        _drop_from_log(log, to_drop)
    if over_quota:
        repack.repack(log, unpin=True)
        space = log.store.space()
        if space > limits.quota_bytes:
            log.irreducible_bytes = space
            log.save()
    elif _is_worth_repacking(log, limits):
        repack.repack(log, unpin=False)


def sweep() -> None:
    """Once a day, prune the stores that nobody is using."""
    stamp = paths.state("checkpoints", "swept")
    with suppress(FileNotFoundError):
        if abs(time.time() - os.stat(stamp).st_mtime) < DAY:
            return
    files.replace_file(stamp, b"")
    for store in Store.every():
        with suppress(HudError, OSError), store.locked(wait=0):
            _sweep_store(Log(store))


def plan_prune(project: str, ids: Iterable[int | str] = (), **overrides: Any) -> list[PrunePlan]:
    """What goes from this project (those ids, or all that is past its limits), and the deleted projects."""
    log = Log.of(project)
    chosen = {log.find(id).id for id in ids}
    if chosen:
        return [_plan(log, chosen, gone=False)]
    limits = settings.prune_limits(project).settings._replace(**overrides)
    plans = []
    if os.path.isdir(log.store.folder) and not log.is_lost:
        plans.append(_plan_by_limits(log.store, project, limits))
    return plans + _plan_deleted_projects()


def apply_prune(plans: Iterable[PrunePlan]) -> int:
    """Returns the bytes freed."""
    freed = 0
    deleted_first = sorted(plans, key=lambda plan: not plan.gone)  # repacking needs room, so make it first
    for plan in deleted_first:
        store = Store.of(plan.project)
        with store.locked():
            log = Log(store, plan.project)
            space_before = store.space()
            if _project_is_gone(log) == plan.gone:  # its disk may have come back since the preview
                _drop_and_free(log, plan.ids)
            freed += max(0, space_before - store.space())
    return freed


def remove_store(store: Store) -> None:
    """What names objects goes before the objects, so that a kill midway leaves nothing that misleads."""
    store.seal.discard()
    for name in (cache.FILE, COPY, FILE, "HEAD"):
        remove(store.path(name))
    remove(store.path(""))


def _is_worth_repacking(log: Log, limits: Settings) -> bool:
    if _count_packs(log) > MAX_PACKS:
        return True
    return log.dropped_since_repack > limits.keep // _REPACKS_PER_KEEP


def _sweep_store(log: Log) -> None:
    if log.is_lost:  # its owner has yet to hear of that
        return
    limits = checkpoint_settings.load(log.project if os.path.isdir(log.project) else None)
    days = limits.days
    if _project_is_gone(log):
        days = min(days, GONE_DAYS)
    if _last_used(log) < time.time() - days * DAY:
        unnamed = {record.id for record in log.records if not record.checkpoint.name}
        _drop_and_free(log, unnamed)
        return
    to_drop = retention.past_limits(log, limits, over_quota=False)
    if to_drop or log.dropped_since_repack:
        _drop_and_free(log, to_drop)


def _plan_by_limits(store: Store, project: str, limits: Settings) -> PrunePlan:
    with store.locked():
        log = Log(store, project)
        over_quota = store.space() > limits.quota_bytes
        if over_quota:
            repair.repair_store(log)  # sizes can't be read from a damaged pack
        return _plan(log, retention.past_limits(log, limits, over_quota), gone=False)


def _plan_deleted_projects() -> list[PrunePlan]:
    plans = []
    for store in Store.every():
        with suppress(HudError):  # a newer hud's store is not ours to judge
            log = Log(store)
            if _project_is_gone(log):
                plans.append(_plan(log, {record.id for record in log.records}, gone=True))
    return plans


def _plan(log: Log, ids: Collection[int], gone: bool) -> PrunePlan:
    named = [record for record in log.records if record.id in ids and record.checkpoint.name]
    return PrunePlan(log.project, tuple(sorted(ids)), len(named), gone)


def _last_used(log: Log) -> float:
    times = [record.seen for record in log.records]
    times += [pin.at for pin in log.pinned.values()]
    return max([0, *times])


def _count_packs(log: Log) -> int:
    return len([entry for entry in log.store.packs() if entry.name.endswith(".pack")])


def _project_is_gone(log: Log) -> bool:
    """A project that is missing along with its whole disk has only been unplugged."""
    try:
        os.stat(log.project)
    except (FileNotFoundError, NotADirectoryError):
        return bool(log.project) and os.path.ismount(log.mount or "/")
    except OSError:
        return False
    return False


def _drop_from_log(log: Log, ids: Collection[int]) -> None:
    kept = [record for record in log.records if record.id not in ids]
    log.dropped_since_repack += len(log.records) - len(kept)
    log.records = kept
    log.damaged = {id: loss for id, loss in log.damaged.items() if id not in ids}
    if log.restore and (log.restore.safety in ids or log.restore.target in ids):
        log.restore = None
    log.save()


def _drop_and_free(log: Log, ids: Collection[int]) -> None:
    some_stay = any(record.id not in ids for record in log.records)
    if some_stay:
        _drop_from_log(log, ids)
        if log.dropped_since_repack or log.pinned or _count_packs(log) > 1:
            repack.repack(log, unpin=True)
    elif os.path.isdir(log.project):
        _empty_store(log, ids)
    else:
        remove_store(log.store)


def _empty_store(log: Log, all_ids: Collection[int]) -> None:
    """The log stays, so that no id is used twice."""
    log.pinned = {}
    log.turns = {}
    log.verdicts = {}
    log.skip_notices = {}
    log.irreducible_bytes = 0
    _drop_from_log(log, all_ids)
    cache.delete(log.store)
    remove(log.store.path("HEAD"))
    for entry in entries(log.store.path()):
        if entry.name not in (FILE, COPY):
            remove(entry.path)
    log.store.seal.discard()
