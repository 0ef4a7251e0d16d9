"""Which tool results and hooks take the most room in the context."""

from typing import NamedTuple

from hud.base import text
from hud.state.attribution import hook_totals
from hud.state.model import Call
from hud.ui import figures
from hud.ui.lines import Line, fit, path_end, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.hook_timings import HookRow, hook_row
from hud.ui.widgets.panel import Column, Panel

SHOWN = 12


class Output(NamedTuple):
    source: Call | HookRow
    chars: int | None  # what the model got; of a hook, over its runs since a compaction
    cut: bool


def largest(snapshot: Snapshot) -> list[Output]:
    """Of what the main agent has in its context now."""
    session = snapshot.session
    if session is None:
        return []
    found = [Output(call, call.output_chars, call.cut) for call in snapshot.largest]
    for hook in session.hooks.values():
        chars = hook_totals.chars_in_context(session, hook)
        kept = [run for run in hook.recent if run.at > session.compacted_at and not run.of_subagent]
        was_cut = any(run.cut for run in kept)
        if chars or was_cut:
            found.append(Output(hook_row(hook, snapshot), chars or None, was_cut))
    return sorted(found, key=lambda output: -(output.chars or 1e12))[:SHOWN]


class OutputSizes(Panel[Output]):
    title = "Output sizes"
    empty = "None is in the context."

    def collect(self, snapshot: Snapshot) -> list[Output]:
        return largest(snapshot)

    def identity(self, item: Output) -> str:
        return item.source.id if isinstance(item.source, Call) else item.source.hook.command

    def reflow(self, width: int) -> None:
        self.columns = (Column("", min(width // 7, 20)), Column("chars", 5), Column("tokens", 6))

    def lead(self, item: Output, width: int) -> Line:
        source, cut = item.source, [(" cut", "warn")] * item.cut
        if isinstance(source, Call):
            label, words = [(source.label or source.name, "")], figures.call_summary(source)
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
