"""Every session: those that wait for the user, those at work, then the past."""

from hud.base import text
from hud.history.store import SessionRow
from hud.ui import figures
from hud.ui.lines import Line, fit
from hud.ui.widgets.panel import Column, Panel

_MARKS = {
    "waiting": ("! ", "warn bold"),
    "working": ("● ", "accent"),
    "idle": ("○ ", ""),
    "interrupted": ("■ ", "warn"),
    "ended": ("· ", "muted"),
}


class Sessions(Panel[SessionRow]):
    title = "Sessions"
    searched = ""
    columns = (
        Column("turns", 5, needs=110),
        Column("calls", 5, needs=90),
        Column("context", 7, needs=90),
        Column("agent", 6, needs=40),
        Column("status", 11),
        Column("age", 3),
    )

    def identity(self, item: SessionRow) -> str:
        return item.id

    def subtitle(self) -> Line:
        return [(self.searched, "warn")] if self.searched else []

    def lead(self, item: SessionRow, width: int) -> Line:
        is_shown = self.snapshot.session is not None and self.snapshot.session.id == item.id
        name = [(figures.project_name(item.project), "accent bold" if is_shown else "bold")]
        place = [*name, (f" {item.branch or ''}", "muted")]
        if width < 36:
            return [_MARKS[item.status], *name]
        alert = [(f"  ! {text.one_line(item.alert)}", "warn")] if item.alert and width >= 100 else []
        title = (text.one_line(item.title), "muted" if item.status == "ended" else "")
        return [_MARKS[item.status], *fit(place, min(width // 3, 26)), (" ", ""), title, *alert]

    def cells(self, item: SessionRow) -> list[Line]:
        context = text.count(item.context) if item.percent is None else f"{item.percent}%"
        style = _MARKS[item.status][1]
        status = figures.STATUSES["waiting"] if item.status == "waiting" else (item.status, style)
        since = item.since if item.status == "waiting" else item.active_at
        facts = (text.count(item.turns), text.count(item.calls), context, item.agent)
        return [
            *([(each, "muted")] for each in facts),
            [status],
            [(figures.ago(since, self.snapshot.now), "muted")],
        ]
