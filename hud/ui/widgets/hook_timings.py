"""What each hook costs: those in trouble first, then the slowest."""

from typing import NamedTuple, TypeVar

from hud.base import text
from hud.events import HookEffect
from hud.state.alerts import Alert, is_muted
from hud.state.attribution import hook_names, hook_totals
from hud.state.attribution.model import Hook, HookRun, HookTotals
from hud.ui import figures
from hud.ui.lines import Line, first_that_fits, spread
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.painted import MARGIN
from hud.ui.widgets.panel import Column, Panel

Item = TypeVar("Item")

_EFFECT_IN_A_WORD: dict[HookEffect, str] = {
    "changed_input": "changed",
    "changed_output": "changed",
    "told_model": "told",
    "told_user": "showed",
}


class HookRow(NamedTuple):
    hook: Hook
    totals: HookTotals
    alerts: list[Alert]
    muted: bool


class OwnHooks(NamedTuple):
    """Those of hud's hooks that give no trouble."""

    rows: list[HookRow]


def hook_row(hook: Hook, snapshot: Snapshot) -> HookRow:
    alerts = [alert for alert in snapshot.alerts if alert.hook == hook_names.key_of(hook)]
    return HookRow(hook, hook_totals.totals(hook), alerts, is_muted(hook, snapshot.limits))


def hook_rows(snapshot: Snapshot) -> list[HookRow]:
    hooks = snapshot.session.hooks.values() if snapshot.session else ()
    rows = [hook_row(hook, snapshot) for hook in hooks]
    return sorted(rows, key=lambda row: (not row.alerts, -row.totals.total_ms))


class HookTable(Panel[Item]):
    title = "Hook timings"
    empty = "No hook run seen yet."
    columns: tuple[Column, ...] = (
        Column("runs", 4),
        Column("fail", 4, needs=62),
        Column("last", 6),
        Column("p50", 6, needs=54),
        Column("p95", 6),
        Column("total", 6, needs=76),
        Column("trend", 6, needs=40),
    )

    def footnote(self) -> str:
        session = self.snapshot.session
        return hook_totals.timing_caveat(session) if session else ""

    def row(self, item: Item, width: int) -> Line:
        self._has_failure_column = width >= self.columns[1].needs
        return super().row(item, width)

    def name_of(self, item: HookRow, width: int) -> Line:
        levels = {alert.level for alert in item.alerts}
        style = "bad" if "error" in levels else "warn" if levels else "" if item.totals.runs else "muted"
        mark = "! " if levels else ""
        name = text.cut_middle(item.hook.name, max(width - len(mark), 1))  # siblings' names differ at the end
        line = [(mark, f"{style} bold"), (name, style)]
        line += [(" muted" * item.muted, "muted")]
        needs_event = not item.hook.own and not item.hook.name.endswith(f"({item.hook.event})")
        if needs_event and width >= len(item.hook.name) + len(item.hook.event) + 4:
            line.append((f"  {item.hook.event}", "muted"))
        if item.totals.failures and not self._has_failure_column:
            return spread(line, [(f"✗{item.totals.failures}", "bad")], width)
        return line

    def figures_of(self, totals: HookTotals, recent: list[HookRun]) -> list[Line]:
        last = recent[-1] if recent else None
        if not totals.runs:
            return [[("?", "muted")], *([] for _ in HookTable.columns[1:])]

        def time(ms: float | None, estimated: bool = bool(totals.estimates)) -> Line:
            slow = (ms or 0) > self.snapshot.limits.slow_seconds * 1000
            return [(figures.duration(ms, estimated), "warn" if slow else "")]

        total = figures.duration(totals.total_ms if totals.durations else None, bool(totals.estimates))
        return [
            [(str(totals.runs) if totals.runs < 10_000 else text.count(totals.runs), "muted")],
            [(text.count(totals.failures), "bad")] if totals.failures else [("·", "faint")],
            time(last.duration_ms, last.estimated) if last else time(None),
            time(hook_totals.percentile(totals.durations, 50)),
            time(hook_totals.percentile(totals.durations, 95)),
            [(total, "muted")],
            [(figures.sparkline(totals.durations, self.columns[-1].width), "hook")],
        ]


class HookTimings(HookTable[HookRow | OwnHooks]):
    """The user's hooks one by one, and ours on one line unless they give trouble."""

    def collect(self, snapshot: Snapshot) -> list[HookRow | OwnHooks]:
        rows = hook_rows(snapshot)
        ours = [row for row in rows if _is_ours_and_healthy(row)]
        if len(ours) < 2:
            return list(rows)
        return [*(row for row in rows if not _is_ours_and_healthy(row)), OwnHooks(ours)]

    def footnote(self) -> str:
        """One line of it. The Hooks tab has the whole."""
        whole = super().footnote()
        return whole if len(whole) <= self.outer_size.width - 2 * MARGIN else whole.partition(";")[0]

    def identity(self, item: HookRow | OwnHooks) -> str:
        return hook_names.key_of(item.hook) if isinstance(item, HookRow) else ""

    def lead(self, item: HookRow | OwnHooks, width: int) -> Line:
        if isinstance(item, HookRow):
            return self.name_of(item, width)
        count = [(f"hud's {len(item.rows)} hooks", "muted")]
        names = ", ".join(row.hook.name for row in item.rows)
        return first_that_fits(width, [*count, (f": {names}", "muted")], count)

    def cells(self, item: HookRow | OwnHooks) -> list[Line]:
        if isinstance(item, HookRow):
            return self.figures_of(item.totals, item.hook.recent)
        recent = sorted((run for row in item.rows for run in row.hook.recent), key=lambda run: run.at)
        *numbers, _ = self.figures_of(_pooled(item.rows), recent)
        return [*numbers, []]  # a trend over different hooks would say nothing


def _is_ours_and_healthy(row: HookRow) -> bool:
    return row.hook.own and not (row.alerts or row.muted or row.totals.failures)


def _pooled(rows: list[HookRow]) -> HookTotals:
    pooled = HookTotals()
    for row in rows:
        pooled.runs += row.totals.runs
        pooled.estimates += row.totals.estimates
        pooled.total_ms += row.totals.total_ms
        pooled.durations += row.totals.durations
    return pooled


def effect_word(effect: HookEffect) -> str:
    """For a column."""
    return _EFFECT_IN_A_WORD.get(effect, effect)


def effect_style(effect: HookEffect) -> str:
    if effect in ("ignored", "failed"):
        return "bad"
    if effect in ("blocked", "asked"):
        return "warn"
    return "muted" if effect in ("nothing", "unknown") else ""
