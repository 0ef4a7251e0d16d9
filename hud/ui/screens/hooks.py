"""Every hook of the session, those that have not run too, beside all that is known of the chosen one."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from types import MappingProxyType

from textual.app import ComposeResult

from hud.base import own_hooks, text
from hud.history.store import History, HookCost
from hud.services import hook_outcomes, hook_runs
from hud.services.hook_outcomes import Outcome
from hud.state.attribution import hook_names
from hud.state.attribution.model import Hook
from hud.state.hook_effects import EFFECTS
from hud.ui import settings
from hud.ui.context import Context, SnapshotWanted
from hud.ui.details import hooks as details
from hud.ui.details.sheet import Sheet
from hud.ui.keys import bind
from hud.ui.lines import Line
from hud.ui.screens.base import HudScreen
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.document import Document
from hud.ui.widgets.hook_timings import HookRow, HookTable, effect_style, effect_word, hook_row, hook_rows
from hud.ui.widgets.panel import Column

WEEK_IS_READ_EVERY = 30  # seconds
OFFER = "p keeps recent events, to see and replay what hooks are given."
KEEPING = "Recent events are now kept, redacted. r shows a hook's; p turns this off."
NOT_KEEPING = "No more events are kept. `hud purge` removes those that were."


class EveryHook(HookTable[HookRow]):
    title = "Hooks"
    empty = "No hook is known yet. `hud hooks` lists those in your settings."
    columns = (
        Column("runs", 4),
        Column("fail", 4, needs=62),
        Column("last", 6),
        Column("p50", 6, needs=70),
        Column("p95", 6),
        Column("total", 6, needs=76),
        Column("effect", 11, needs=56),
        Column("trend", 6, needs=88),
    )

    outcomes: Mapping[str, Outcome] = MappingProxyType({})
    offers_events = False

    def footnote(self) -> str:
        offer = OFFER if self.offers_events and self.items else ""
        return " ".join(filter(None, (super().footnote(), offer)))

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
        *times, trend = self.figures_of(item.totals, item.hook.recent)
        return [*times, self._effect_of(item), trend]

    def _effect_of(self, item: HookRow) -> Line:
        """The weightiest that it has had."""
        outcome = self.outcomes.get(self.identity(item))
        effects = outcome.effects if outcome else Counter()
        had = [effect for effect in EFFECTS if effects[effect]]
        if not had:
            return []
        effect = "unknown" if had[0] == "nothing" and "unknown" in had else had[0]
        count = f" {text.count(effects[effect])}" if effect not in ("nothing", "unknown") else ""
        return [(effect_word(effect) + count, effect_style(effect))]


class HooksTab(HudScreen):
    BINDINGS = [
        bind("r", "runs", "list this hook's runs, with their input and output", "runs"),
        bind("p", "keep_events(True)", "keep recent events, redacted, to see and replay them", "keep events"),
        bind("p", "keep_events(False)", "stop keeping events"),
    ]

    def __init__(self, hud: Context) -> None:
        super().__init__(hud)
        self._list = EveryHook(classes="main")
        self._about = Document(classes="aside")
        self._week: list[HookCost] = []
        self._week_read_at = 0.0
        self._described = ""
        self._keeps_events = hook_runs.keeps_events()

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._about

    def update(self, snapshot: Snapshot) -> None:
        self.set_class(not self._list.items, "-empty")
        self._keeps_events = hook_runs.keeps_events()
        self._list.offers_events = self.can_keep_events(True)
        self.moved()
        if session := snapshot.session:
            read = partial(hook_outcomes.with_weekly_advice, session=session, now=snapshot.now)
            self.hud.queries.run(self, "outcomes", read, self._learn_outcomes)
        if abs(snapshot.now - self._week_read_at) > WEEK_IS_READ_EVERY:
            self._week_read_at = snapshot.now
            self.hud.queries.run(self, "week", partial(_week_before, snapshot.now), self._learn_week)

    def moved(self) -> None:
        row, session = self._list.selected, self.hud.snapshot.session
        chosen = self._list.identity(row) if row else ""
        sheet = Sheet("")
        if row and session:
            sheet = details.of_hook(row, session, self._week, self._list.outcomes.get(chosen))
        self._about.load(sheet, keep_place=chosen == self._described)
        self._described = chosen

    def can_runs(self) -> bool:
        return isinstance(self.chosen, HookRow) and self.hud.source.is_live

    async def action_runs(self) -> None:
        from hud.ui.screens.hook_runs import RunsPage

        if isinstance(row := self.chosen, HookRow):
            await self.app.push_screen(RunsPage(self.hud, row.hook))

    def can_keep_events(self, wanted: bool) -> bool:
        return self.hud.source.is_live and wanted != self._keeps_events

    def action_keep_events(self, wanted: bool) -> None:
        def tell(_: None) -> None:
            self.notify(KEEPING if wanted else NOT_KEEPING)
            self.post_message(SnapshotWanted())

        self.hud.queries.run(self, "keep events", lambda _: settings.keep_payloads(wanted), tell)

    def _learn_outcomes(self, outcomes: dict[str, Outcome]) -> None:
        self._list.outcomes = outcomes
        self._list.repaint()
        self.moved()

    def _learn_week(self, week: list[HookCost]) -> None:
        self._week = week
        self.moved()


def _week_before(now: float, history: History) -> list[HookCost]:
    return history.hook_costs(now - details.WEEK)
