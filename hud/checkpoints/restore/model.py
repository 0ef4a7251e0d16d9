"""A restore's plan and its result. Paths are relative to the project, and are foreign text."""

from typing import Literal, NamedTuple

from hud.checkpoints.model import Checkpoint

Action = Literal["create", "overwrite", "remove", "chmod"]


class Step(NamedTuple):
    path: str  # a folder's ends in a slash
    action: Action

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class NotRestored(NamedTuple):
    """A path that a restore leaves as it is."""

    path: str
    reason: str


class RestorePlan(NamedTuple):
    project: str
    target: Checkpoint
    paths: tuple[str, ...]  # empty for the whole tree
    steps: tuple[Step, ...]  # empty when there is nothing to do
    left: tuple[NotRestored, ...]  # what differs from the target, and must stay
    not_held: tuple[NotRestored, ...]  # what the target skipped or ignored, and so can't bring back
    warnings: tuple[str, ...]
    interrupted: str  # how to finish or undo an earlier restore that was cut short

    @property
    def has_work(self) -> bool:
        return bool(self.steps or self.interrupted)


class RestoreResult(NamedTuple):
    target: int
    safety: int
    done: tuple[Step, ...]
    failed: tuple[NotRestored, ...]
    left: int  # how many paths the preview said it would leave
    undo: str  # a command
