"""The latest calls that have ended, newest first: a subagent's under its launch, repeated reads folded."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hud.state import sizes
from hud.state.model import Call
from hud.ui import figures
from hud.ui.lines import Line, Span, fit, flush_right, joined, path_end, spread, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel

NOTICEABLE_HOOK_MS = 500
SIZES_FROM = 70  # columns
LEAST_FOR_A_COMMAND = 16  # columns, beside its description


class Calls(NamedTuple):
    calls: list[Call]  # one, or a run of reads, newest first
    nested: bool = False


class Tools(Panel[Calls]):
    title = "Tools"

    def collect(self, snapshot: Snapshot) -> list[Calls]:
        self.empty = "None has ended yet." if snapshot.calls else "No tool calls yet."
        return list(_rows(snapshot.calls[::-1]))

    @property
    def has_heading(self) -> bool:
        return not self.is_in_a_strip

    def height_wanted(self, width: int) -> int:
        if self.is_in_a_strip and not self.items:
            return 0
        return super().height_wanted(width)

    def identity(self, item: Calls) -> str:
        return item.calls[-1].id

    def subtitle(self) -> Line:
        session = self.snapshot.session
        return [(f"{session.calls:,}", "muted")] if session and self.items else []

    def column_titles(self, width: int) -> str:
        return "time tokens" if width >= SIZES_FROM else ""

    def lead(self, item: Calls, width: int) -> Line:
        call = item.calls[0]
        if call.status == "running":  # the Now block has it, so here it only heads its subagent's calls
            start = row_start(("·", "muted"), (call.label, "muted"), width, item.nested)
            return [*start, (figures.call_summary(call), "muted")]
        right = joined(
            [_hook_time(item.calls, width), figures.call_result(call), self._cost(item, width)], " "
        )
        return spread(call_words(item, width - width_of(right) - 1, label_width(width)), right, width)

    def _cost(self, item: Calls, width: int) -> Line:
        """Its time, and where there is room the size of its output."""
        if len(item.calls) == 1:
            time = figures.call_time(item.calls[0], self.snapshot.now)
        else:
            time = _total_time(item.calls)
        line = flush_right([time], 6 if width >= 56 else 5)
        if width < SIZES_FROM:
            return line
        size = sizes.of_results(item.calls)
        figure = [] if size.tokens is None else [(str(size), "muted")]
        return [*line, *flush_right(figure, 7)]


def call_words(row: Calls, width: int, least_for_label: int) -> Line:
    call = row.calls[0]
    is_running = call.status == "running"
    label = (call.label or call.name or "?", "bold" if is_running else "")
    line = _start(figures.call_mark(call), label, least_for_label, width // 3, row.nested)
    summary = figures.call_summary(call)
    if len(row.calls) > 1:
        line.append((f"×{len(row.calls)} ", "accent"))
        summary = _common_place([each.summary for each in row.calls])
    if call.kind in ("read", "write"):
        summary = path_end(summary, width - width_of(line))
    line.append((summary, "" if is_running else "muted"))
    if call.kind == "shell" and summary != call.summary and width - width_of(line) >= LEAST_FOR_A_COMMAND:
        line += [(" · ", "faint"), (call.summary, "muted")]
    return line


def row_start(mark: Span, label: Span, width: int, nested: bool = False) -> Line:
    """For a row that stands among calls."""
    return _start(mark, label, label_width(width), width // 3, nested)


def label_width(width: int) -> int:
    return 5 if width < 60 else 7


def _start(mark: Span, label: Span, least: int, most: int, nested: bool) -> Line:
    branch = [("└ ", "faint")] if nested else []
    room = max(least, min(width_of([label]), most))
    return [*branch, mark, (" ", ""), *fit([label], room), (" ", "")]


def _hook_time(calls: list[Call], width: int) -> Line:
    ms = sum(call.hook_ms for call in calls)
    if ms < NOTICEABLE_HOOK_MS:
        return []
    figure = figures.duration(ms, any(call.hook_estimated for call in calls))
    return [(f"hooks {figure} " if width >= 56 else f"+{figure}", "hook")]


def _rows(calls: Sequence[Call]) -> Iterator[Calls]:
    """A subagent's calls stand under the call that launched it, and those of one still at work come first."""
    launched = {call.spawned for call in calls if call.spawned}
    children: dict[str, list[Call]] = {}
    for call in calls:
        if call.status != "running" or call.spawned:
            children.setdefault(call.subagent if call.subagent in launched else "", []).append(call)

    def family(parent: str) -> Iterator[Calls]:
        siblings = children.pop(parent, [])
        for row in _folded(sorted(siblings, key=lambda call: call.status != "running")):
            call = row.calls[0]
            below = list(family(call.spawned)) if call.spawned else []
            if below or call.status != "running":
                yield row
                yield from below

    yield from family("")
    while children:  # launched by each other, which no client does, but no call may go missing
        yield from family(next(iter(children)))


def _folded(calls: list[Call]) -> list[Calls]:
    rows: list[Calls] = []
    for call in calls:
        last = rows[-1].calls[0] if rows else None
        if (
            last
            and _folds(last)
            and _folds(call)
            and (last.subagent, last.turn) == (call.subagent, call.turn)
        ):
            rows[-1].calls.append(call)
        else:
            rows.append(Calls([call], bool(call.subagent)))
    return rows


def _folds(call: Call) -> bool:
    return call.kind == "read" and call.status == "ok" and not call.spawned


def _common_place(names: list[str]) -> str:
    if len(set(names)) == 1:
        return names[0]
    folders = zip(*(name.split("/")[:-1] for name in names), strict=False)
    folder = "/".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, folders))
    return f"{folder}/" if folder else ", ".join(dict.fromkeys(map(posixpath.basename, reversed(names))))


def _total_time(calls: list[Call]) -> tuple[str, str]:
    known = [call.duration_ms for call in calls if call.duration_ms is not None]
    total = sum(known) if len(known) == len(calls) else None
    return figures.duration(total, any(call.estimated for call in calls)), "muted"
