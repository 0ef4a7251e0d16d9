"""The page that Enter opens."""

from functools import partial
from typing import TYPE_CHECKING

from hud.checkpoints import Checkpoint
from hud.history.store import History
from hud.ui import actions
from hud.ui.details.sheet import Sheet
from hud.ui.panels.document import Document
from hud.ui.panels.files import ChangedFile
from hud.ui.panels.hook_timings import HookRow, hook_row
from hud.ui.snapshot import Snapshot
from hud.ui.view import Key, View

if TYPE_CHECKING:
    from hud.ui.app import HudApp


class DetailsPage(View):
    def __init__(self, app: "HudApp", item: object) -> None:
        super().__init__(app)
        self._item, self._document = item, Document("Details")
        self._session = app.snapshot.session and app.snapshot.session.id
        self.panels = [self._document]
        if isinstance(item, Checkpoint | ChangedFile):
            app.git.ask("details", partial(self._describe, app.snapshot), self._document.load)

    def show(self, snapshot: Snapshot) -> None:
        """A running call's page fills in as it ends."""
        session = snapshot.session
        if isinstance(self._item, Checkpoint | ChangedFile) or (session and session.id) != self._session:
            return
        if isinstance(self._item, HookRow):
            self._item = hook_row(self._item.hook, snapshot)
        self.app.slow.ask(
            "details", partial(self._describe, snapshot), partial(self._document.load, keep_place=True)
        )

    def keys(self) -> list[Key]:
        close = partial(self.app.close, self)
        return [
            Key("escape", "back", close),
            Key("enter", "", close),
            Key("c", "copy", lambda: actions.copy(self.app, self._document.sheet.as_text())),
            *actions.for_row(self.app, self._item),
        ]

    def _describe(self, snapshot: Snapshot, history: History) -> Sheet:
        from hud.ui.details.rows import describe  # brings Pygments

        return describe(self._item, snapshot, history)
