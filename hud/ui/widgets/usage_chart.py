"""Cost by day, or within a session by turn. Where columns run short, a bar stands for several."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from hud.base import text
from hud.services.usage_levels import Cost, Entry
from hud.ui import figures, usage_words
from hud.ui.lines import Line, Span, first_that_fits, fit, joined
from hud.ui.sizes import MEDIUM, TALL
from hud.ui.widgets.painted import MARGIN
from hud.ui.widgets.panel import TextPanel

AXIS = 10  # columns, for "~$123.45+"
WIDEST_BAR = 8  # columns, with its gap
BETWEEN_LABELS = 3  # columns


class Bar(NamedTuple):
    label: str
    cost: Cost
    is_marked: bool = False  # today, or the chosen turn


class Series(NamedTuple):
    unit: str
    bars: list[Bar]


class Days(NamedTuple):
    costs: Mapping[date, Cost]
    first: date
    last: date
    today: date

    def series(self, most: int) -> Series:
        days = [self.first + timedelta(days=step) for step in range((self.last - self.first).days + 1)]
        if len(days) <= most:
            return self._grouped("by day", days, lambda day: day)
        weeks = self._grouped("by week", days, lambda day: day - timedelta(days=day.weekday()))
        if len(weeks.bars) <= most:
            return weeks
        months = self._grouped("by month", days, lambda day: day.replace(day=1))
        return months._replace(bars=months.bars[-most:])

    def _grouped(self, unit: str, days: list[date], start_of: Callable[[date], date]) -> Series:
        bars = []
        for start, group in groupby(days, start_of):
            cost = _sum([self.costs[day] for day in group if day in self.costs])
            label = f"{start:%b %Y}" if unit == "by month" else usage_words.day(start, self.today)
            bars.append(Bar(label, cost, start == start_of(self.today)))
        return Series(unit, bars)


class Turns(NamedTuple):
    entries: Sequence[Entry]
    chosen: str = ""

    def series(self, most: int) -> Series:
        each = max(math.ceil(len(self.entries) / most), 1)
        bars = []
        for first in range(0, len(self.entries), each):
            turns = self.entries[first : first + each]
            is_marked = any(turn.key == self.chosen for turn in turns)
            bars.append(Bar(turns[0].key, _sum([turn.cost for turn in turns]), is_marked))
        return Series("by turn" if each == 1 else f"{each} turns", bars)


class UsageChart(TextPanel):
    title = "Usage"
    is_whole = False  # the logs have been read to their ends

    _span = ""
    _whole: Entry | None = None
    _data: Days | Turns | None = None

    def plot(self, span: str, whole: Entry, data: Days | Turns | None) -> None:
        self._span = span
        self._whole = whole
        if data != self._data:
            self._data = data
            self.forget_lines()
        self.place(0, 0)

    def subtitle(self) -> Line:
        if self._whole is None or not self._whole.tokens:
            return [(self._span, "muted")]
        span = [(self._span, "muted")]
        figure, style = usage_words.cost(self._whole.cost)
        cost = [(figure, f"{style} bold")]
        if not self.is_whole:
            cost.append((" so far", "warn"))
        tokens = [(f"{text.count(self._whole.tokens)} tokens", "muted")]
        today = self._today()
        room = self.outer_size.width - len(self.title) - 3 * MARGIN
        choices = ([span, cost, tokens, today], [span, cost, today], [span, cost])
        return first_that_fits(room, *(joined(parts, " · ") for parts in choices))

    def _today(self) -> Line:
        if isinstance(self._data, Days) and (cost := self._data.costs.get(self._data.today)):
            return [("today ", "muted"), usage_words.cost(cost)]
        return []

    @property
    def _rows(self) -> int:
        """Of bars."""
        if self.app.size.height >= TALL:
            return 5
        if self.app.size.height >= MEDIUM:
            return 2
        return 0

    def lines(self, width: int) -> list[Line]:
        across = width - AXIS
        if self._data is None or not self._rows or across < 1:
            return []
        series = self._data.series(across)
        if not series.bars:
            return []
        step = min(across // len(series.bars), WIDEST_BAR)
        top = max(series.bars, key=lambda bar: bar.cost.usd or 0).cost
        axis = [usage_words.cost(top)[0] if top.usd else "", *[""] * (self._rows - 1)]
        lines = []
        for label, row in zip(axis, reversed(range(self._rows)), strict=True):
            cells = [self._cell(bar, top.usd or 1, row, step) for bar in series.bars]
            lines.append([*fit([(label, "muted")], AXIS), *cells])
        return [*lines, [*fit([(series.unit, "muted")], AXIS), _labels(series.bars, step, across)]]

    def _cell(self, bar: Bar, top: float, row: int, step: int) -> Span:
        thickness = max(step - 1, 1)
        if not bar.cost.usd:
            if row:
                return " " * step, ""
            if bar.cost.has_unpriced:
                return "?".center(thickness).ljust(step), "warn"
            return "·".center(thickness).ljust(step), "faint"
        height = max(round(bar.cost.usd / top * self._rows * 8), 1)  # in eighths of a row
        eighths = min(height - row * 8, 8)
        block = figures.BLOCKS[eighths - 1] if eighths > 0 else " "
        return (block * thickness).ljust(step), "accent" if bar.is_marked else "area"


def _labels(bars: Sequence[Bar], step: int, across: int) -> Span:
    """Each begins under its bar, at even intervals."""
    every = math.ceil((max(len(bar.label) for bar in bars) + BETWEEN_LABELS) / step)
    words = ""
    for place in range(0, len(bars), every):
        longer = words.ljust(place * step) + bars[place].label
        if len(longer) <= across:
            words = longer
    return words, "muted"


def _sum(costs: Sequence[Cost]) -> Cost:
    priced = [cost.usd for cost in costs if cost.usd is not None]
    estimated = any(cost.estimated for cost in costs)
    return Cost(sum(priced) if priced else None, estimated, any(cost.has_unpriced for cost in costs))
