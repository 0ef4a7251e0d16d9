"""A transcript as events: prompts, requests, calls, results, and how turns ended."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import background, facts, prompts, records, responses, subagents, traces, usage
from hud.agents.claude_style.records import Attachment, Block, Message, Record
from hud.agents.decoding import Follow, Malformed, Source, TranscriptReader, text_of
from hud.agents.tools import CallRef, Tools, ToolUse

_UNWANTED = "The user doesn't want to"
_INTERRUPTED = "[Request interrupted by user"
_SYNTHETIC = "<synthetic>"  # the model of a message that the client wrote
_GOES_ON = ("tool_use", "pause_turn")  # reasons for a response to stop

Found = Iterator[events.Event | Follow]


class ClaudeStyleTranscript(TranscriptReader):
    separator = b"\n"

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def translate(self, raw: bytes, source: Source) -> Iterable[events.Event | Follow]:
        record = records.parse(raw)
        if usage.is_side_request(source):
            return usage.read(record, raw, source)
        known = facts.recorded(record, source) if _is_main(record, source) else ()
        return chain(usage.read(record, raw, source), self._of_work(record, source), known)

    def _of_work(self, record: Record, source: Source) -> Iterable[events.Event | Follow]:
        if record.type == "assistant" and record.message:
            return self._from_model(record, record.message, source)
        if record.type == "user" and record.message:
            return self._to_model(record, record.message, source)
        if record.attachment:
            return _attached(record.attachment, record.at, source)
        return _bookkeeping(record, source)

    def _from_model(self, record: Record, message: Message, source: Source) -> Found:
        requests = [block for block in message.blocks if block.type == "tool_use" and block.id and block.name]
        for block in requests:
            use = self._tools.use(block.name, block.input, source.site(record.cwd))
            yield use.requested(CallRef(record.at, block.id, record.subagent_in(source)))
        # Older versions record no reason for a response to stop.
        may_be_last = message.text and not requests and message.stop_reason not in _GOES_ON
        if may_be_last and _is_main(record, source):
            yield _end_of_turn(record, message, source)
        elif may_be_last and source.subagent:
            yield from subagents.in_answer(record, message, source)

    def _to_model(self, record: Record, message: Message, source: Source) -> Found:
        results = [block for block in message.blocks if block.type == "tool_result"]
        for block in results:
            if block.tool_use_id:
                yield from self._result(record, block, source)
        if not (results or record.is_meta):  # what a tool adds to its result, such as a skill, is meta
            source.memory.has_message = True
        was_interrupted = any(block.text.startswith(_INTERRUPTED) for block in message.blocks)
        if source.subagent and was_interrupted:
            yield subagents.stopped(record, source, "interrupted", "")
        elif source.subagent and not results:
            yield from subagents.in_input(record, message, source)
        if not _is_main(record, source):
            return
        if was_interrupted:
            yield events.TurnEnded(
                at=record.at, outcome="interrupted", key=record.prompt_id, from_transcript=True
            )
        elif not results:
            yield from _after_command(message.text, record.at)
            yield from prompts.recorded(record, message, source)

    def _result(self, record: Record, block: Block, source: Source) -> Found:
        text = text_of(block.content)
        event = events.ToolDelivered(at=record.at, call=block.tool_use_id, from_transcript=True)
        # Older versions use the same words for Esc during a call and for "no" at its prompt.
        by_user = bool(block.is_error) and not record.tool_denial_kind and text.startswith(_UNWANTED)
        event.status = "interrupted" if by_user else _status(record, block, text)
        event.by_user = by_user and not record.tool_call_ended
        event.subagent = record.subagent_in(source)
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
            yield from responses.news_in(event, use, record.tool_use_result)
        if event.spawned and use and use.request.kind == "agent":
            yield subagents.transcript(source.path, event.spawned, finished=not event.task)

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


def _attached(attachment: Attachment, at: float, source: Source) -> Iterable[events.Event]:
    match attachment.type:
        case "queued_command":  # it keeps the time at which it was queued
            source.memory.has_message = True
            return _notified(text_of(attachment.prompt), at, source)
        case "task_status":
            return background.polled_end({"taskId": attachment.task_id, "status": attachment.status}, at)
    return decoding.in_transcript_of(source.subagent, traces.in_attachment(attachment, at))


def _notified(prompt: str, at: float, source: Source) -> Iterator[events.Event]:
    """The client queues a notification at the very moment when the work ends."""
    for end in background.ends(background.notifications(prompt), at, source.context):
        end.from_transcript = True
        yield end


def _after_command(output: str, at: float) -> Iterator[events.Event]:
    """In older versions, nothing else tells that a /compact has failed or was cancelled."""
    if output.startswith("<local-command-stderr>"):
        yield events.CompactionEnded(at=at)


def _bookkeeping(record: Record, source: Source) -> Found:
    is_main = _is_main(record, source)
    match record.subtype or record.type:
        case "queue-operation" if record.operation == "enqueue":
            yield from _notified(text_of(record.content), record.at, source)
        case "local_command":
            yield from _after_command(text_of(record.content), record.at)
        case "turn_duration" if is_main:
            yield events.HooksPassed(at=record.at, event="Stop")
        case "stop_hook_summary":
            yield from traces.in_stop_summary(record, "Stop" if is_main else "SubagentStop", source)
        case "informational":
            yield from traces.in_notice(text_of(record.content), record.at)
        case "call-started" if record.tool_use_id:
            yield events.ToolApproved(at=record.at, call=record.tool_use_id, from_transcript=True)
        case "api-request" if is_main:
            yield events.HooksPassed(at=record.at, event="UserPromptSubmit")


def _end_of_turn(record: Record, message: Message, source: Source) -> events.TurnEnded:
    """Tentative after an error too: the client recovers from some."""
    end = decoding.tentative_end(record.at)
    if record.is_api_error_message:
        end.outcome = "error"
        end.message = decoding.redact_and_truncate(message.text, decoding.PREVIEW)
    elif message.model != _SYNTHETIC:
        end.reply = decoding.reply(source.context, message.text)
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
