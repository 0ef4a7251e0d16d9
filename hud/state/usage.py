"""Tokens, context, cost and tasks."""

import math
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
    session.requested_at = max(event.at, session.requested_at)
    if event.subagent:
        return
    if event.model:
        session.model = event.model
        session.sources.records_model = True
    if event.context is not None and event.at >= session.compacted_at:
        session.context = event.context


def compact(session: Session, changes: RowChanges, event: events.Compacted) -> None:
    if event.subagent:
        return
    key = f"compaction {event.at}"
    changes.responses[key] = Response(key, event.at, compaction=True)
    if event.at >= session.compacted_at:
        session.compacted_at = event.at
        session.context = event.context


def report(session: Session, changes: RowChanges, event: events.UsageReported) -> None:
    if event.cost_usd is not None and event.at >= session.cost_at:
        session.cost_usd = event.cost_usd
        session.cost_at = event.at
    session.limits |= event.limits
    for name in event.limits:
        session.resets_at.pop(name, None)
    session.resets_at |= event.resets_at


def change_tasks(session: Session, changes: RowChanges, event: events.TasksChanged) -> None:
    tasks = event.tasks if event.whole else session.tasks | event.tasks
    session.tasks = {id: status for id, status in tasks.items() if status not in ("deleted", "cancelled")}
    titles = session.task_titles | event.titles
    session.task_titles = {id: title for id, title in titles.items() if id in session.tasks}


def cost_is_old(session: Session) -> bool:
    """A request has come since the client told the cost. A status line tells it again after each."""
    return session.cost_usd is not None and session.requested_at > session.cost_at


def current_limits(session: Session, now: float) -> dict[str, float]:
    """The rate limits, without those whose window has been reset since they were told."""
    return {
        name: used for name, used in session.limits.items() if now < session.resets_at.get(name, math.inf)
    }


def active_task(session: Session) -> str:
    """The title of the first task that is in progress."""
    for id, status in session.tasks.items():
        if status == "in_progress":
            return session.task_titles.get(id, "")
    return ""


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
        context=None if event.subagent else event.context,  # the chart is the main agent's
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
