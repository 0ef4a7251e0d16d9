"""Works out what a restore would do, and what it must leave alone."""

import os
from typing import NamedTuple

from hud.checkpoints import disk, trees, worktrees
from hud.checkpoints.restore.model import Action, NotRestored, Step
from hud.checkpoints.restore.sides import Sides
from hud.checkpoints.restore.writer import DRAFT, has_content


class RestoreWork(NamedTuple):
    sides: Sides
    steps: list[Step]
    left: tuple[NotRestored, ...]
    not_held: tuple[NotRestored, ...]


def work_out(sides: Sides) -> RestoreWork:
    """Only what has been saved is removed or overwritten. Nothing that the target left out is removed."""
    planner = _StepPlanner(sides)
    steps = sorted(planner.choose_steps())
    left = tuple(NotRestored(os.fsdecode(name), reason) for name, reason in sorted(planner.left.items()))
    return RestoreWork(sides, steps, left, _not_held(sides))


def _not_held(sides: Sides) -> tuple[NotRestored, ...]:
    reasons = dict(sides.left_out_then)
    folders = [name.removesuffix(b"/") for name in reasons if name.endswith(b"/")]
    for worktree in worktrees.among(sides.project, folders):
        reasons[worktree + b"/"] = worktrees.REASON
    everything = (NotRestored(os.fsdecode(name), reason) for name, reason in reasons.items())
    return tuple(sorted(each for each in everything if sides.overlaps_selection(each.path)))


class _StepPlanner:
    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._disk = sides.disk
        self._to_be_removed: set[bytes] = set()  # as spelled on disk
        self.left: dict[bytes, str] = {}  # the reasons, by name
        for worktree in sides.skipped_worktrees:
            self.left[worktree + b"/"] = "belongs to a linked worktree, which is another project"

    def choose_steps(self) -> list[Step]:
        sides = self._sides
        differing = [name for name, entry in sides.wanted.items() if entry != sides.saved.get(name)]
        writes = [name for name in differing if sides.is_selected(name)]
        removals = self._choose_removals(writes)
        self._to_be_removed = {self._disk.spelling(name) for name in removals}

        steps = [Step(os.fsdecode(name), "remove") for name in removals]
        for name in writes:
            if name in sides.saved:
                steps.append(Step(os.fsdecode(name), self._replacing_action(name)))
            elif self._should_create(name):
                steps.append(Step(os.fsdecode(name), "create"))
        for folder in sides.wanted_folders:
            if self._needs_chmod(folder):
                steps.append(Step(os.fsdecode(folder) + "/", "chmod"))
        return steps

    def _replacing_action(self, name: bytes) -> Action:
        saved = self._sides.saved[name]
        wanted = self._sides.wanted[name]
        if saved.blob != wanted.blob or trees.LINK in (saved.mode, wanted.mode):
            return "overwrite"
        return "chmod"

    def _choose_removals(self, writes: list[bytes]) -> set[bytes]:
        sides = self._sides
        extra = sides.saved.keys() - sides.wanted.keys()
        if not extra or sides.lacks_notes:
            return set()
        needed_as_folders = {self._disk.spelling(folder) for folder in disk.folders_of(writes)}
        left_out_then = self._as_spelled_now(sides.left_out_then) | sides.left_out_then
        staying = {disk.fold(name): name for name in sides.wanted if name in sides.saved}
        removals = set()
        for name in extra:
            is_concerned = sides.is_selected(name) or name in needed_as_folders or name.endswith(DRAFT)
            if not is_concerned:
                continue
            reason = trees.reason_for(name, left_out_then)
            if reason:
                self.left[name] = f"was {reason} then, so it is not removed"
            elif not self._is_another_spelling(name, staying):
                removals.add(name)
        return removals

    def _is_another_spelling(self, name: bytes, by_folded_name: dict[str, bytes]) -> bool:
        """Whether the disk takes it for one of those files."""
        other = by_folded_name.get(disk.fold(name))
        return other is not None and self._disk.spelling(other) == self._disk.spelling(name)

    def _as_spelled_now(self, reasons: dict[bytes, str]) -> dict[bytes, str]:
        respelled = {}
        for name, reason in reasons.items():
            spelling = self._disk.spelling(name.removesuffix(b"/"))
            if name.endswith(b"/"):
                spelling += b"/"
            respelled[spelling] = reason
        return respelled

    def _should_create(self, name: bytes) -> bool:
        """Not if it is there already, or if something that has to stay is where it goes. That is noted."""
        try:
            obstacle = self._obstacle(name)
            if obstacle == name and has_content(self._disk.root + name, self._sides.wanted[name]):
                return False
        except OSError:
            self.left[name] = "is unreadable now, so it can't be saved first; make it readable"
            return False
        if obstacle is None:
            return True
        self.left[name] = self._explain_obstacle(name, obstacle)
        return False

    def _explain_obstacle(self, name: bytes, obstacle: bytes) -> str:
        on_disk = self._disk.spelling(obstacle)
        left_out = self._sides.left_out_now
        reason = trees.reason_for(on_disk, left_out) or left_out.get(on_disk + b"/")
        if obstacle == name and reason:
            return f"is {reason} now, so it can't be saved first; move it away and restore again"
        return f"{os.fsdecode(on_disk)} is in the way; move it away and restore again"

    def _obstacle(self, name: bytes) -> bytes | None:
        """A file that stays, in the place of a folder above `name`, of `name` itself, or below it."""
        for folder in sorted(disk.folders_of([name])):
            if self._disk.folder_mode(folder) is None:
                return folder if self._stays(folder) else None
        pending = [name]
        while pending:
            inner = pending.pop()
            if self._disk.folder_mode(inner) is not None:
                pending += [inner + b"/" + child for child in os.listdir(self._disk.root + inner)]
            elif self._stays(inner):
                return inner
        return None

    def _stays(self, name: bytes) -> bool:
        return self._disk.status(name) is not None and self._disk.spelling(name) not in self._to_be_removed

    def _needs_chmod(self, folder: bytes) -> bool:
        if self._sides.lacks_notes or not self._sides.is_selected(folder):
            return False
        try:
            mode = self._disk.folder_mode(folder)
        except OSError:
            return False
        return mode is not None and mode != self._sides.wanted_modes.of_folder(folder)
