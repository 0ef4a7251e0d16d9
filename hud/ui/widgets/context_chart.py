"""Context use, response by response, with the compactions and the largest outputs marked."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from textual.geometry import clamp

from hud.base import text
from hud.history.contents import Item
from hud.history.timeline import done_at
from hud.state import context
from hud.state.model import Call, Response
from hud.ui import figures
from hud.ui.lines import Line, fit, joined, width_of
from hud.ui.sizes import TALL
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import TextPanel

AXIS = 5
MARKED = 3
LEAST_MARKED = 0.01  # of the peak: a smaller output makes no step that could be seen
FOR_ALL_WORDS = 60  # columns, in the heading
FOR_A_NAME = 20  # columns in the legend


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
        parts = []
        if self._peak:
            parts.append(f"peak {text.count(self._peak)}")
            parts.append(f"limit {text.count(self._limit)}" if self._limit else "limit unknown")
        if compactions := sum(point.compaction for point in self.curve):
            has_room = self.outer_size.width >= FOR_ALL_WORDS
            parts.append(f"▼ {text.plural(compactions, 'compaction') if has_room else compactions}")
        return joined([[(part, "muted")] for part in parts], " · ")

    @property
    def _limit(self) -> int | None:
        session = self.snapshot.session
        return context.limit(session) if session else None

    @property
    def _peak(self) -> int:
        return max((point.context or 0 for point in self.curve), default=0)

    def lines(self, width: int) -> list[Line]:
        points = [point for point in self.curve if point.context is not None]
        if not points or (across := width - AXIS) < 1:
            return []
        top = self._limit or self._peak or 1
        # Where responses outnumber columns, a column shows the fullest of its own.
        starts = [column * len(points) // across for column in range(across + 1)]
        heights = [
            max(point.context or 0 for point in points[first : max(last, first + 1)]) / top * self.rows
            for first, last in pairwise(starts)
        ]
        chart = self._area(heights, top)
        outputs = [output for output in self.snapshot.contents.largest if self._is_noticeable(output)]
        outputs = outputs[: clamp(width // FOR_A_NAME, 1, MARKED)]
        moments = [(_arrival(output), (str(rank), "warn bold")) for rank, output in enumerate(outputs, 1)]
        moments += [(point.at, ("▼", "accent")) for point in self.curve if point.compaction]
        if not moments:
            return chart
        marks = [(" ", "")] * across
        for at, mark in moments:
            if at is not None:
                following = bisect_left(points, at, key=lambda point: point.at)
                marks[_free_place(marks, min(bisect_left(starts, following), across - 1))] = mark
        return [*chart, [(" " * AXIS, ""), *marks], *_legend(outputs, width)]

    def _is_noticeable(self, output: Item) -> bool:
        return output.size.tokens is None or output.size.tokens >= self._peak * LEAST_MARKED

    def _area(self, heights: list[float], top: int) -> list[Line]:
        """`heights` are in rows. However low, a column shows."""
        lines = []
        for row in reversed(range(self.rows)):
            blocks = [_block(max(height, 1 / 8) - row) for height in heights]
            if row < self.rows - 1:
                lines.append([(" " * AXIS, ""), ("".join(blocks), "area")])
                continue
            sky = ("▔", "faint") if self._limit else (" ", "")
            cells = [sky if block == " " else (block, "area") for block in blocks]
            lines.append([(text.count(top).ljust(AXIS), "muted"), *cells])
        return lines


def _block(filled: float) -> str:
    eighths = min(round(filled * 8), 8)
    return figures.BLOCKS[eighths - 1] if eighths > 0 else " "


def _free_place(marks: Line, column: int) -> int:
    """The nearest with a gap on either side, so that 1 and 2 don't read as 12."""

    def is_free(place: int) -> bool:
        return all(mark == " " for mark, _ in marks[max(place - 1, 0) : place + 2])

    by_distance = sorted(range(len(marks)), key=lambda place: (abs(place - column), -place))
    return next(filter(is_free, by_distance[:5]), column)


def _arrival(output: Item) -> float | None:
    if isinstance(output.source, Call):
        return done_at(output.source)
    told = [run for run in output.source.recent if run.injected_chars]
    return max(told, key=lambda run: run.injected_chars).at if told else None


def _legend(outputs: list[Item], width: int) -> list[Line]:
    parts = []
    for rank, output in enumerate(outputs, 1):
        source = output.source
        name = (
            f"{source.label or source.name} {figures.call_summary(source)}"
            if isinstance(source, Call)
            else source.name
        )
        part = [(f"{rank} ", "warn bold"), (f"{output.size} ", ""), (name, "muted")]
        parts.append(fit(part, min(width_of(part), (width + 2) // len(outputs) - 2)))
    return [joined(parts)] if parts else []
