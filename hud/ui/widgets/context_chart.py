"""Context use, response by response, with the compactions and the largest outputs marked."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from hud.base import text
from hud.state.model import Call, Response
from hud.ui import figures
from hud.ui.lines import Line, fit, joined, width_of
from hud.ui.sizes import TALL
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.output_sizes import Output, largest
from hud.ui.widgets.panel import TextPanel

AXIS = 5
MARKED = 3


class ContextChart(TextPanel):
    title = "Context"
    empty = "The client has not told of any tokens yet."
    curve: Sequence[Response] = ()

    @property
    def rows(self) -> int:
        return 4 if self.app.size.height >= TALL else 2

    def collect(self, snapshot: Snapshot) -> Sequence[Line]:
        self.forget_lines()
        return self.items

    def plot(self, curve: Sequence[Response]) -> None:
        self.curve = curve
        self.show(self.snapshot)

    def subtitle(self) -> Line:
        session, compactions = self.snapshot.session, sum(point.compaction for point in self.curve)
        window = f"window {text.count(session.window)}" if session and session.window else ""
        parts = (window, f"▼ {text.plural(compactions, 'compaction')}" * bool(compactions))
        return joined([[(part, "muted")] for part in parts if part], " · ")

    def lines(self, width: int) -> list[Line]:
        points = [point for point in self.curve if point.context is not None]
        if not points or (across := width - AXIS) < 1:
            return []
        peak = max(point.context or 0 for point in points) or 1
        # Where responses outnumber columns, a column shows the fullest of its own.
        starts = [column * len(points) // across for column in range(across + 1)]
        heights = [
            max(point.context or 0 for point in points[first : max(last, first + 1)]) / peak * self.rows
            for first, last in pairwise(starts)
        ]
        chart = [
            [
                (text.count(peak).ljust(AXIS) if row == self.rows - 1 else " " * AXIS, "muted"),
                ("".join(_block(height - row) for height in heights), "area"),
            ]
            for row in reversed(range(self.rows))
        ]
        outputs = [output for output in largest(self.snapshot) if not _is_a_subagents(output)][:MARKED]
        marks = [(" ", "")] * across
        moments = [(_arrival(output), (str(rank), "warn bold")) for rank, output in enumerate(outputs, 1)]
        moments += [(point.at, ("▼", "accent")) for point in self.curve if point.compaction]
        for at, mark in moments:
            if at is not None:
                following = bisect_left(points, at, key=lambda point: point.at)
                column = min(bisect_left(starts, following), across - 1)
                free = (each for each in range(column, across) if marks[each][0] == " ")
                marks[next(free, column)] = mark
        return [*chart, [(" " * AXIS, ""), *marks], *_legend(outputs, width)]


def _block(filled: float) -> str:
    eighths = min(round(filled * 8), 8)
    return figures.BLOCKS[eighths - 1] if eighths > 0 else " "


def _is_a_subagents(output: Output) -> bool:
    """A subagent has a context of its own."""
    return isinstance(output.source, Call) and bool(output.source.subagent)


def _arrival(output: Output) -> float | None:
    if isinstance(output.source, Call):
        return output.source.ended_at
    told = [run for run in output.source.hook.recent if run.injected_chars]
    return max(told, key=lambda run: run.injected_chars).at if told else None


def _legend(outputs: list[Output], width: int) -> list[Line]:
    outputs = outputs[: max(width // 20, 1)]
    parts = []
    for rank, output in enumerate(outputs, 1):
        source = output.source
        name = (
            f"{source.label or source.name} {source.summary}"
            if isinstance(source, Call)
            else source.hook.name
        )
        part = [(f"{rank} ", "warn bold"), (f"{figures.tokens(output.chars)} ", ""), (name, "muted")]
        parts.append(fit(part, min(width_of(part), (width + 2) // len(outputs) - 2)))
    return [joined(parts)] if parts else []
