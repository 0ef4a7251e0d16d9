"""A session's turns, each call drawn where it falls in its turn."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import overload

from hud import agents
from hud.base.text import one_line, plural
from hud.history.timeline import CallRow, Page, Row, TurnRow
from hud.state import spans
from hud.state.attribution.hook_names import short_name
from hud.state.attribution.model import HookRun
from hud.state.model import Turn
from hud.ui import figures
from hud.ui.lines import Line, Span, fit, flush_right, joined, spread, width_of
from hud.ui.widgets.panel import Panel
from hud.ui.widgets.tools import Calls, call_words

Stretch = tuple[str, float, float]  # a key of `_LOOKS`, from, until

_LOOKS = {share: (glyph, style) for share, (_, glyph, style) in figures.SHARES.items()}
_LOOKS["subagent"] = ("╌", "size")
_TIME = 7


class Window(Sequence[Row | None]):
    """All the rows, of which only one page is at hand."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def __len__(self) -> int:
        return self.page.total

    @overload
    def __getitem__(self, index: int) -> Row | None: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row | None]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row | None] | None:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        place = range(len(self))[index] - self.page.first
        return self.page.rows[place] if 0 <= place < len(self.page.rows) else None


class Waterfall(Panel[Row | None]):
    title = "Timeline"
    remark: Sequence[tuple[str, str]] = ()

    def subtitle(self) -> Line:
        return list(self.remark)

    def lead(self, item: Row | None, width: int) -> Line:
        if item is None:
            return []
        if isinstance(item, TurnRow) and item.part == "prompt":
            return self._heading(item, width)
        across = width * 3 // 10 if width < 70 else width // 2
        now = self.snapshot.now
        if isinstance(item, CallRow):
            turn, stretches, time = item.turn, _of_call(item, now), figures.call_time(item.call, now)
        else:
            turn, stretches, time = item, _of_edge(item), _edge_time(item)
        room = width - across - 2 - max(width_of([time]), _TIME)
        words = (
            call_words(Calls([item.call], bool(item.call.subagent)), room, 5)
            if isinstance(item, CallRow)
            else _edge_words(item)
        )
        bar = _bar(stretches, turn.turn.started_at, turn.split.total, across)
        return [*fit(words, room), (" ", ""), *flush_right([time], _TIME), (" ", ""), *bar]

    def _heading(self, row: TurnRow, width: int) -> Line:
        turn = row.turn
        left = [(f"{turn.number} ", "accent bold"), (one_line(turn.prompt) or "(no prompt kept)", "bold")]
        right = joined(
            [
                figures.split_legend(row.split, glyphs=True) * (width >= 130),
                [(figures.clock(turn.started_at), "muted")] * (width >= 70),
                self._checkpoint(turn),
                [(figures.duration(row.split.total * 1000), "bold")],
            ]
        )
        return [(text, f"bar {style}") for text, style in spread(left, right, width)]

    def _checkpoint(self, turn: Turn) -> Line:
        if (id := turn.checkpoint_after or turn.checkpoint_before) is None:
            return []
        kept = [each for each in self.snapshot.checkpoints if each.id == id and each.verdict is not None]
        return joined([[(f"#{id}", "accent")], [*map(figures.verdict, kept)]], " ")


def _edge_words(row: TurnRow) -> Line:
    word = "prompt" if row.part == "start" else row.turn.outcome or "working"
    names = list(dict.fromkeys(short_name(run.command) for run in _edge_runs(row)))
    hooks = ", ".join(names) if len(names) < 3 else plural(len(names), "hook")
    return [("◆ ", "faint"), (f"{word} ", "muted"), (hooks, "hook")]


def _edge_runs(row: TurnRow) -> list[HookRun]:
    """The hooks that held up the prompt, or those that held up the stop."""
    return [run for run in row.runs if _is_stop(run.event) == (row.part == "end")]


@cache
def _is_stop(event: str) -> bool:
    """Whether any client ends a turn or a subagent with this event."""
    clients = [agents.hook_io(name).events for name in agents.NAMES]
    return any(event in (*names.turn_ends, names.subagent_stop) for names in clients)


def _edge_time(row: TurnRow) -> Span:
    timed = [run for run in _edge_runs(row) if run.duration_ms is not None]
    slowest = max(timed, key=lambda run: run.duration_ms or 0, default=None)
    return figures.duration(slowest.duration_ms, slowest.estimated) if slowest else "", "hook"


def _of_edge(row: TurnRow) -> Iterator[Stretch]:
    turn = row.turn
    if row.part == "end":
        yield "rest", row.calls_until, turn.ended_at or turn.started_at + row.split.total
    for run in _edge_runs(row):
        yield "hooks", spans.run_span(run).start, run.at


def _of_call(row: CallRow, now: float) -> Iterator[Stretch]:
    """Later stretches are drawn over earlier ones."""
    call = row.call
    if row.model_since is not None and call.started_at is not None:
        yield "rest", row.model_since, call.ran_from or call.started_at
    if call.spawned and call.started_at is not None:
        yield "subagent", call.started_at, call.ended_at or now
    for span in (*map(spans.run_span, row.runs), *spans.call_spans(call)):
        yield span.share, span.start, span.end or now


def _bar(stretches: Iterator[Stretch], start: float, length: float, width: int) -> Line:
    cells, scale = [(" ", "")] * width, width / (length or 1)
    for kind, since, until in stretches:
        first, last = round((since - start) * scale), round((until - start) * scale)
        if kind == "tools":  # however quick, it shows where it ran
            first = min(first, width - 1)
            last = max(last, first + 1)
        for cell in range(max(first, 0), min(last, width)):
            cells[cell] = _LOOKS[kind]
    return cells
