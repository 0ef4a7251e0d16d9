"""Carries out a restore: a safety checkpoint, an entry in the log, and only then the files."""

import os
import time
from contextlib import suppress

from hud.base import git
from hud.base.errors import HudError
from hud.checkpoints import repair, timeline, trees
from hud.checkpoints.compare import selects
from hud.checkpoints.log import Log, Record, Restore
from hud.checkpoints.model import Occasion
from hud.checkpoints.restore.advice import restore_command
from hud.checkpoints.restore.model import NotRestored, RestorePlan, RestoreResult, Revert, Step
from hud.checkpoints.restore.plan import reverted_target, verified_work
from hud.checkpoints.restore.steps import RestoreWork
from hud.checkpoints.restore.writer import Writer
from hud.checkpoints.rules import SnapshotRules
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged, Store


def apply_restore(plan: RestorePlan) -> RestoreResult:
    """The steps are worked out afresh from the safety checkpoint. Any that the plan lacks is not taken."""
    rules = SnapshotRules(plan.project, lenient=True)
    store = Store.of(plan.project)
    with store.locked():
        log = Log(store, plan.project)
        target = log.find(plan.target.id)
        if target.tree != plan.target.tree:
            raise HudError(f"checkpoint {plan.target.id} is no longer the one previewed; start again")
        previewed = {step.path for step in plan.steps}
        if plan.revert:
            work = _work_of_revert(log, rules, target, plan.revert, previewed)
        else:
            work = verified_work(log, rules, lambda _: target, plan.paths)
        steps = [step for step in work.steps if step.path in previewed]

        restore = _record_start(log, plan, work.sides.now, steps)
        writer = Writer(store, work.sides)
        writer.run(steps)
        undo = restore_command(plan.project, restore.safety, restore.undo_paths)
        _record_end(log, rules, restore)

    failed = _changed_since_preview(work, previewed)
    failed += [NotRestored(path, reason) for path, reason in writer.failures.items()]
    return RestoreResult(
        target=plan.target.id,
        safety=restore.safety,
        done=tuple(step for step in steps if step.path not in writer.failures),
        failed=tuple(sorted(failed)),
        left=len(plan.left),
        undo=undo,
        reverted=plan.revert.subject if plan.revert else "",
    )


def _work_of_revert(
    log: Log, rules: SnapshotRules, record: Record, revert: Revert, previewed: set[str]
) -> RestoreWork:
    """Exactly what was previewed is written, and only over the version that it was merged from."""
    if revert.conflicts:
        raise HudError("the revert has conflicts, so nothing was changed")
    work = verified_work(log, rules, lambda now: reverted_target(log, record, now, revert), paths=())
    stale = [name for name, entry in revert.found.items() if work.sides.saved.get(name) != entry]
    reasons = {os.fsdecode(name): "changed after the preview" for name in stale}
    reasons |= dict(work.left)
    steps = [step for step in work.steps if step.path in previewed and step.path not in reasons]
    return work._replace(steps=steps, left=tuple(NotRestored(*each) for each in reasons.items()))


def _changed_since_preview(work: RestoreWork, previewed: set[str]) -> list[NotRestored]:
    """The steps that the user has not seen, and those seen that have become impossible."""
    unseen = [step.path for step in work.steps if step.path not in previewed]
    impossible = [left for left in work.left if left.path in previewed]
    return [NotRestored(path, "changed after the preview") for path in unseen] + impossible


def _record_start(log: Log, plan: RestorePlan, now: Snapshot, steps: list[Step]) -> Restore:
    """Save all that is needed to finish or undo the restore, should it be interrupted."""
    restore = _resumed_restore(log, plan)
    safety = _add_safety_checkpoint(log, now)
    if plan.revert:
        # No checkpoint holds its target. With this one, an earlier release advises nothing harmful.
        restore = Restore(safety, safety, list(plan.paths), undo_paths=list(plan.paths), finished=False)
        log.reverts[safety] = [] if plan.revert.is_of_a_hunk else sorted(plan.revert.ids)
    elif restore is None:
        paths = list(plan.paths)
        restore = Restore(plan.target.id, safety, paths, undo_paths=paths, finished=False)
    in_the_way = [step.path for step in steps if not selects(plan.paths, step.path)]
    restore = restore._replace(undo_paths=restore.undo_paths + in_the_way)
    log.restore = restore
    log.save()
    return restore


def _record_end(log: Log, rules: SnapshotRules, restore: Restore) -> None:
    log.restore = restore._replace(finished=True)
    with suppress(HudError, OSError):  # a full disk must not hide what was done, or how to undo it
        log.save()
        # So that the next checkpoint doesn't take these changes for the user's.
        repair.take_checkpoint(log, rules, Occasion("restored", at=time.time()))
        log.save()


def _add_safety_checkpoint(log: Log, now: Snapshot) -> int:
    try:
        result = timeline.add(log, now, Occasion("safety", at=time.time()))
        record = log.find(result.checkpoint.id)
        trees.left_out(log.store, record.left_out)  # the undo needs this note too, so read it back
    except (Damaged, git.GitError):
        log.store.seal.discard()
        raise Damaged(
            "the checkpoint store is damaged, so nothing was restored; repeat to repair it"
        ) from None
    return record.id


def _resumed_restore(log: Log, plan: RestorePlan) -> Restore | None:
    """The interrupted restore that this one finishes. To undo it is to go back to before both."""
    earlier = log.unfinished_restore()
    if earlier is None or earlier.is_revert:
        return None
    if earlier.target != plan.target.id or earlier.paths != list(plan.paths):
        return None
    since = [record.checkpoint for record in log.records if record.id > earlier.safety]
    if any(checkpoint.moment != "safety" for checkpoint in since):
        return None
    return earlier
