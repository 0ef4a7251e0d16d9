"""What a preview shows beside its steps: their diff, and the later checkpoints whose changes they touch."""

from contextlib import suppress

from hud.base import git
from hud.checkpoints import trees
from hud.checkpoints.compare import Comparison, Side
from hud.checkpoints.log import Log, Record
from hud.checkpoints.model import Checkpoint
from hud.checkpoints.restore.steps import RestoreWork
from hud.checkpoints.review import stages
from hud.checkpoints.review.trail import Trail, few_or_all
from hud.checkpoints.store import Damaged

MOST_EXPLAINED = 40  # conflicts; each takes a run of git, and a preview lists no more
_MOST_LINES = 500_000  # a turn that filled the tree must still be undone in little memory
_NOTHING = trees.LeftOut({}, [])


def patch(log: Log, work: RestoreWork) -> str | None:
    """From the files now to what the steps make of them. None if it is too long, or can't be read."""
    if not work.steps:
        return ""
    sides = work.sides
    paths = {step.path for step in work.steps}
    with suppress(Damaged, git.GitError):  # that must not stop a restore of the files that are whole
        now = Side(sides.now.tree, _NOTHING)
        comparison = Comparison(log.store, now, Side(sides.target.tree, _NOTHING), few_or_all(paths))
        comparison.changes = [change for change in comparison.changes if change.path in paths]
        if sum((change.added or 0) + (change.removed or 0) for change in comparison.changes) <= _MOST_LINES:
            return comparison.patch()
    return None


def later_changes(log: Log, since: Record, paths: set[str]) -> list[Checkpoint]:
    """The checkpoints after that one which changed any of those files, oldest first."""
    if not paths:
        return []
    later = stages.stages(log, stages.Span(since, None), now=None)
    try:
        touches = Trail(log.store, since.tree, later, few_or_all(paths)).touches
        ids = {touch.origin.checkpoint for path in paths for touch in touches.get(path, ())}
    except git.GitError:  # one of them is damaged, so any may have
        ids = {stage.origin.checkpoint for stage in later}
    return [record.checkpoint for record in log.records if record.id in ids and record.checkpoint.files != 0]
