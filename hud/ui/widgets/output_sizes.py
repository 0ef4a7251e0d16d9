"""Which tool results and hooks put the most text into the context."""

from typing import NamedTuple

from hud.base import text
from hud.state.model import Call
from hud.ui import figures
from hud.ui.lines import Line, fit, path_end, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.hook_timings import HookRow, hook_row
from hud.ui.widgets.panel import Column, Panel

SHOWN = 12


class Output(NamedTuple):
    source: Call | HookRow
    chars: int | None  # what the model got; of a hook, over all its runs
    cut: bool


def largest(snapshot: Snapshot) -> list[Output]:
    found = [Output(call, call.output_chars, call.cut) for call in snapshot.largest]
    for hook in snapshot.session.hooks.values() if snapshot.session else ():
        if hook.older.injected_chars or any(run.injected_chars for run in hook.recent):
            row = hook_row(hook, snapshot)
            found.append(Output(row, row.totals.delivered_chars or None, bool(row.totals.cuts)))
    return sorted(found, key=lambda output: -(output.chars or 1e12))[:SHOWN]


class OutputSizes(Panel[Output]):
    title = "Output sizes"
    empty = "Nothing has reached the model yet."

    def collect(self, snapshot: Snapshot) -> list[Output]:
        return largest(snapshot)

    def identity(self, item: Output) -> str:
        return item.source.id if isinstance(item.source, Call) else item.source.hook.command

    def reflow(self, width: int) -> None:
        self.columns = (Column("", min(width // 7, 20)), Column("chars", 5), Column("tokens", 6))

    def lead(self, item: Output, width: int) -> Line:
        source, cut = item.source, [(" cut", "warn")] * item.cut
        if isinstance(source, Call):
            label, words = [(source.label or source.name, "")], source.summary
        else:
            label, words = [("hook", "hook")], source.hook.name
        label = fit(label, max(5, min(width_of(label), width // 3)))
        room = width - width_of([*label, *cut]) - 1
        if isinstance(source, Call) and source.kind in ("read", "write"):
            words = path_end(words, room)
        return [*label, (" ", ""), *fit([(words, "muted")], room), *cut]

    def cells(self, item: Output) -> list[Line]:
        most = max(output.chars or 1 for output in self.items)
        style = "size" if isinstance(item.source, Call) else "hook"
        return [
            figures.gauge((item.chars or 0) / most, self.columns[0].width, style, track=" "),
            [(text.count(item.chars), "")],
            [(figures.tokens(item.chars), "muted")],
        ]
