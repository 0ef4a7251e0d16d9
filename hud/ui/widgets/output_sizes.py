"""What is in the main agent's context, and what each thing has cost so far."""

from hud.base import text
from hud.history.contents import PART_NAMES, Item, Share
from hud.state.model import Call
from hud.ui import figures
from hud.ui.lines import Line, fit, path_end, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Column, Panel

SHOWN = 12
LEAST_ITEMS = 3  # that must fit under the parts; in fewer rows the start-up stands for them
ROWS_FOR_THE_STARTUP = 3
CHARS_FROM = 70  # columns

Row = Share | Item


class OutputSizes(Panel[Row]):
    title = "Output sizes"
    empty = "None is in the context."

    def collect(self, snapshot: Snapshot) -> list[Row]:
        parts = self._parts
        largest = snapshot.contents.largest[:SHOWN]
        if self.room >= len(parts) + min(len(largest), LEAST_ITEMS):
            return [*parts, *largest]
        if self.room >= ROWS_FOR_THE_STARTUP or not largest:
            return [*parts[:1], *largest]
        return list(largest)

    @property
    def _parts(self) -> list[Share]:
        """The results come last, and so stand over the largest of them."""
        parts = [share for share in self.snapshot.contents.parts if share.size.tokens]
        return sorted(parts, key=lambda share: list(_STYLES).index(share.part))

    def height_wanted(self, width: int) -> int:
        """For all its rows, also while it has room only for some."""
        left_out = len(self._parts) - len([row for row in self.items if isinstance(row, Share)])
        return super().height_wanted(width) + left_out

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


_STYLES = {"startup": "accent", "conversation": "accent", "hooks": "hook", "results": "size"}


def _style(row: Row) -> str:
    if isinstance(row, Share):
        return _STYLES[row.part]
    return "size" if isinstance(row.source, Call) else "hook"
