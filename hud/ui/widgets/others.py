"""Other sessions that need the user."""

from collections.abc import Sequence

from hud.history.store import SessionRow
from hud.ui import figures
from hud.ui.lines import Line, spread
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel


class Others(Panel[SessionRow]):
    def collect(self, snapshot: Snapshot) -> Sequence[SessionRow]:
        return sorted(snapshot.waiting, key=lambda row: row.since)

    def identity(self, item: SessionRow) -> str:
        return item.id

    def lead(self, item: SessionRow, width: int) -> Line:
        age, hidden = figures.ago(item.since, self.snapshot.now), len(self.items) - self.room
        left = [figures.STATUSES["waiting"], (f" {figures.project_name(item.project)}", "bold")]
        left.append((f" · {item.agent}" + f" · {age}" * (age != "now"), "muted"))
        more = f"+{hidden}  " if hidden > 0 else ""
        right = [(more, "warn"), ("a", "accent"), (" jump", "muted")] if item is self.selected else []
        return spread(left, right, width)
