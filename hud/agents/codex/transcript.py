"""Codex's rollout as events: prompts, requests, calls, results, and how turns ended."""

import glob
import os
import time
from collections.abc import Iterable, Iterator

from hud import events
from hud.agents import decoding
from hud.agents.codex import calls, records, traces, usage
from hud.agents.codex.records import Body, Item
from hud.agents.decoding import Follow, Source, TranscriptReader, text_of

Found = Iterable[events.Event | Follow]


class CodexTranscript(TranscriptReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Found:
        record = records.parse(raw)
        at = decoding.parse_timestamp(record.timestamp)
        body = record.payload
        kind = body.type or record.type
        if kind in ("session_meta", "turn_context", "task_started"):
            _remember(body, source)
            return ()
        if kind == "message" and (b'"hooks.additional_context"' in raw or b"<hook_prompt " in raw):
            return traces.in_message(body.provenance, text_of(body.content), at)
        return _of_work(kind, body, at, source)

    def refusal_alone(self, text: str) -> str:
        return calls.without_command(text)


def _remember(body: Body, source: Source) -> None:
    memory = source.memory
    memory.model = text_of(body.model) or memory.model
    memory.cwd = text_of(body.cwd) or memory.cwd
    memory.turn = body.turn_id or memory.turn


def _of_work(kind: str, body: Body, at: float, source: Source) -> Found:
    if kind == "token_count":
        yield from usage.read(body, at, source)
    elif kind in calls.REQUESTS:
        yield from calls.requested(body, at, source)
    elif kind.endswith("_call_output") and body.call_id:
        text = text_of(body.output)
        yield from traces.in_result(body.call_id, text, at)
        yield from calls.delivered(body.call_id, text, at, source)
    elif kind == "item_completed" and body.item:
        yield from _of_item(body, body.item, at, source)
    elif not source.subagent:
        yield from _of_turn(kind, body, at, source)


def _of_item(body: Body, item: Item, at: float, source: Source) -> Found:
    if item.type == "UserMessage" and not source.subagent:
        yield from _prompt(body, text_of(item.content), at, source)
        yield events.HooksPassed(at=at, event="UserPromptSubmit")
    elif item.type == "SubAgentActivity" and item.agent_thread_id:
        yield from _subagent_rollouts(item.agent_thread_id, at, source)
    else:
        yield from calls.completed(item, at, source)


def _of_turn(kind: str, body: Body, at: float, source: Source) -> Found:
    turn = body.turn_id or ""
    if kind == "user_message":
        yield from _prompt(body, text_of(body.message), at, source)
    elif kind == "turn_aborted":
        yield events.TurnEnded(at=at, outcome="refused", key=turn, from_transcript=True)
    elif kind == "task_complete" and isinstance(body.error, dict):
        message = decoding.redact_and_truncate(text_of(body.error.get("message")), decoding.PREVIEW)
        yield events.TurnEnded(at=at, outcome="error", message=message, key=turn, from_transcript=True)
    elif kind == "task_complete":
        yield events.HooksPassed(at=at, event="Stop")
        yield decoding.tentative_end(at, turn)
    elif kind == "compacted":
        yield events.Compacted(at=at)


def _prompt(body: Body, text: str, at: float, source: Source) -> Iterator[events.Event]:
    yield decoding.recorded_prompt(source, at, text, body.turn_id or source.memory.turn)
    if source.memory.model:
        yield events.FactsLearned(at=at, model=source.memory.model)


def _subagent_rollouts(subagent: str, at: float, source: Source) -> Iterator[Follow]:
    """One lies in the folder of the day on which it began: the parent's, or that of this record."""
    parents_folder = os.path.dirname(source.path)
    todays_folder = os.path.join(parents_folder, "../../..", time.strftime("%Y/%m/%d", time.localtime(at)))
    for folder in {parents_folder, os.path.normpath(todays_folder)}:
        for name in glob.glob(f"rollout-*-{glob.escape(subagent)}.jsonl", root_dir=folder):
            yield Follow(os.path.join(folder, name), subagent)
