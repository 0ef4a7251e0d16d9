"""What is wrong, pinned above every tab."""

from collections.abc import Sequence

from hud.base.text import one_line
from hud.state.alerts import Alert
from hud.ui.lines import Line, spread
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel


class Alerts(Panel[Alert]):
    def collect(self, snapshot: Snapshot) -> Sequence[Alert]:
        return snapshot.alerts

    def identity(self, item: Alert) -> tuple[str, str]:
        return item.kind, item.hook or item.title

    def lead(self, item: Alert, width: int) -> Line:
        mark, style = ("✗", "bad") if item.level == "error" else ("!", "warn")
        line = [(f"{mark} ", f"{style} bold"), (one_line(item.title), style)]
        if width >= 98:
            line.append((f"  {one_line(item.fix)}", "muted"))
        hidden = len(self.items) - self.room
        is_last_in_sight = hidden > 0 and item is self.items[self.top + self.room - 1]
        return spread(line, [(f"+{hidden}", "muted")], width) if is_last_in_sight else line
