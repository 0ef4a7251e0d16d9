"""A session as timed pieces of work, which the table and both trace formats are made from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hud.base import text
from hud.history.store import History
from hud.state import hook_runs, spans
from hud.state.model import Call, Session


class Activity(NamedTuple):
    kind: Literal["turn", "tool", "wait", "hook"]
    number: int
    turn: int
    name: str
    summary: str
    status: str
    start: float
    end: float
    duration_ms: float | None  # None where unknown: then `start` and `end` only place it
    estimated: bool = False
    output_chars: int | None = None
    subagent: str = ""

    @property
    def title(self) -> str:
        return text.cut_middle(
            text.one_line(self.name if self.kind == "hook" else f"{self.name} {self.summary}"), 80
        )

    @property
    def attributes(self) -> dict[str, str | float | int | bool]:
        names = "turn", "name", "summary", "status", "duration_ms", "estimated", "output_chars", "subagent"
        return {name: value for name in names if (value := getattr(self, name)) not in (None, "")}


def activities(history: History, session: Session) -> Iterator[Activity]:
    for turn in history.turns(session.id):
        number, start, end = (
            turn.number,
            turn.started_at,
            turn.ended_at or max(session.updated_at, turn.started_at),
        )
        ms = None if turn.outcome in ("", "unknown") else (end - start) * 1000
        yield Activity(
            "turn", number, number, f"turn {number}", turn.prompt, turn.outcome or "running", start, end, ms
        )
    for call in history.every_call(session.id):
        yield from _of_call(call, session)
    for run in history.runs(session.id):
        yield Activity(
            "hook",
            run.number,
            run.turn,
            hook_runs.short_name(run.command),
            f"{run.event}: {run.command}",
            run.outcome,
            spans.run_span(run).start,
            run.at,
            run.duration_ms,
            run.estimated,
            run.output_chars,
        )


def _of_call(call: Call, session: Session) -> Iterator[Activity]:
    end = call.finished_at or call.ended_at or session.updated_at
    start = call.started_at or end if call.duration_ms is None else end - call.duration_ms / 1000
    tool = Activity(
        "tool", call.number, call.turn, call.name, call.summary, call.status, start, max(end, start), None
    )
    for span in spans.call_spans(call):
        if span.share == "waiting":
            until = max(span.end or end, span.start)
            ms = (until - span.start) * 1000
            wait = tool._replace(kind="wait", name="permission", status="ok", start=span.start, end=until)
            yield wait._replace(duration_ms=ms, estimated=span.estimated)
    yield tool._replace(
        duration_ms=call.duration_ms,
        estimated=call.estimated,
        output_chars=call.output_chars,
        subagent=call.subagent,
    )
