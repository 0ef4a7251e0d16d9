"""The checkpoints, the files that the chosen one changed, and their diff."""

from functools import partial

from textual.app import ComposeResult

from hud.checkpoints import Checkpoint
from hud.checkpoints.restore import OfCheckpoint
from hud.checkpoints.review.model import Scope
from hud.history.store import History
from hud.services import checkpoints
from hud.ui.context import Context
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.checkpoint_range import CheckpointRange
from hud.ui.widgets.document import Document
from hud.ui.widgets.files import ChangedFile, Files

Choice = tuple[str, Checkpoint, ChangedFile | None]  # project, checkpoint, file


class CheckpointsTab(HudScreen):
    BINDINGS = [
        bind("d", "changes", "review the session's changes, or the chosen range's", "changes"),
        bind("x", "revert", "take back this turn or file alone, and keep later work", "revert"),
        bind("v", "range", "begin a range of checkpoints here, or drop it"),
        bind("tab", "files", "go to this checkpoint's files", "files"),
        bind("tab", "next_panel(1)", "next panel"),
    ]

    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._list = CheckpointRange(classes="main")
        self._files = Files(classes="aside")
        self._diff = Document(classes="aside")
        self._asked: Choice | None = None

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._files
        yield self._diff

    def update(self, snapshot: Snapshot) -> None:
        self.set_class(not self._list.items, "-empty")
        self.moved()

    def moved(self) -> None:
        if (checkpoint := self._list.selected) is None:
            return
        if self._files.checkpoint is None or self._files.checkpoint.id != checkpoint.id:
            # No key may act on a file of the checkpoint that was chosen before.
            self._files.checkpoint = checkpoint
            self._files.empty = ""
            self._files.replace(())
        file = self._files.selected if self.focused in (self._files, self._diff) else None
        if (choice := (self.hud.snapshot.project, checkpoint, file)) != self._asked:
            self._asked = choice
            self.hud.git.run(self, "diff", partial(_compare, choice), partial(self._fill, choice))

    def can_files(self) -> bool:
        return self.active_panel is self._list and self._files.focusable

    def action_files(self) -> None:
        self.set_focus(self._files, scroll_visible=False)

    def can_changes(self) -> bool:
        return self.hud.source.is_live and bool(self._list.items)

    can_range = can_changes

    async def action_changes(self) -> None:
        from hud.ui.screens.changes import ChangesPage

        session = self.hud.snapshot.session
        scope = Scope(session=session.id if session else "", or_latest=True)
        if chosen := self._list.chosen_range:
            kept = {checkpoint.id for checkpoint in self._list.items}
            oldest = chosen[-1]
            scope = Scope(old=oldest.parent if oldest.parent in kept else oldest.id, new=chosen[0].id)
        self._list.anchor_id = None
        await self.app.push_screen(ChangesPage(self.hud, scope))

    def action_range(self) -> None:
        if self._list.anchor_id is None and self._list.selected:
            self._list.anchor_id = self._list.selected.id
        else:
            self._list.anchor_id = None
        self._list.repaint()

    def can_revert(self) -> bool:
        return self.hud.source.is_live and self._to_revert() is not None

    async def action_revert(self) -> None:
        from hud.ui.screens.restore import RestorePage

        if request := self._to_revert():
            await self.app.push_screen(RestorePage(self.hud, request))

    def _to_revert(self) -> OfCheckpoint | None:
        match self.chosen:
            case Checkpoint() as checkpoint if checkpoint.files and self._list.anchor_id is None:
                return OfCheckpoint(checkpoint.id, whole_turn=True)
            case ChangedFile(checkpoint, change):
                return OfCheckpoint(checkpoint.id, [change.path])
        return None

    def _fill(self, choice: Choice, found: tuple[list[ChangedFile] | None, Sheet]) -> None:
        if choice != self._asked:
            return
        files, sheet = found
        self._diff.load(sheet)
        if files is not None:
            has_parent = choice[1].parent
            self._files.empty = "No changes." if has_parent else "The oldest: nothing to compare it with."
            self._files.replace(files)
            self.refresh_bindings()


def _compare(choice: Choice, _: History) -> tuple[list[ChangedFile] | None, Sheet]:
    from hud.ui.details import checkpoints as details  # brings Pygments

    project, checkpoint, file = choice
    if file:
        return None, details.of_file(project, file)
    changes = checkpoints.changes_of(project, checkpoint)
    files = [ChangedFile(checkpoint, change) for change in changes]
    return files, details.of_checkpoint(project, checkpoint, changes, alone=False)
