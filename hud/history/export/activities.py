"""A session as timed pieces of work, which the table and both trace formats are made from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from hud.base import text
from hud.history import turn_time
from hud.history.store import History
from hud.state import actors, pairing, sizes, spans
from hud.state.attribution import hook_names
from hud.state.attribution.model import HookRun
from hud.state.model import Actor, Call, Session, Turn

TITLE_WIDTH = 80
_ATTRIBUTES = (
    "turn name summary status duration_ms estimated output_chars tokens tokens_estimated subagent actor"
)


class Activity(NamedTuple):
    kind: Literal["turn", "tool", "wait", "hook", "subagent", "command", "agent", "request"]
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
    tokens: int | None = None  # of a call's result
    tokens_estimated: bool | None = None
    call: str = ""  # its id, if the client gave it one
    error: str = ""
    subagent: str = ""  # whose work it is; for an actor, who launched it
    actor: str = ""  # the id of the one whose life this is

    @property
    def title(self) -> str:
        words = self.name if self.kind == "hook" else f"{self.name} {self.summary}"
        return text.cut_middle(text.one_line(words), TITLE_WIDTH)

    @property
    def attributes(self) -> dict[str, str | float | int | bool]:
        values = {name: getattr(self, name) for name in _ATTRIBUTES.split()}
        return {name: value for name, value in values.items() if value not in (None, "")}


def activities(history: History, session: Session) -> Iterator[Activity]:
    """An actor comes before its calls."""
    for turn in history.turns(session.id):
        yield _of_turn(turn, session)
    for actor in history.actors(session.id):
        yield _of_actor(actor, session)
    for call in history.every_call(session.id):
        yield from _of_call(call, session)
    for run in history.runs(session.id):
        yield _of_run(run)


def _of_turn(turn: Turn, session: Session) -> Activity:
    end = turn_time.end_of(session, turn, session.updated_at)
    has_known_end = turn.outcome not in ("", "unknown")
    return Activity(
        kind="turn",
        number=turn.number,
        turn=turn.number,
        name=f"turn {turn.number}",
        summary=turn.prompt,
        status=turn.outcome or "running",
        start=turn.started_at,
        end=end,
        duration_ms=(end - turn.started_at) * 1000 if has_known_end else None,
        error=turn.error,
    )


def _of_actor(actor: Actor, session: Session) -> Activity:
    end = actor.ended_at or session.updated_at
    start = actor.started_at or end
    return Activity(
        kind=actor.kind,
        number=actor.number,
        turn=actor.turn,
        name=actor.role or actor.kind,
        summary=actor.title,
        status=actor.status,
        start=start,
        end=max(end, start),
        duration_ms=actors.duration_ms(actor),
        estimated=actor.estimated,
        subagent=actor.parent,
        actor=actor.id,
    )


def _of_call(call: Call, session: Session) -> Iterator[Activity]:
    end = call.ended_at or session.updated_at
    if call.finished_at and not call.task:
        end = call.finished_at
    start = call.started_at or end
    if call.duration_ms is not None:
        start = end - call.duration_ms / 1000
    for span in spans.call_spans(call):
        if span.share == "waiting":
            yield _of_wait(call, span.start, max(span.end or end, span.start), span.estimated)
    size = sizes.of_result(call)
    yield Activity(
        kind="tool",
        number=call.number,
        turn=call.turn,
        name=call.name,
        summary=call.summary,
        status=call.status,
        start=start,
        end=max(end, start),
        duration_ms=call.duration_ms,
        estimated=call.estimated,
        output_chars=call.output_chars,
        tokens=size.tokens,
        tokens_estimated=None if size.tokens is None else size.estimated,
        call=pairing.clients_id(call),
        subagent=call.subagent,
    )


def _of_wait(call: Call, start: float, end: float, estimated: bool) -> Activity:
    return Activity(
        kind="wait",
        number=call.number,
        turn=call.turn,
        name="permission",
        summary=call.summary,
        status="ok",
        start=start,
        end=end,
        duration_ms=(end - start) * 1000,
        estimated=estimated,
        subagent=call.subagent,
    )


def _of_run(run: HookRun) -> Activity:
    return Activity(
        kind="hook",
        number=run.number,
        turn=run.turn,
        name=hook_names.of_run(run),
        summary=f"{run.event}: {run.command}",
        status=run.outcome,
        start=spans.run_span(run).start,
        end=run.at,
        duration_ms=run.duration_ms,
        estimated=run.estimated,
        output_chars=run.output_chars,
        error=run.error,
    )
