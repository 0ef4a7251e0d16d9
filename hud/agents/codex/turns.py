"""How turns begin and end in Codex's rollout. It also writes them for /compact and for a `!` command."""

import json
from collections.abc import Iterator
from contextlib import suppress

from hud import events
from hud.agents import decoding
from hud.agents.codex import decode, records, threads, waits
from hud.agents.codex.records import Body, Item
from hud.agents.decoding import PREVIEW, Source, text_of
from hud.agents.payload import table, text

GOAL_PROMPTS = ('<codex_internal_context source="goal"', "<goal_context>")

_ENDS = ("task_complete", "turn_aborted")
_NO_REASON = "it ended with no reply, and this version of Codex doesn't record why"


def started(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if source.subagent:
        yield events.SubagentStarted(at=at, id=source.subagent, from_transcript=True)
    elif text(table(body.turn_attribution), "turn_trigger") == "goal":
        yield from pursued_goal(at, source)


def prompted(words: str, at: float, source: Source) -> Iterator[events.Event]:
    source.memory.prompted = True
    event = decode.prompt(source.context, at, words, source.memory.turn)
    event.from_transcript = True
    yield event
    if source.memory.model:
        yield events.FactsLearned(at=at, model=source.memory.model)
    yield from threads.title(source)


def pursued_goal(at: float, source: Source) -> Iterator[events.Event]:
    """A goal that the user has just set is their prompt. Codex then prompts itself until it is reached."""
    if objective := _new_goal(source):
        yield from prompted(objective, at, source)
    else:
        yield from woken(at, source)


def woken(at: float, source: Source) -> Iterator[events.Event]:
    source.memory.prompted = True
    event = decoding.recorded_prompt(source, at, "", source.memory.turn, by_machine=True)
    event.unhooked = True
    yield event


def reviewed(item: Item, at: float, source: Source) -> Iterator[events.Event]:
    """A review has a prompt, and no Stop."""
    end = events.TurnEnded(at=at, key=source.memory.turn, from_transcript=True)
    if item.review_output is None:
        end.outcome = "interrupted"
    end.reply = decoding.reply(source.context, text(table(item.review_output), "overall_explanation"))
    yield end


def ended(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    source.memory.turn = ""
    yield events.CommandsLeftRunning(at=at, subagent=source.subagent)
    if source.subagent:
        yield _subagent_stopped(body, at, source)
        return
    if body.type == "turn_aborted":
        yield events.TurnEnded(at=at, outcome="refused", key=body.turn_id or "", from_transcript=True)
    else:
        yield from _completed(body, at, source)
    yield from threads.title(source)


def _subagent_stopped(body: Body, at: float, source: Source) -> events.SubagentStopped:
    event = events.SubagentStopped(at=at, id=source.subagent, from_transcript=True)
    event.reply = decoding.reply(source.context, text_of(body.last_agent_message) or _error(body))
    if body.type == "turn_aborted":
        event.status = "interrupted"
    elif body.error or _has_failed_silently(body, source):
        event.status = "failed"
    return event


def _completed(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    end = events.TurnEnded(at=at, key=body.turn_id or "", from_transcript=True)
    plan = _proposed_plan(end.key, source)
    end.reply = decoding.reply(source.context, text_of(body.last_agent_message) or plan)
    if body.error:
        end.outcome = "error"
        end.message = decoding.redact_and_truncate(_error(body), PREVIEW)
    elif body.last_agent_message or plan or not end.key:
        yield events.HooksPassed(at=at, event="Stop")
        end.tentative = True
    elif not source.memory.prompted:  # a hook refused the prompt, or there was none
        end.outcome = "refused"
    elif _has_failed_silently(body, source):
        end.outcome = "error"
        end.message = _NO_REASON
    else:
        yield events.HooksPassed(at=at, event="Stop")
    yield end
    if plan and not body.error:
        yield waits.plan(plan, at, source.context)


def _has_failed_silently(body: Body, source: Source) -> bool:
    """The versions that record no error, which give no start here either, leave a turn without a reply."""
    if body.last_agent_message or body.started_at is not None:
        return False
    for earlier in records.earlier(source, '"response_item"'):
        if earlier.type != "reasoning":
            return text_of(earlier.role) != "assistant"
    return True


def _error(body: Body) -> str:
    """Its message may be the server's whole answer."""
    message = text(table(body.error), "message")
    with suppress(ValueError, RecursionError):
        match json.loads(message):
            case {"error": {"message": str(inner)}} | {"detail": str(inner)}:
                return inner
    return message


def _proposed_plan(turn: str, source: Source) -> str:
    if source.memory.planning:
        for body in records.earlier(source, '"Plan"'):
            if body.item and body.item.type == "Plan" and body.turn_id == turn:
                return text_of(body.item.text)
    return ""


def _new_goal(source: Source) -> str:
    for body in records.earlier(source, '"event_msg"'):
        if body.type in _ENDS:
            break
        match body.goal:
            case {"objective": str(objective), "createdAt": created, "updatedAt": updated}:
                return objective if created == updated else ""
    return ""
