"""The latest tool calls, newest first: subagents nested, repeated reads folded, running hooks on top."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from hud.base import text
from hud.state.attribution.model import RunningHook
from hud.state.model import Call
from hud.ui import figures
from hud.ui.lines import Line, fit, flush_right, path_end, spread, width_of
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.panel import Panel

NOTICEABLE_HOOK_MS = 500
NOTICEABLE_WAIT = 0.5  # seconds: a hook that comes and goes sooner would only make the list jump


class Calls(NamedTuple):
    calls: list[Call]  # one, or a run of reads, newest first
    nested: bool = False


class Tools(Panel[Calls | RunningHook]):
    title = "Tools"
    empty = "No tool calls yet."

    def collect(self, snapshot: Snapshot) -> list[Calls | RunningHook]:
        running = snapshot.session.running_hooks.values() if snapshot.session else ()
        hooks = [hook for hook in running if snapshot.now - hook.since >= NOTICEABLE_WAIT]
        return [*hooks, *_rows(snapshot.calls[::-1])]

    @property
    def has_heading(self) -> bool:
        return not self.is_in_a_strip

    def identity(self, item: Calls | RunningHook) -> str:
        return item.calls[-1].id if isinstance(item, Calls) else item.name

    def subtitle(self) -> Line:
        session = self.snapshot.session
        return [(f"{session.calls:,}", "muted")] if session and session.calls else []

    def lead(self, item: Calls | RunningHook, width: int) -> Line:
        now = self.snapshot.now
        if isinstance(item, RunningHook):
            left = [("▶ ", "hook"), *fit([("hook", "hook")], _label_width(width)), (f" {item.name}", "")]
            return spread(left, [("~" * item.estimated + figures.timer(item.since, now), "hook")], width)
        call = item.calls[0]
        right = [figures.call_time(call, now) if len(item.calls) == 1 else _total_time(item.calls)]
        if width >= 60:
            right = flush_right(right, 6)
        if width >= 70:
            sizes = [each.output_chars for each in item.calls if each.output_chars is not None]
            size = [(text.count(sum(sizes)), "muted")] if sizes else []
            right = [*right, *flush_right(size, 6)]
        if (hook_ms := sum(each.hook_ms for each in item.calls)) >= NOTICEABLE_HOOK_MS:
            figure = figures.duration(hook_ms, any(each.hook_estimated for each in item.calls))
            right = [(f"hooks {figure} " if width >= 60 else f"+{figure} ", "hook"), *right]
        return spread(call_words(item, width - width_of(right) - 1, _label_width(width)), right, width)


def call_words(row: Calls, width: int, label_width: int) -> Line:
    call, count = row.calls[0], len(row.calls)
    label = [(call.label or call.name or "?", "bold" if call.status == "running" else "")]
    line = [("└ " * row.nested, "faint"), figures.call_mark(call), (" ", "")]
    line += [*fit(label, max(label_width, min(width_of(label), width // 3))), (" ", "")]
    summary = call.summary
    if count > 1:
        line.append((f"×{count} ", "accent"))
        summary = _common_place([each.summary for each in row.calls])
    if call.kind in ("read", "write"):
        summary = path_end(summary, width - width_of(line))
    return [*line, (summary, "" if call.status == "running" else "muted")]


def _label_width(width: int) -> int:
    return 5 if width < 60 else 7


def _rows(calls: Sequence[Call]) -> Iterator[Calls]:
    """A subagent's calls stand under the call that launched it. What still runs stays in sight, on top."""
    launched = {call.spawned for call in calls if call.spawned}
    children: dict[str, list[Call]] = {}
    for call in calls:
        children.setdefault(call.subagent if call.subagent in launched else "", []).append(call)

    def family(parent: str) -> Iterator[Calls]:
        siblings = children.pop(parent, [])
        for row in _folded(sorted(siblings, key=lambda call: not is_busy(call))):
            yield row
            if row.calls[0].spawned:
                yield from family(row.calls[0].spawned)

    def is_busy(call: Call) -> bool:
        below = children.get(call.spawned, ()) if call.spawned else ()
        return any(each.status == "running" for each in (call, *below))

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
