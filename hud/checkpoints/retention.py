"""Chooses the checkpoints that are past the limits on count, age and space. Named ones never are."""

import time
from bisect import bisect_left

from hud.base.checkpoint_settings import Settings
from hud.checkpoints import repack
from hud.checkpoints.clock import DAY
from hud.checkpoints.log import Log, Record
from hud.checkpoints.store import entries

QUOTA_SHARE = 0.8  # pruning stops below the quota, or every checkpoint would cause a repacking
_KEPT_TESTED = 3  # only the newest tested trees are of use, and they would crowd out the turns
_RECENT = 3  # a restore can be undone for certain while its safety checkpoint is among this many


def past_limits(log: Log, limits: Settings, over_quota: bool) -> set[int]:
    needed = _needed(log)
    unnamed = [record for record in log.records if not record.checkpoint.name]
    to_drop = _too_many(unnamed, limits.keep) | _too_old(log, limits.days) | _superseded_tests(unnamed)
    to_drop -= needed
    if over_quota:
        candidates = [record.id for record in unnamed if record.id not in to_drop | needed]
        to_drop |= _fewest_to_fit_quota(log, limits, to_drop, candidates)
    return to_drop


def _needed(log: Log) -> set[int]:
    """The latest, `last-good`, and the two ends of a restore that is recent or unfinished."""
    needed = {record.id for record in (log.latest(), log.last_good()) if record}
    if log.restore:
        recent = [record.id for record in log.records[-_RECENT:]]
        if not log.restore.finished or log.restore.safety in recent:
            needed |= {log.restore.safety, log.restore.target}
    return needed


def _too_many(unnamed: list[Record], keep: int) -> set[int]:
    surplus = max(0, len(unnamed) - keep)
    return {record.id for record in unnamed[:surplus]}


def _too_old(log: Log, days: float) -> set[int]:
    cutoff = time.time() - days * DAY
    old = set()
    for record in log.records:
        if record.seen >= cutoff:
            break  # a checkpoint is never older than one before it, whatever the clock said
        if not record.checkpoint.name:
            old.add(record.id)
    return old


def _superseded_tests(unnamed: list[Record]) -> set[int]:
    tested = [record.id for record in unnamed if record.checkpoint.moment == "tested"]
    return set(tested[:-_KEPT_TESTED])


def _fewest_to_fit_quota(log: Log, limits: Settings, dropped: set[int], candidates: list[int]) -> set[int]:
    """The oldest of the candidates, as many as must go besides those that are `dropped` anyway."""
    overhead = sum(entry.stat().st_size for entry in entries(log.store.path()))
    room = limits.quota_bytes * QUOTA_SHARE - overhead

    def fits_without(count: int) -> bool:
        going = dropped.union(candidates[:count])
        kept = [record.tree for record in log.records if record.id not in going]
        return repack.bytes_needed(log.store, kept) <= room

    count = bisect_left(range(len(candidates)), True, key=fits_without)
    return set(candidates[:count])
