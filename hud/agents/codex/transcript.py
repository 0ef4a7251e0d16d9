"""Codex's rollout as events: tokens, exit codes, results as the model got them, and how turns ended."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.codex import traces
from hud.agents.codex.decode import SHORTENED
from hud.agents.decoding import Count, Source, text_of

SEPARATOR = b"\n"

# Codex starts a command's clock late (`sleep 3` reads 2.93 s), so a quick one reads next to nothing.
_CLOCK_DELAY_MS = 150
_ITEM_STATUS: dict[str, events.CallStatus] = {"completed": "ok", "failed": "failed", "declined": "denied"}
_OUTPUT_STATUS: tuple[tuple[re.Pattern[str], events.CallStatus], ...] = (
    (re.compile(r"(?:Command|Tool call) blocked by PreToolUse hook|.*rejected"), "denied"),
    (re.compile(r"(?:Wall time: .*\n)?aborted by user"), "interrupted"),
    (re.compile(r"Chunk ID: .*\n.*\nProcess running"), "running"),
    (re.compile(r"(?:Chunk ID: .*\n.*\nProcess exited with code|Exit code:) 0\n"), "ok"),
    (re.compile(r"Chunk ID: .*\n.*\nProcess exited|Exit code: |apply_patch verification failed"), "failed"),
)


class _Usage(msgspec.Struct):
    input_tokens: Count = 0
    output_tokens: Count = 0


class _Info(msgspec.Struct):
    total_token_usage: _Usage
    last_token_usage: _Usage | None = None
    model_context_window: Count | None = None


class _Limit(msgspec.Struct):
    used_percent: float
    window_minutes: Count | None = None


class _Limits(msgspec.Struct):
    primary: _Limit | None = None
    secondary: _Limit | None = None


class _Duration(msgspec.Struct):
    secs: Count = 0
    nanos: Count = 0


class _Item(msgspec.Struct):
    type: str = ""
    id: str = ""
    status: str = ""
    exit_code: int | None = None
    duration: _Duration | None = None


class _Body(msgspec.Struct):
    type: str = ""
    turn_id: str | None = None
    call_id: str | None = None
    output: Any = None
    item: _Item | None = None
    info: _Info | None = None
    rate_limits: _Limits | None = None
    error: Any = None
    content: Any = None
    provenance: Any = msgspec.field(default=None, name="internal_chat_message_metadata_passthrough")


class _Record(msgspec.Struct):
    type: str
    payload: _Body
    timestamp: str | None = None


_DECODER = msgspec.json.Decoder(_Record)


def translate(raw: bytes, source: Source) -> Iterator[events.Event]:
    record = decoding.validate(_DECODER, raw)
    at, body, is_main = decoding.moment(record.timestamp), record.payload, not source.subagent
    turn = body.turn_id or ""
    if body.type == "token_count":
        yield from _usage(body, at, is_main)
    elif body.type == "item_completed" and body.item and body.item.status in _ITEM_STATUS:
        yield _finished(body.item, at)
    elif body.type.endswith("_call_output") and body.call_id:
        yield from traces.in_result(body.call_id, text_of(body.output), at)
        yield _delivered(body.call_id, text_of(body.output), at)
    elif body.type == "message" and (b'"hooks.additional_context"' in raw or b"<hook_prompt " in raw):
        yield from traces.in_message(body.provenance, text_of(body.content), at)
    elif is_main and body.item and body.item.type == "UserMessage":
        yield events.HooksPassed(at=at, event="UserPromptSubmit")
    elif is_main and body.type == "turn_aborted":
        yield events.TurnEnded(at=at, outcome="refused", key=turn, from_transcript=True)
    elif is_main and body.type == "task_complete" and isinstance(body.error, dict):
        message = decoding.keep(text_of(body.error.get("message")), decoding.PREVIEW)
        yield events.TurnEnded(at=at, outcome="error", message=message, key=turn, from_transcript=True)
    elif is_main and body.type == "task_complete":
        yield events.HooksPassed(at=at, event="Stop")
    elif is_main and record.type == "compacted":
        yield events.Compacted(at=at)


def _usage(body: _Body, at: float, is_main: bool) -> Iterator[events.Event]:
    if info := body.info:
        total, last = info.total_token_usage, info.last_token_usage or _Usage()
        # The running total names a response: it is the same in a repeat, and in the copy that a fork makes.
        event = events.TokensUsed(
            at=at, key=f"{total.input_tokens}+{total.output_tokens}", cumulative=is_main
        )
        used = total if is_main else last
        event.input, event.output = used.input_tokens, used.output_tokens
        event.context = (last.input_tokens or None) if is_main else None
        yield event
        if is_main:
            yield events.FactsLearned(at=at, window=info.model_context_window)
    limits = body.rate_limits or _Limits()
    if used_up := {
        _window_name(limit): limit.used_percent for limit in (limits.primary, limits.secondary) if limit
    }:
        yield events.UsageReported(at=at, limits=used_up)


def _window_name(limit: _Limit) -> str:
    minutes = limit.window_minutes or 0
    return (
        f"{minutes / 1440:.0f}d" if minutes >= 1440 else f"{minutes / 60:.0f}h" if minutes >= 60 else "limit"
    )


def _finished(item: _Item, at: float) -> events.ToolFinished:
    event = events.ToolFinished(
        at=at, call=item.id or "?", status=_ITEM_STATUS[item.status], from_transcript=True
    )
    if item.exit_code == -1:  # killed, maybe long after its turn was interrupted
        event.status = "interrupted"
    elif item.duration:
        ms = item.duration.secs * 1000 + item.duration.nanos / 1e6
        if item.type == "CommandExecution" and ms < _CLOCK_DELAY_MS:
            event.ran_from = at - ms / 1000
        else:
            event.duration_ms = ms
    return event


def _delivered(call: str, text: str, at: float) -> events.ToolDelivered:
    head = text[:400]
    event = events.ToolDelivered(at=at, call=call, output_chars=len(text), batch=1, from_transcript=True)
    event.status = next((status for pattern, status in _OUTPUT_STATUS if pattern.match(head)), "unknown")
    event.cut = SHORTENED in head
    if event.status == "denied":
        event.preview = decoding.keep(text, decoding.PREVIEW)
    return event
