"""What each hook costs: those in trouble first, then the dearest."""

from typing import NamedTuple

from hud.base import text
from hud.state.alerts import Alert, is_muted
from hud.state.attribution import hook_names, hook_totals
from hud.state.attribution.model import Hook, HookTotals
from hud.ui import figures
from hud.ui.lines import Line, spread
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Column, Panel


class HookRow(NamedTuple):
    hook: Hook
    totals: HookTotals
    alerts: list[Alert]
    muted: bool


def hook_row(hook: Hook, snapshot: Snapshot) -> HookRow:
    alerts = [alert for alert in snapshot.alerts if alert.hook == hook_names.key_of(hook)]
    return HookRow(hook, hook_totals.totals(hook), alerts, is_muted(hook, snapshot.limits))


class HookTimings(Panel[HookRow]):
    title = "Hook timings"
    empty = "No hook run seen yet."
    columns = (
        Column("runs", 4),
        Column("fail", 4, needs=62),
        Column("last", 6),
        Column("p50", 6, needs=54),
        Column("p95", 6),
        Column("total", 6, needs=76),
        Column("trend", 6, needs=40),
    )

    def collect(self, snapshot: Snapshot) -> list[HookRow]:
        hooks = snapshot.session.hooks.values() if snapshot.session else ()
        rows = [hook_row(hook, snapshot) for hook in hooks]
        return sorted(rows, key=lambda row: (not row.alerts, -row.totals.total_ms))

    def identity(self, item: HookRow) -> str:
        return hook_names.key_of(item.hook)

    def footnote(self) -> str:
        session = self.snapshot.session
        return hook_totals.timing_caveat(session) if session else ""

    def row(self, item: HookRow, width: int) -> Line:
        self._has_failure_column = width >= self.columns[1].needs
        return super().row(item, width)

    def lead(self, item: HookRow, width: int) -> Line:
        levels = {alert.level for alert in item.alerts}
        style = "bad" if "error" in levels else "warn" if levels else "" if item.totals.runs else "muted"
        line = [("! " * bool(levels), f"{style} bold"), (item.hook.name, style)]
        line += [(" muted" * item.muted, "muted")]
        if width >= len(item.hook.name) + len(item.hook.event) + 4 and not item.hook.own:
            line.append((f"  {item.hook.event}", "muted"))
        if item.totals.failures and not self._has_failure_column:
            return spread(line, [(f"✗{item.totals.failures}", "bad")], width)
        return line

    def cells(self, item: HookRow) -> list[Line]:
        totals, last = item.totals, item.hook.recent[-1] if item.hook.recent else None
        if not totals.runs:
            return [[("?", "muted")], *([] for _ in self.columns[1:])]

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
