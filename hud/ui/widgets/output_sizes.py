"""What is in the main agent's context, and what each thing has cost so far."""

from hud.base import text
from hud.history.contents import PART_NAMES, Item, Share
from hud.state.model import Call
from hud.ui import figures
from hud.ui.lines import Line, fit, path_end, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Column, Panel

SHOWN = 12
LEAST_ITEMS = 3  # that must fit under the parts, or else they come first
ROWS_FOR_THE_STARTUP = 3
CHARS_FROM = 70  # columns

# In the order of the rows: hooks' text and results stand over the largest of them.
_STYLES = {"startup": "accent", "conversation": "accent", "hooks": "hook", "results": "size"}

Row = Share | Item


class OutputSizes(Panel[Row]):
    title = "Output sizes"
    empty = "None is in the context."
    _is_nested = False

    def collect(self, snapshot: Snapshot) -> list[Row]:
        parts = [share for share in snapshot.contents.parts if share.size.tokens]
        parts.sort(key=lambda share: list(_STYLES).index(share.part))
        largest = snapshot.contents.largest[:SHOWN]
        all_parts_fit = self.room >= len(parts) + min(len(largest), LEAST_ITEMS)
        self._is_nested = all_parts_fit and any(share.part in ("hooks", "results") for share in parts)
        if all_parts_fit:
            return [*parts, *largest]
        if self.room >= ROWS_FOR_THE_STARTUP:
            return [*parts[:1], *largest, *parts[1:]]
        return [*largest, *parts]

    def on_resize(self) -> None:
        self.show(self.snapshot)

    def identity(self, item: Row) -> str:
        if isinstance(item, Share):
            return item.part
        return item.source.id if isinstance(item.source, Call) else item.source.command

    def reflow(self, width: int) -> None:
        costs = [width_of([figures.cost(row.cost)]) for row in self.items]
        self.columns = (
            Column("", min(width // 8, 20)),
            Column("chars", 5, needs=CHARS_FROM),
            Column("tokens", 6),
            Column("cost", max([*costs, len("~$0.00")])),
        )

    def lead(self, item: Row, width: int) -> Line:
        if isinstance(item, Share):
            return [(PART_NAMES[item.part], "")]
        source = item.source
        if isinstance(source, Call):
            label = [(source.label or source.name, "")]
            words = figures.call_summary(source)
        else:
            label = [("hook", "hook")]
            words = source.name
        label = fit(label, max(5, min(width_of(label), width // 3)))
        if self._is_nested:
            label = [("└ ", "faint"), *label]
        cut = [(" cut", "warn")] if item.cut else []
        room = width - width_of([*label, *cut]) - 1
        if isinstance(source, Call) and source.kind in ("read", "write"):
            words = path_end(words, room)
        return [*label, (" ", ""), *fit([(words, "muted")], room), *cut]

    def cells(self, item: Row) -> list[Line]:
        most = max(row.size.tokens or 1 for row in self.items)
        bar = figures.gauge((item.size.tokens or 0) / most, self.columns[0].width, _style(item), track=" ")
        chars = "" if isinstance(item, Share) else text.count(item.chars)
        return [bar, [(chars, "muted")], [(str(item.size), "")], [figures.cost(item.cost)]]


def _style(row: Row) -> str:
    if isinstance(row, Share):
        return _STYLES[row.part]
    return "size" if isinstance(row.source, Call) else "hook"
