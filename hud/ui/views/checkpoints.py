"""The checkpoints, the files that the chosen one changed, and their diff."""

from functools import partial
from typing import TYPE_CHECKING

from textual.geometry import Region

from hud.checkpoints import Checkpoint
from hud.history.store import History
from hud.services import checkpoints
from hud.ui import layout
from hud.ui.board import Placement
from hud.ui.details.sheet import Sheet
from hud.ui.panels.checkpoints import Checkpoints
from hud.ui.panels.document import Document
from hud.ui.panels.files import ChangedFile, Files
from hud.ui.snapshot import Snapshot
from hud.ui.view import Key, View

if TYPE_CHECKING:
    from hud.ui.app import HudApp

Choice = tuple[str, Checkpoint, ChangedFile | None]  # project, checkpoint, file


class CheckpointsTab(View):
    def __init__(self, app: "HudApp") -> None:
        super().__init__(app)
        self._list, self._files, self._diff = Checkpoints(), Files(), Document()
        self.panels = [self._list, self._files, self._diff]
        self._asked: Choice | None = None

    def show(self, snapshot: Snapshot) -> None:
        super().show(snapshot)
        self.moved()

    def moved(self) -> None:
        if (checkpoint := self._list.selected) is None:
            return
        if self._files.checkpoint is None or self._files.checkpoint.id != checkpoint.id:
            # No key may act on a file of the checkpoint that was chosen before.
            self._files.checkpoint, self._files.items, self._files.empty = checkpoint, (), ""
        file = self._files.selected if self.focus is not self._list else None
        if (choice := (self.app.snapshot.project, checkpoint, file)) != self._asked:
            self._asked = choice
            self.app.git.ask("diff", partial(_compare, choice), partial(self._fill, choice))

    def keys(self) -> list[Key]:
        if self.focus is self._list and self._files.items:
            return [Key("tab", "files", partial(setattr, self, "focus", self._files))]
        return []

    def place(self, region: Region) -> list[Placement]:
        if not self._list.items:
            return [(self._list, region)]
        if region.width >= layout.WIDE:
            left, right = layout.halves(region, 0.42)
            return [*layout.stack([self._list, self._files], left, self._files), (self._diff, right)]
        if region.height < 18:
            return layout.stack([self._list, self._files], region, self._files)
        # Fixed heights, so that the diff keeps still while the cursor moves.
        listed, rest = region.split_horizontal(
            min(self._list.height_wanted(region.width), region.height // 4) + 1
        )
        files, diff = rest.split_horizontal(region.height // 5 + 1)
        return [
            (self._list, listed.shrink((0, 0, 1, 0))),
            (self._files, files.shrink((0, 0, 1, 0))),
            (self._diff, diff),
        ]

    def _fill(self, choice: Choice, found: tuple[list[ChangedFile] | None, Sheet]) -> None:
        if choice != self._asked:
            return
        files, sheet = found
        self._diff.load(sheet)
        if files is not None:
            self._files.replace(files)
            self._files.empty = (
                "No changes." if choice[1].parent else "The oldest: nothing to compare it with."
            )


def _compare(choice: Choice, _: History) -> tuple[list[ChangedFile] | None, Sheet]:
    from hud.ui.details import checkpoints as details  # brings Pygments

    project, checkpoint, file = choice
    if file:
        return None, details.of_file(project, file)
    changes = checkpoints.changes_of(project, checkpoint)
    files = [ChangedFile(checkpoint, change) for change in changes]
    return files, details.of_checkpoint(project, checkpoint, changes, alone=False)
