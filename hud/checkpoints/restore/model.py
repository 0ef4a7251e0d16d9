"""A restore's plan and its result. Paths are relative to the project, and are foreign text."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from hud.checkpoints.model import Checkpoint
from hud.checkpoints.trees import Entry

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


class Revert(NamedTuple):
    """What makes a restore a revert: its target is the files now, with other versions of some."""

    subject: str  # what is taken back, in words
    ids: tuple[int, ...] = ()  # whose changes those are, newest first; none for what a review showed
    is_of_a_hunk: bool = False
    found: Mapping[bytes, Entry | None] = {}  # the files that it changes, as the preview found them
    wanted: Mapping[bytes, Entry | None] = {}
    contents: Mapping[str, bytes] = {}  # of merged files, by blob; a repacking would drop them from the store
    conflicts: tuple[NotRestored, ...] = ()


class RestorePlan(NamedTuple):
    project: str
    target: Checkpoint
    paths: tuple[str, ...]  # empty for the whole tree
    steps: tuple[Step, ...]  # empty when there is nothing to do
    left: tuple[NotRestored, ...]  # what differs from the target, and must stay
    not_held: tuple[NotRestored, ...]  # what the target skipped or ignored, and so can't bring back
    warnings: tuple[str, ...]
    interrupted: str  # how to finish or undo an earlier restore that was cut short
    patch: str | None = ""  # what the steps do to the files; None if it is too long, or can't be read
    dropped: tuple[Checkpoint, ...] = ()  # the later ones whose changes go, oldest first
    revert: Revert | None = None

    @property
    def has_work(self) -> bool:
        if self.revert:
            return bool(self.steps)
        return bool(self.steps or self.interrupted)


class RestoreResult(NamedTuple):
    target: int
    safety: int
    done: tuple[Step, ...]
    failed: tuple[NotRestored, ...]
    left: int  # how many paths the preview said it would leave
    undo: str  # a command
    reverted: str = ""  # the subject of a revert
