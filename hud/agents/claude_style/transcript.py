"""A transcript as events: prompts, requests, calls, results, and how turns ended."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import prompts, records, responses, traces, usage
from hud.agents.claude_style.records import Block, Message, Record
from hud.agents.decoding import Follow, Malformed, Source, TranscriptReader, text_of
from hud.agents.tools import CallRef, Tools, ToolUse

_UNWANTED = "The user doesn't want to"
_INTERRUPTED = "[Request interrupted by user"
_GOES_ON = ("tool_use", "pause_turn")  # reasons for a response to stop

Found = Iterator[events.Event | Follow]


class ClaudeStyleTranscript(TranscriptReader):
    separator = b"\n"

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def translate(self, raw: bytes, source: Source) -> Iterable[events.Event | Follow]:
        record = records.parse(raw)
        return chain(usage.read(record, raw, source), self._of_work(record, source))

    def _of_work(self, record: Record, source: Source) -> Iterable[events.Event | Follow]:
        if record.type == "assistant" and record.message:
            return self._from_model(record, record.message, source)
        if record.type == "user" and record.message:
            return self._to_model(record, record.message, source)
        if record.attachment:
            return traces.in_attachment(record.attachment, record.at)
        return _bookkeeping(record, _is_main(record, source))

    def _from_model(self, record: Record, message: Message, source: Source) -> Found:
        requests = [block for block in message.blocks if block.type == "tool_use" and block.id and block.name]
        for block in requests:
            use = self._tools.use(block.name, block.input, source.site(record.cwd))
            yield use.requested(CallRef(record.at, block.id, record.subagent_in(source)))
        # Older versions record no reason for a response to stop.
        may_be_last = message.text and not requests and message.stop_reason not in _GOES_ON
        if may_be_last and _is_main(record, source):
            yield _end_of_turn(record, message)

    def _to_model(self, record: Record, message: Message, source: Source) -> Found:
        results = [block for block in message.blocks if block.type == "tool_result"]
        for block in results:
            if block.tool_use_id:
                yield from self._result(record, block, source)
        if not _is_main(record, source):
            return
        if any(block.text.startswith(_INTERRUPTED) for block in message.blocks):
            yield events.TurnEnded(
                at=record.at, outcome="interrupted", key=record.prompt_id, from_transcript=True
            )
        elif not results and (prompt := prompts.read(record, message.text, source)):
            yield prompt

    def _result(self, record: Record, block: Block, source: Source) -> Found:
        text = text_of(block.content)
        event = events.ToolDelivered(at=record.at, call=block.tool_use_id, from_transcript=True)
        # Older versions use the same words for Esc during a call and for "no" at its prompt.
        by_user = bool(block.is_error) and not record.tool_denial_kind and text.startswith(_UNWANTED)
        event.status = "interrupted" if by_user else _status(record, block, text)
        event.by_user = by_user and not record.tool_call_ended
        event.cut = text.startswith(responses.SHORTENED)
        # Without the request, nothing tells whether the text may be kept.
        use = self._requested(block.tool_use_id, source)
        if use and event.status == "ok" and record.tool_use_result is not None:
            responses.read_into(event, use, record.tool_use_result)
        elif use:
            use.add_result(event, text)
        event.output_chars = len(text)
        if event.status == "denied":
            yield from traces.in_refused_call(event.call, text, event.at)
        yield event
        if use and event.status == "ok":
            yield from responses.task_changes(use, record.tool_use_result, event.at)
        if event.spawned:
            yield _subagent_transcript(record, event.spawned, source)

    def _requested(self, call: str, source: Source) -> ToolUse | None:
        for raw in source.look_back(f'"{call}"'.encode()):
            with suppress(Malformed):
                record = records.parse(raw)
                for block in record.message.blocks if record.message else ():
                    if block.id == call and block.name:
                        return self._tools.use(block.name, block.input, source.site(record.cwd))
        return None


def _is_main(record: Record, source: Source) -> bool:
    return not (source.subagent or record.is_sidechain)


def _bookkeeping(record: Record, is_main: bool) -> Found:
    match record.subtype or record.type:
        case "stop_hook_summary":
            yield from traces.in_stop_summary(record, "Stop" if is_main else "SubagentStop")
        case "informational":
            yield from traces.in_notice(text_of(record.content), record.at)
        case "call-started" if record.tool_use_id:
            yield events.ToolApproved(at=record.at, call=record.tool_use_id, from_transcript=True)
        case "api-request" if is_main:
            yield events.HooksPassed(at=record.at, event="UserPromptSubmit")


def _end_of_turn(record: Record, message: Message) -> events.TurnEnded:
    """Tentative after an error too: the client recovers from some."""
    end = decoding.tentative_end(record.at)
    if record.is_api_error_message:
        end.outcome = "error"
        end.message = decoding.redact_and_truncate(message.text, decoding.PREVIEW)
    return end


def _status(record: Record, block: Block, text: str) -> events.CallStatus:
    if record.tool_call_ended == "stopped_during_run" or responses.tells_of_interrupt(text):
        return "interrupted"
    if record.tool_denial_kind:
        return "denied"
    if not block.is_error:
        return "ok"
    # Older versions mark a refusal only by its words.
    if text.startswith("PreToolUse:") or responses.tells_of_refusal(text):
        return "denied"
    return "failed"


def _subagent_transcript(record: Record, subagent: str, source: Source) -> Follow:
    main_path = source.path
    if source.subagent:  # those of all depths lie side by side
        main_path = os.path.dirname(os.path.dirname(source.path))
    has_finished = not record.tool_use_result.get("isAsync")
    return responses.subagent_transcript(main_path, subagent, has_finished)
