"""Tokens, context, cost and tasks."""

import math
from typing import NamedTuple

from hud import agents, events
from hud.costs.misses import cache_lifetime
from hud.costs.model import Request
from hud.state import actors, growth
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
    if earlier and earlier.step and earlier.subagent == event.subagent:
        response.step = growth.amend_step(session, changes, earlier.step, event)
    elif not earlier or earlier.subagent != event.subagent:
        response.step = growth.take_step(session, changes, event)
    changes.responses[event.key] = response
    session.input_tokens = (session.input_tokens or 0) + response.input
    session.output_tokens = (session.output_tokens or 0) + response.output
    if earlier:
        session.input_tokens -= earlier.input
        session.output_tokens -= earlier.output
    session.attribution.has_transcript = True
    session.requested_at = max(event.at, session.requested_at)
    if event.context is not None and event.subagent:
        actors.note_context(session, changes, event.subagent, event.context)
    elif not event.subagent:
        _follow_main_agent(session, event)
        _follow_cache(session, response)


def compact(session: Session, changes: RowChanges, event: events.Compacted) -> None:
    if event.subagent:
        actors.note_context(session, changes, event.subagent, event.context)
        growth.add_compaction(session, changes, event)
        return
    key = f"compaction {event.at}"
    if changes.find_response(key) is None:
        growth.add_compaction(session, changes, event)
    changes.responses[key] = Response(key, event.at, compaction=True)
    session.compacted_at = max(event.at, session.compacted_at)
    _resize(session, event.context, event.at)


def report(session: Session, changes: RowChanges, event: events.UsageReported) -> None:
    if event.cost_usd is not None and _is_later_cost(session, event.cost_usd, event.at):
        session.cost_usd = event.cost_usd
        session.cost_at = max(event.at, session.cost_at)
        session.cost_live_in = session.pid if event.live else None
    if event.limits and event.at >= session.limits_at:
        session.limits_at = event.at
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
    """A request has come since the client told the cost, and no status line is about to tell it again."""
    if session.cost_live_in and session.cost_live_in == session.pid:
        return False
    return session.cost_usd is not None and session.requested_at > session.cost_at


def cache_expires_at(session: Session) -> float | None:
    """While the client waits for its user, if it is one whose cache keeps to a lifetime."""
    if session.status not in ("waiting", "idle", "interrupted") or session.context is None:
        return None
    if session.cache_lifetime is None or not agents.client(session.agent).traits.cache_expires:
        return None
    return session.chain.sent_at + session.cache_lifetime


def as_request(response: Response) -> Request:
    """In the form that has a price. Where the kinds of its tokens are unknown, it has none."""
    request = Request(response.key, response.at, fresh=response.input, output=response.output)
    if kinds := response.kinds:
        request.model = response.model or ""
        request.fresh = kinds.fresh
        request.cache_write_5m = kinds.cache_write_5m
        request.cache_write_1h = kinds.cache_write_1h
        request.cache_read = kinds.cache_read
    if response.step:
        request.context = response.step.composition.total
    request.fast = response.fast
    request.searches = response.searches
    return request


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


def _follow_main_agent(session: Session, event: events.TokensUsed) -> None:
    is_consultation = event.context is None and session.sources.records_model  # of another model, in passing
    if event.model and not is_consultation and event.at >= session.context_at:
        session.model = event.model
        session.sources.records_model = True
    if event.context is not None:
        _resize(session, event.context, event.at)


def _follow_cache(session: Session, response: Response) -> None:
    if response.key == session.chain.key:
        session.cache_lifetime = cache_lifetime(as_request(response), session.cache_lifetime)


def _resize(session: Session, tokens: int | None, at: float) -> None:
    if at >= session.context_at:
        session.context = tokens
        session.context_at = at


def _is_later_cost(session: Session, cost_usd: float, at: float) -> bool:
    """It is a running total, and the record of it at exit has only the time of the record before."""
    return at >= session.cost_at or cost_usd > (session.cost_usd or 0)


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
        fast=event.fast,
        searches=event.searches,
    )


def _is_repeat(response: Response, earlier: Response) -> bool:
    """A response is recorded again as it grows, and a copy may be of an earlier stage."""
    has_finished = earlier.partial and not response.partial
    was_a_copy = bool(earlier.subagent) and not response.subagent  # a subagent may begin with its parent's
    if has_finished or was_a_copy:
        return False
    return response.input <= earlier.input and response.output <= earlier.output


def _subtract_counted(session: Session, response: Response) -> None:
    total_input = response.input
    total_output = response.output
    if total_input >= session.counted_input:  # else the client began its count again
        response.input -= session.counted_input
        response.output = max(total_output - session.counted_output, 0)
    session.counted_input = total_input
    session.counted_output = total_output
