"""Every hook of the session, those that have not run too, beside all that is known of the chosen one."""

from functools import partial

from textual.app import ComposeResult

from hud.base import own_hooks
from hud.history.store import History, HookCost
from hud.state.attribution import hook_names
from hud.state.attribution.model import Hook
from hud.ui.context import Context
from hud.ui.details import hooks as details
from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.document import Document
from hud.ui.widgets.hook_timings import HookRow, HookTable, hook_row, hook_rows

WEEK_IS_READ_EVERY = 30  # seconds


class EveryHook(HookTable[HookRow]):
    title = "Hooks"
    empty = "No hook is known yet. `hud hooks` lists those in your settings."

    def collect(self, snapshot: Snapshot) -> list[HookRow]:
        rows = hook_rows(snapshot)
        unseen = dict[str, Hook]()
        for each in snapshot.session.configured if snapshot.session else ():
            if (own := own_hooks.name_of(each.command)) in own_hooks.SCRIPTS:
                continue  # they run all the time and report no time
            hook = Hook(own, each.event, own, each.source, own=True) if own else hook_names.unrun(each)
            unseen.setdefault(hook_names.key_of(hook), hook)
        for row in rows:
            unseen.pop(self.identity(row), None)
        return rows + [
            hook_row(hook, snapshot) for hook in sorted(unseen.values(), key=lambda hook: hook.own)
        ]

    def identity(self, item: HookRow) -> str:
        return hook_names.key_of(item.hook)

    def lead(self, item: HookRow, width: int) -> Line:
        return self.name_of(item, width)

    def cells(self, item: HookRow) -> list[Line]:
        return self.figures_of(item.totals, item.hook.recent)


class HooksTab(HudScreen):
    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._list = EveryHook(classes="main")
        self._about = Document(classes="aside")
        self._week: list[HookCost] = []
        self._week_read_at = 0.0
        self._described = ""

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._about

    def update(self, snapshot: Snapshot) -> None:
        self.set_class(not self._list.items, "-empty")
        self.moved()
        if abs(snapshot.now - self._week_read_at) > WEEK_IS_READ_EVERY:
            self._week_read_at = snapshot.now
            self.hud.queries.run(self, "week", partial(_week_before, snapshot.now), self._learn_week)

    def moved(self) -> None:
        row, session = self._list.selected, self.hud.snapshot.session
        chosen = self._list.identity(row) if row else ""
        sheet = details.of_hook(row, session, self._week) if row and session else Sheet("")
        self._about.load(sheet, keep_place=chosen == self._described)
        self._described = chosen

    def _learn_week(self, week: list[HookCost]) -> None:
        self._week = week
        self.moved()


def _week_before(now: float, history: History) -> list[HookCost]:
    return history.hook_costs(now - details.WEEK)
