"""The two sides of a restore: the files that have just been saved, and those that are wanted."""

import os
from collections.abc import Sequence

from hud.checkpoints import disk, messages, objects, trees
from hud.checkpoints.compare import selects
from hud.checkpoints.log import Log, Record
from hud.checkpoints.snapshot import Snapshot
from hud.checkpoints.store import Damaged
from hud.checkpoints.trees import Entry
from hud.checkpoints.worktrees import Worktrees


class Sides:
    """Reads both on creation. Neither holds the files of a linked worktree."""

    saved: dict[bytes, Entry]  # by the snapshot `now`
    wanted: dict[bytes, Entry]  # by the target
    wanted_modes: trees.Modes
    wanted_folders: set[bytes]
    left_out_now: dict[bytes, str]  # the reasons, by name
    left_out_then: dict[bytes, str]
    lacks_notes: bool  # the target has lost its modes, or its list of what it left out
    lost_folders: list[str]  # the target's folders that are asked for, and can't be read
    skipped_worktrees: set[bytes]  # those that hold files which were asked for

    def __init__(self, log: Log, target: Record, now: Snapshot, paths: Sequence[str]) -> None:
        self.project = log.project
        self.target = target
        self.now = now
        self.disk = disk.Disk(log.project)
        self.left_out_now = now.left_out.reasons()
        self._log = log
        self._paths = list(paths)

        saved_modes = trees.modes(log.store, now.tree)
        self._read_notes(fallback_modes=saved_modes)
        lost_folders = self._read_trees(saved_modes)
        self._paths += self._other_spellings()
        self._drop_files_of_worktrees()
        self.lost_folders = [f"{path}/" for path in lost_folders if self.overlaps_selection(path)]
        self.wanted_folders = disk.folders_of(self.wanted)

    def is_selected(self, name: bytes) -> bool:
        return selects(self._paths, os.fsdecode(name))

    def overlaps_selection(self, path: str) -> bool:
        return selects(self._paths, path) or self._holds_a_chosen_path(path.rstrip("/"))

    def _holds_a_chosen_path(self, folder: str) -> bool:
        return any(selects([folder], chosen) for chosen in self._paths)

    def _read_notes(self, fallback_modes: trees.Modes) -> None:
        """Without them, files that the user names can still come back."""
        store = self._log.store
        self.wanted_modes = fallback_modes
        self.left_out_then = {}
        self.lacks_notes = False
        try:
            self.wanted_modes = trees.modes(store, self.target.tree)
            self.left_out_then = trees.left_out(store, self.target.left_out).reasons()
        except Damaged:
            self.lacks_notes = True
        if self.lacks_notes and not self._paths:
            raise Damaged(messages.restore_refused(self.target.id, "its notes"))

    def _read_trees(self, saved_modes: trees.Modes) -> list[str]:
        """Returns the target's folders that can't be read."""
        store = self._log.store
        wanted_root = trees.git_tree(self.target.tree)
        saved_root = trees.git_tree(self.now.tree)
        reader = objects.TreeReader(store, [wanted_root, saved_root])
        wanted = list(reader.walk(wanted_root))
        saved = list(reader.walk(saved_root))
        if any(item.is_folder for item in saved):
            raise Damaged(f"the files can't be saved first; check the disk that holds {store.folder}")
        if any(item.is_root for item in wanted):
            raise Damaged(
                f"checkpoint {self.target.id} is damaged, and has lost all its files; choose another"
            )
        self.wanted = _entries(wanted, self.wanted_modes)
        self.saved = _entries(saved, saved_modes)
        return [os.fsdecode(item.name) for item in wanted if item.is_folder]

    def _other_spellings(self) -> list[str]:
        """Where case is ignored, a chosen path also stands for its name on disk and in the target."""
        if not self._paths:
            return []
        on_disk = {self.disk.spelling(os.fsencode(path)) for path in self._paths}
        folded = {disk.fold(name) for name in on_disk}
        in_target = [*self.wanted, *disk.folders_of(self.wanted)]
        alike = [name for name in in_target if disk.fold(name) in folded]
        same = [name for name in alike if self.disk.spelling(name) in on_disk]
        return [os.fsdecode(name) for name in (*on_disk, *same)]

    def _drop_files_of_worktrees(self) -> None:
        self.skipped_worktrees = set()
        for name, worktree in self._worktrees_by_name().items():
            if name in self.wanted and self.is_selected(name):
                self.skipped_worktrees.add(worktree)
            self.wanted.pop(name, None)
            self.saved.pop(name, None)

    def _worktrees_by_name(self) -> dict[bytes, bytes]:
        names = self.wanted.keys() | self.saved.keys()
        present = Worktrees(self.project).holding(names)
        if not self._log.may_hold_worktrees(self.target.checkpoint):
            return present
        former = Worktrees(self.project, self._log.worktrees).holding(names)
        # The files of one that is gone come back only if the user names it.
        named = {top for top in set(former.values()) if self._holds_a_chosen_path(os.fsdecode(top))}
        return present | {name: top for name, top in former.items() if top not in named}


def _entries(items: list[objects.TreeItem], modes: trees.Modes) -> dict[bytes, Entry]:
    files = (item for item in items if not item.is_folder)
    return {item.name: Entry(item.id, modes.of_file(item.name, item.mode)) for item in files}
