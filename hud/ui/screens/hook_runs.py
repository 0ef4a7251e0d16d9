"""One hook's latest runs, beside what the chosen one was given and what came of it."""

from functools import partial

from textual.app import ComposeResult

from hud.base import text
from hud.diagnose.real_events import Occasion
from hud.history.store import History
from hud.services import hook_runs
from hud.services.hook_runs import RunDetails
from hud.state.attribution.model import Hook
from hud.state.model import Session
from hud.ui import figures
from hud.ui.context import Context
from hud.ui.details import hook_runs as details
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.lines import Line
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.document import Document
from hud.ui.widgets.hook_timings import effect_style, effect_word
from hud.ui.widgets.panel import Column, Panel


class Runs(Panel[RunDetails]):
    empty = "No run is on record. A quick and silent hook leaves none, unless events are kept."
    columns = (Column("time", 6, needs=56), Column("effect", 8))

    def identity(self, item: RunDetails) -> float:
        return item.occasion.at

    def lead(self, item: RunDetails, width: int) -> Line:
        occasion = item.occasion
        return [(f"{figures.clock(occasion.at)} ", "muted"), (text.one_line(occasion.about), "")]

    def cells(self, item: RunDetails) -> list[Line]:
        run = item.occasion.run
        took = figures.duration(run.duration_ms, run.estimated) if run else "?"
        return [[(took, "hook")], [(_effect(item.occasion), effect_style(item.occasion.effect))]]


class RunsPage(HudScreen):
    BINDINGS = [
        bind("escape", "close", "go back", "back"),
        bind("q", "close", "go back"),
    ]

    def __init__(self, hud: Context, hook: Hook) -> None:
        super().__init__(hud)
        self._hook = hook
        self._session = hud.snapshot.session and hud.snapshot.session.id
        self._list = Runs(classes="main")
        self._list.title = f"Runs of {text.one_line(hook.name)}"
        self._about = Document(classes="aside")
        self._read_at_event = -1

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._about

    def update(self, snapshot: Snapshot) -> None:
        session = snapshot.session
        if session and session.id == self._session and session.events != self._read_at_event:
            self._read_at_event = session.events
            self.hud.queries.run(self, "runs", partial(self._read, session), self._fill)

    def moved(self) -> None:
        chosen = self._list.selected
        sheet = details.of_run(chosen) if chosen else Sheet("")
        self._about.load(sheet, keep_place=sheet.title == self._about.sheet.title)

    def action_close(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    def _read(self, session: Session, history: History) -> list[RunDetails]:
        return hook_runs.latest(history, session, self._hook)

    def _fill(self, runs: list[RunDetails]) -> None:
        self._list.replace(runs)
        self.set_class(not runs, "-empty")
        self.moved()
        self.refresh_bindings()


def _effect(occasion: Occasion) -> str:
    words = effect_word(occasion.effect)
    return words if occasion.certain else f"{words}?"
