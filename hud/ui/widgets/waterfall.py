"""A session's turns: the main agent's calls and then a lane for each actor, on the turn's time axis."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple, overload

from hud import agents
from hud.base.text import one_line, plural
from hud.history.time_axis import Axis
from hud.history.timeline import ActorRow, CallRow, Page, Row, TurnRow, done_at
from hud.state import spans
from hud.state.attribution.hook_names import of_run
from hud.state.attribution.model import HookRun
from hud.state.model import Turn
from hud.ui import figures
from hud.ui.actor_words import actor_time, actor_words
from hud.ui.lines import Line, Span, fit, flush_right, joined, spread, width_of
from hud.ui.widgets.panel import Panel
from hud.ui.widgets.tools import Calls, call_words

_LOOKS = {share: (glyph, style) for share, (_, glyph, style) in figures.SHARES.items()}
_LOOKS |= {"actor": ("╌", "size"), "idle": ("·", "muted")}
_GOES_ON = ("›", "size")
_TIME = 7
_DEEPEST = 4  # lanes below that are indented no further
_BEFORE_A_MATCH = 10  # characters


class Stretch(NamedTuple):
    kind: str  # a key of `_LOOKS`
    start: float
    end: float


class _Drawn(NamedTuple):
    axis: Axis
    stretches: Iterable[Stretch]  # later ones are drawn over earlier ones
    time: Span
    goes_on: bool = False  # past the end of the axis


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
    sought = ""  # a long prompt or reply is shown from where it has this text

    def subtitle(self) -> Line:
        return list(self.remark)

    def lead(self, item: Row | None, width: int) -> Line:
        if item is None:
            return []
        if isinstance(item, TurnRow) and item.part == "prompt":
            return self._heading(item, width)
        across = width * 3 // 10 if width < 70 else width * 2 // 5
        drawn = self._drawn(item)
        room = width - across - 2 - max(width_of([drawn.time]), _TIME)
        words = fit(self._words(item, room), room)
        return [*words, (" ", ""), *flush_right([drawn.time], _TIME), (" ", ""), *_bar(drawn, across)]

    def _drawn(self, row: Row) -> _Drawn:
        now = self.snapshot.now
        if isinstance(row, TurnRow):
            return _Drawn(row.axis, _of_edge(row), _edge_time(row))
        axis = row.turn.axis
        if isinstance(row, CallRow):
            if row.call.task:  # its lane has the work, and the time
                return _Drawn(axis, _of_call(row, now), ("launch", "muted"))
            return _Drawn(axis, _of_call(row, now), figures.call_time(row.call, now))
        actor = row.actor
        life = []
        if actor.started_at is not None:
            life.append(Stretch("actor", actor.started_at, actor.ended_at or now))
        goes_on = actor.status == "running" or (actor.ended_at or 0) > axis.end
        return _Drawn(axis, life, actor_time(actor, row.launcher, self.snapshot), goes_on)

    def _words(self, row: Row, room: int) -> Line:
        if isinstance(row, TurnRow):
            return self._edge_words(row, room)
        guide = [("│ " * min(row.depth, _DEEPEST), "faint")]
        room -= width_of(guide)
        if isinstance(row, ActorRow):
            words = actor_words(row.actor, row.launcher, room)
            reply = self._excerpt(row.actor.reply, room - width_of(words))
            if reply and room - width_of(words) > _BEFORE_A_MATCH:
                words += [(" ‹ ", "faint"), (reply, "muted")]
            return [*guide, *words]
        words = call_words(Calls([row.call]), room, 5)
        result = figures.call_result(row.call) if room >= 36 and not row.call.task else []
        return [*guide, *spread(words, result, room)]

    def _edge_words(self, row: TurnRow, room: int) -> Line:
        names = list(dict.fromkeys(of_run(run) for run in _edge_runs(row)))
        hooks = [(", ".join(names) if len(names) < 3 else plural(len(names), "hook"), "hook")]
        if row.part == "start":
            return [("◆ ", "faint"), ("prompt ", "muted"), *hooks]
        turn = row.turn
        style = "bad" if turn.outcome == "error" else "muted"
        left = [("◆ ", "faint"), (f"{turn.outcome or 'working'} ", style)]
        said = turn.error if turn.outcome == "error" else turn.reply
        if turn.is_open or not said:
            return [*left, *hooks]
        left.append((self._excerpt(said, room // 2), ""))
        if not names or room < 36:
            return left
        return spread(left, fit(hooks, min(width_of(hooks), room // 4)), room)

    def _excerpt(self, words: str, room: int) -> str:
        words = one_line(words)
        place = words.lower().find(self.sought.lower())
        if place <= _BEFORE_A_MATCH or place + len(self.sought) < room:
            return words
        return "…" + words[place - _BEFORE_A_MATCH :]

    def _heading(self, row: TurnRow, width: int) -> Line:
        turn = row.turn
        parts = []
        if width >= 110:
            parts.append(figures.split_legend(row.split, glyphs=True))
        if width >= 70 and turn.paused >= 1:
            parts.append([("· paused ", "muted"), (figures.duration(turn.paused * 1000), "")])
        if width >= 70:
            parts.append([(figures.clock(turn.started_at), "muted")])
        parts += [self._checkpoint(turn), [(figures.duration(row.split.total * 1000), "bold")]]
        right = joined(parts)
        number = f"{turn.number} "
        prompt = self._excerpt(turn.prompt, width - width_of(right) - len(number) - 2)
        left = [(number, "accent bold"), (prompt or "(no prompt kept)", "bold")]
        return [(text, f"bar {style}") for text, style in spread(left, right, width)]

    def _checkpoint(self, turn: Turn) -> Line:
        if (id := turn.checkpoint_after or turn.checkpoint_before) is None:
            return []
        kept = [each for each in self.snapshot.checkpoints if each.id == id and each.verdict is not None]
        return joined([[(f"#{id}", "accent")], [*map(figures.verdict, kept)]], " ")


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
    if row.part == "end":
        for wait in row.axis.waits:
            yield Stretch("idle", wait.start, wait.end)
        yield Stretch("rest", row.calls_until, row.turn.ended_at or row.axis.end)
    for run in _edge_runs(row):
        yield Stretch("hooks", spans.run_span(run).start, run.at)


def _of_call(row: CallRow, now: float) -> Iterator[Stretch]:
    call = row.call
    if call.started_at is not None:
        if row.model_since is not None:
            yield Stretch("rest", row.model_since, call.ran_from or call.started_at)
        if call.spawned and call.task:
            yield Stretch("tools", call.started_at, done_at(call) or call.started_at)
        elif call.spawned:
            yield Stretch("idle", call.started_at, call.ended_at or now)
    for span in (*map(spans.run_span, row.runs), *spans.call_spans(call)):
        yield Stretch(span.share, span.start, span.end or now)


def _bar(drawn: _Drawn, width: int) -> Line:
    cells = [(" ", "")] * width
    for kind, start, end in drawn.stretches:
        first = round(drawn.axis.place(start) * width)
        last = round(drawn.axis.place(end) * width)
        if kind in ("tools", "actor"):  # however quick, it shows where it ran
            first = min(first, width - 1)
            last = max(last, first + 1)
        for cell in range(max(first, 0), min(last, width)):
            cells[cell] = _LOOKS[kind]
    if drawn.goes_on and cells:
        cells[-1] = _GOES_ON
    return [(glyph * len(list(run)), style) for (glyph, style), run in groupby(cells)]
