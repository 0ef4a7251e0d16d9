"""Turns snapshots into checkpoints, and works out whose changes each one holds."""

import os

from hud.base import git
from hud.checkpoints import clock, trees, turns
from hud.checkpoints.compare import Comparison, Side, side_of
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import MAX_LISTED_SKIPS, Author, Change, Checkpoint, CheckpointResult, Occasion
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged


def add(log: Log, snapshot: Snapshot, occasion: Occasion) -> CheckpointResult:
    """Enter a snapshot in the log, which the caller then saves."""
    latest = log.latest()
    # It, too, may have been reading when the agent went on.
    latest_is_late = latest is not None and clock.in_order(occasion.deadline, latest.checkpoint.at)
    if latest and latest_is_late:
        latest = latest._replace(checkpoint=latest.checkpoint._replace(late=True))
        log.put(latest)

    if latest and _can_reuse(log, latest, snapshot, occasion):
        new = False
        late = latest_is_late
        record = _reuse(log, latest, snapshot)
    else:
        new = True
        late = snapshot.at > occasion.deadline
        record = _new_record(log, latest, snapshot, occasion, late)
    log.put(record)
    log.damaged.pop(record.id, None)
    _update_project_facts(log, snapshot, occasion)
    turns.update(log, occasion, tree="" if late else snapshot.tree)
    return CheckpointResult(log.with_checks_and_damage(record), new, late, snapshot.left_out.skipped_files())


def _can_reuse(log: Log, record: Record, snapshot: Snapshot, occasion: Occasion) -> bool:
    if occasion.name or occasion.moment in ("safety", "tested"):
        return False
    return record.tree == snapshot.tree and record.id not in log.damaged


def _reuse(log: Log, record: Record, snapshot: Snapshot) -> Record:
    """It now stands for this moment too, so a restore must spare what is left out now as well."""
    left_out = trees.left_out(log.store, record.left_out).merged_with(snapshot.left_out)
    skipped = left_out.skipped_files()
    checkpoint = record.checkpoint._replace(skipped=skipped[:MAX_LISTED_SKIPS], skipped_count=len(skipped))
    return Record(checkpoint, log.store.write_note(left_out), record.editors, seen=snapshot.at)


def _new_record(
    log: Log, latest: Record | None, snapshot: Snapshot, occasion: Occasion, late: bool
) -> Record:
    changes = _changes_since(log, latest, snapshot)
    editors = _editors(log, occasion, late)
    skipped = snapshot.left_out.skipped_files()
    checkpoint = Checkpoint(
        id=_choose_id(log, snapshot, occasion),
        at=snapshot.at,
        moment=occasion.moment,
        tree=snapshot.tree,
        parent=None,
        author="unknown",
        files=None,
        added=None,
        removed=None,
        total_files=snapshot.total_files,
        prompt=_prompt(log, occasion),
        name=occasion.name,
        agent=occasion.agent,
        session=occasion.session,
        branch=git.branch(log.project),
        late=late,
        skipped=skipped[:MAX_LISTED_SKIPS],
        skipped_count=len(skipped),
        checks={},
    )
    if latest and changes is not None:
        checkpoint = checkpoint._replace(
            parent=latest.id,
            author=_author(log, latest, occasion, editors),
            files=len(changes),
            added=sum(change.added or 0 for change in changes),
            removed=sum(change.removed or 0 for change in changes),
        )
    if checkpoint.author == "restore":
        editors = []
    return Record(checkpoint, log.store.write_note(snapshot.left_out), editors, seen=snapshot.at)


def _changes_since(log: Log, record: Record | None, snapshot: Snapshot) -> list[Change] | None:
    """None if there is no record, or it has lost too much to be compared with."""
    if record is None:
        return None
    try:
        return Comparison(log.store, side_of(log, record), Side(snapshot.tree, snapshot.left_out)).changes
    except (Damaged, git.GitError):
        if record.id in log.damaged:
            return None
        raise


def _editors(log: Log, occasion: Occasion, late: bool) -> list[str]:
    editors = turns.running_sessions(log)
    may_have_edited = occasion.moment == "stop" or (occasion.moment == "prompt" and late)
    if may_have_edited and occasion.session not in editors:
        editors.append(occasion.session)
    return editors


def _prompt(log: Log, occasion: Occasion) -> str:
    turn = log.turns.get(occasion.session)
    if turn and occasion.moment == "stop":
        return turn.prompt
    return occasion.prompt


def _choose_id(log: Log, snapshot: Snapshot, occasion: Occasion) -> int:
    """A turn that ends on the tree it last tested takes over that checkpoint."""
    if log.records and occasion.moment == "stop":
        last = log.records[-1].checkpoint
        if last.moment == "tested" and last.tree == snapshot.tree:
            return last.id
    return log.next_id


def _author(log: Log, parent: Record, occasion: Occasion, editors: list[str]) -> Author:
    if occasion.moment == "restored":
        return "restore"
    if occasion.moment == "stop" or (occasion.moment == "tested" and editors):
        return "agent"
    interrupted = log.unfinished_restore()
    if interrupted and interrupted.safety == parent.id:
        return "restore"
    if editors:
        return "unknown"
    return "user"


def _update_project_facts(log: Log, snapshot: Snapshot, occasion: Occasion) -> None:
    log.mount = _mount_point(log.project)
    if occasion.moment not in ("safety", "restored"):
        log.is_confirmed = True
    oldest = log.records[0].checkpoint
    if log.may_hold_worktrees(oldest):
        log.worktrees = sorted({*log.worktrees, *snapshot.worktrees})
    else:
        log.worktrees = []


def _mount_point(path: str) -> str:
    while not os.path.ismount(path):
        path = os.path.dirname(path)
    return path
