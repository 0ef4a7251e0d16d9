"""Now and the four panels: one above the other in a side pane, or in two columns with a preview."""

from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget

from hud.checkpoints import Checkpoint
from hud.history.store import History
from hud.state.attribution.model import RunningHook
from hud.state.model import Call, Want
from hud.ui.context import Context
from hud.ui.details.sheet import Sheet
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.checkpoints import Checkpoints
from hud.ui.widgets.checks import Checks
from hud.ui.widgets.document import Document
from hud.ui.widgets.hook_timings import HookTimings
from hud.ui.widgets.now import Now, Task
from hud.ui.widgets.output_sizes import OutputSizes
from hud.ui.widgets.preview import Preview, most_telling
from hud.ui.widgets.tools import Calls, Tools
from hud.ui.widgets.turn import TurnBar
from hud.ui.work import AtWork, Running


class LiveTab(HudScreen):
    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._welcome = Document(id="welcome")
        self._preview = Preview()
        self._previewed: object = None

    def compose_body(self) -> ComposeResult:
        yield self._welcome
        yield TurnBar()
        yield Checks()
        panels = [panel(classes="brief") for panel in (Now, Tools, HookTimings, OutputSizes, Checkpoints)]
        yield Widget(*panels, self._preview, id="panels")

    def update(self, snapshot: Snapshot) -> None:
        self.set_class(snapshot.session is None, "-empty")
        if snapshot.session is None:
            self.hud.queries.run(self, "welcome", self._advice, partial(self._welcome.load, keep_place=True))
        self.moved()

    def moved(self) -> None:
        if self._preview.display:
            self.call_after_refresh(self._update_preview)  # no row waits for it

    def _update_preview(self) -> None:
        snapshot = self.hud.snapshot
        chosen = self.chosen
        item = chosen or most_telling(snapshot)
        self._preview.follows_the_cursor = chosen is not None
        is_same = item == self._previewed
        self._previewed = item
        if item is None:
            self._preview.load(Sheet(""))
        elif is_same and not _changes_with_time(item):
            self._preview.repaint()
        else:
            lane = self.hud.git if isinstance(item, Checkpoint) else self.hud.queries
            show = partial(self._show_sheet, item, is_same)
            lane.run(self, "preview", partial(_describe, item, snapshot), show)

    def _show_sheet(self, item: object, is_same: bool, sheet: Sheet) -> None:
        if item == self._previewed:  # git may answer after the cursor has moved on
            self._preview.load(sheet, keep_place=is_same)

    def _advice(self, history: History) -> Sheet:
        from hud.ui.details.welcome import welcome

        return welcome(history, self.hud.source)


def _describe(item: object, snapshot: Snapshot, history: History) -> Sheet:
    from hud.ui.details.rows import describe  # brings Pygments

    return describe(item, snapshot, history).shortened()


def _changes_with_time(item: object) -> bool:
    match item:
        case Call(status=status) | Calls(calls=[Call(status=status)]):
            return status == "running"
    return isinstance(item, Running | AtWork | RunningHook | Want | Task)
