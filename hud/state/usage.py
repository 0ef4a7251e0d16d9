"""Tokens, context, cost and tasks."""

from typing import NamedTuple

from hud import events
from hud.state.changes import RowChanges
from hud.state.model import Response, Session


class TaskProgress(NamedTuple):
    done: int
    total: int


def count_tokens(session: Session, changes: RowChanges, event: events.TokensUsed) -> None:
    earlier = changes.find_response(event.key)
    response = _response(event)
    if earlier and (event.cumulative or _is_repeat(response, earlier)):
        return
    if event.cumulative:
        _subtract_counted(session, response)
    changes.responses[event.key] = response
    session.input_tokens = (session.input_tokens or 0) + response.input
    session.output_tokens = (session.output_tokens or 0) + response.output
    if earlier:
        session.input_tokens -= earlier.input
        session.output_tokens -= earlier.output
    session.attribution.has_transcript = True
    if event.model and not event.subagent:
        session.model = event.model
        session.sources.records_model = True
    if event.context is not None:
        session.context = event.context


def compact(session: Session, changes: RowChanges, event: events.Compacted) -> None:
    key = f"compaction {event.at}"
    changes.responses[key] = Response(key, event.at, compaction=True)
    session.context = None


def report(session: Session, changes: RowChanges, event: events.UsageReported) -> None:
    if event.cost_usd is not None:
        session.cost_usd = event.cost_usd
    session.limits |= event.limits


def change_tasks(session: Session, changes: RowChanges, event: events.TasksChanged) -> None:
    tasks = event.tasks if event.whole else session.tasks | event.tasks
    session.tasks = {id: status for id, status in tasks.items() if status not in ("deleted", "cancelled")}


def task_progress(session: Session) -> TaskProgress:
    statuses = list(session.tasks.values())
    return TaskProgress(statuses.count("completed"), len(statuses))


def context_percent(session: Session) -> int | None:
    """None unless both figures are known and fit together."""
    if session.context is None or not session.window or session.context > session.window:
        return None
    return int(session.context * 100 / session.window + 0.5)


def _response(event: events.TokensUsed) -> Response:
    return Response(
        key=event.key,
        at=event.at,
        input=event.input,
        output=event.output,
        context=event.context,
        model=event.model,
        subagent=event.subagent,
        kinds=event.kinds,
        partial=event.partial,
    )


def _is_repeat(response: Response, earlier: Response) -> bool:
    """A response is recorded again as it grows, and a copy may be of an earlier stage."""
    has_finished = earlier.partial and not response.partial
    return response.input == earlier.input and response.output <= earlier.output and not has_finished


def _subtract_counted(session: Session, response: Response) -> None:
    total_input = response.input
    total_output = response.output
    if total_input >= session.counted_input:  # else the client began its count again
        response.input -= session.counted_input
        response.output = max(total_output - session.counted_output, 0)
    session.counted_input = total_input
    session.counted_output = total_output
