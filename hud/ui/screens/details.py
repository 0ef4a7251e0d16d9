"""The page that Enter opens."""

from functools import partial

from hud.checkpoints import Checkpoint
from hud.history.store import History
from hud.ui.context import Context
from hud.ui.details.sheet import Sheet
from hud.ui.screens.page import Page
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.files import ChangedFile
from hud.ui.widgets.hook_timings import HookRow, hook_row


class DetailsPage(Page):
    def __init__(self, hud: Context, item: object) -> None:
        super().__init__(hud, Sheet("Details"))
        self._item = item
        self._session = hud.snapshot.session and hud.snapshot.session.id

    @property
    def chosen(self) -> object:
        return self._item

    def on_mount(self) -> None:
        if isinstance(self._item, Checkpoint | ChangedFile):
            self.hud.git.run(self, "details", partial(self._describe, self.hud.snapshot), self.document.load)

    def update(self, snapshot: Snapshot) -> None:
        """A running call's page fills in as it ends."""
        session = snapshot.session
        if isinstance(self._item, Checkpoint | ChangedFile) or (session and session.id) != self._session:
            return
        if isinstance(self._item, HookRow):
            self._item = hook_row(self._item.hook, snapshot)
        reload = partial(self.document.load, keep_place=True)
        self.hud.queries.run(self, "details", partial(self._describe, snapshot), reload)

    def _describe(self, snapshot: Snapshot, history: History) -> Sheet:
        from hud.ui.details.rows import describe  # brings Pygments

        return describe(self._item, snapshot, history)
