"""Claude Code's transcript as events: tokens, tool results, interruptions and other people's hooks."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.claude import rules
from hud.agents.decoding import Count, Milliseconds, Source, text_of
from hud.agents.replies import Reading

SEPARATOR = b"\n"

_DENIAL = re.compile(r"PreToolUse:\S+ hook error: (?:\[(.*?)\]: )?(.*)", re.DOTALL)
_PROMPT_DENIAL = re.compile(
    r"UserPromptSubmit operation blocked by hook:\n(?:\[(.*?)\]: )?(.*?)(?:\n\nOriginal prompt: |\Z)",
    re.DOTALL,
)
_SHORTENED = "<persisted-output>"


class _Usage(msgspec.Struct):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class _Block(msgspec.Struct):
    type: str = ""
    text: str = ""
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Message(msgspec.Struct):
    id: str = ""
    model: str = ""
    usage: _Usage | None = None
    content: str | list[_Block] = ""


class _Attachment(msgspec.Struct, rename="camel"):
    type: str = ""
    hook_event: str = ""
    call: str = msgspec.field(default="", name="toolUseID")
    command: str = ""
    duration_ms: Milliseconds | None = None
    exit_code: Count | None = None
    stdout: str = ""
    stderr: str = ""
    content: Any = None
    timed_out: bool = False
    blocking_error: Any = None


class _HookInfo(msgspec.Struct, rename="camel"):
    command: str = ""
    duration_ms: Milliseconds | None = None


class _Record(msgspec.Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    timestamp: str | None = None
    prompt_id: str = ""
    is_sidechain: bool = False
    message: _Message | None = None
    attachment: _Attachment | None = None
    content: Any = None
    tool_denial_kind: str = ""
    tool_call_ended: str = ""
    tool_use_id: str = ""
    stop_id: str = msgspec.field(default="", name="toolUseID")
    hook_infos: list[_HookInfo] = []
    cost: float | None = msgspec.field(default=None, name="totalCostUSD")


_DECODER = msgspec.json.Decoder(_Record)


def translate(raw: bytes, source: Source) -> Iterator[events.Event]:
    record = decoding.validate(_DECODER, raw)
    at = decoding.moment(record.timestamp)
    is_main = not (source.subagent or record.is_sidechain)
    if record.type == "assistant" and record.message:
        yield from _response(record.message, record.uuid, at, is_main)
    elif record.type == "user" and record.message:
        content = record.message.content
        for block in [_Block("text", content)] if isinstance(content, str) else content:
            if block.type == "tool_result" and block.tool_use_id:
                yield from _result(record, block, at)
            elif is_main and block.text.startswith("[Request interrupted by user"):
                yield events.TurnEnded(
                    at=at, outcome="interrupted", key=record.prompt_id, from_transcript=True
                )
    elif record.attachment and record.attachment.type.startswith("hook_"):
        yield from _hook(record.attachment, at)
    elif record.subtype == "stop_hook_summary":
        yield from _stop_hooks(record, at, "Stop" if is_main else "SubagentStop")
    elif record.subtype == "informational" and (denial := _PROMPT_DENIAL.match(text_of(record.content))):
        yield _refusal(at, "UserPromptSubmit", denial)
        yield events.HooksPassed(at=at, event="UserPromptSubmit")
        yield events.TurnEnded(at=at, outcome="refused", from_transcript=True)  # no hook event tells of it
    elif record.subtype == "compact_boundary" and is_main:
        yield events.Compacted(at=at)
    elif record.type == "call-started" and record.tool_use_id:
        yield events.ToolApproved(at=at, call=record.tool_use_id)
    elif record.type == "api-request" and is_main:
        yield events.HooksPassed(at=at, event="UserPromptSubmit")
    elif record.type == "cost-state":
        yield events.UsageReported(at=at, cost_usd=record.cost)


def _response(message: _Message, row_id: str, at: float, is_main: bool) -> Iterator[events.Event]:
    if not (usage := message.usage):
        return
    sent = (
        usage.input_tokens + (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    )
    if sent:  # an error, and a message copied into a fork, have a usage of zero
        key, context = message.id or row_id or str(at), sent if is_main else None
        yield events.TokensUsed(at=at, key=key, input=sent, output=usage.output_tokens, context=context)
        if is_main and message.model:
            yield events.FactsLearned(at=at, model=message.model)


def _result(record: _Record, block: _Block, at: float) -> Iterator[events.Event]:
    text = text_of(block.content)
    status: events.CallStatus = "failed" if block.is_error else "ok"
    if record.tool_call_ended == "stopped_during_run" or text.startswith("[Request interrupted"):
        status = "interrupted"
    elif record.tool_denial_kind or (block.is_error and text.startswith("PreToolUse:")):
        status = "denied"
    if status == "denied" and (denial := _DENIAL.match(text)):
        yield _refusal(at, "PreToolUse", denial, block.tool_use_id)
    yield events.ToolDelivered(
        at=at, call=block.tool_use_id, status=status, output_chars=len(text), from_transcript=True
    )


def _refusal(at: float, event: str, said: re.Match[str], call: str = "") -> events.HookRan:
    """One by exit code names its hook; one in JSON does not."""
    command, reason = said.groups()
    reading = rules.read_reply(event, 2, "", reason)
    if not command:
        return decoding.unsigned_run(at, event, Reading("blocked", reading.injected), call)
    run = decoding.hook_run(at, command, event, "transcript", reading)
    run.call, run.exit_code, run.output_chars = call, 2, len(reason)
    return run


def _hook(record: _Attachment, at: float) -> Iterator[events.Event]:
    event, command, exit_code = record.hook_event, record.command, record.exit_code
    stderr = record.stderr.removeprefix("Failed with non-blocking status code: ").removeprefix(
        "No stderr output"
    )
    if record.type == "hook_additional_context":
        for text in record.content if isinstance(record.content, list) else [record.content]:
            if text_of(text).startswith(_SHORTENED):
                yield events.HookTextDelivered(at=at, event=event, chars=len(text_of(text)))
        return
    if record.type == "hook_blocking_error" and isinstance(record.blocking_error, dict):
        command, exit_code = text_of(record.blocking_error.get("command")), 2
        stderr = text_of(record.blocking_error.get("blockingError")).removeprefix(f"[{command}]: ")
    elif record.type == "hook_cancelled" and not record.timed_out:
        return  # by the user
    elif record.type not in ("hook_success", "hook_non_blocking_error", "hook_cancelled"):
        return
    reading = rules.read_reply(event, exit_code, record.stdout, stderr, record.timed_out)
    if record.type == "hook_non_blocking_error" and reading.outcome == "ok" and not reading.voided:
        reading = reading._replace(outcome="failed", error=stderr)
    run = decoding.hook_run(at, command, event, "transcript", reading)
    run.call, run.duration_ms, run.exit_code = record.call, record.duration_ms, exit_code
    run.output_chars = None if record.timed_out else len(record.stdout) + len(stderr)
    if text_of(record.content).startswith(_SHORTENED):
        run.cut, run.delivered_chars = True, len(text_of(record.content))
    yield run


def _stop_hooks(record: _Record, at: float, event: str) -> Iterator[events.Event]:
    """The summary is written when the slowest is done. It has no outcomes: a bad one has its own record."""
    slowest = max((info.duration_ms or 0 for info in record.hook_infos), default=0)
    for info in record.hook_infos:
        yield events.HookRan(
            at=at and at - (slowest - (info.duration_ms or 0)) / 1000,
            command=decoding.keep(info.command, decoding.LONG_TEXT),
            event=event,
            source="transcript",
            call=record.stop_id,
            duration_ms=info.duration_ms,
        )
