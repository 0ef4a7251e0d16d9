"""Qwen Code's transcript as events. A subagent's calls are in its own, and its requests in the main one."""

from collections.abc import Iterator
from contextlib import suppress

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import background, facts, subagents
from hud.agents.decoding import PREVIEW, Follow, Malformed, Source, TranscriptReader, text_of
from hud.agents.payload import Payload, table, text
from hud.agents.qwen import results, rows
from hud.agents.qwen.records import RECORD, CallResult, Record, Telemetry
from hud.agents.tools import CallRef, Tools, ToolUse, short_text

Found = Iterator[events.Event | Follow]


class QwenTranscript(TranscriptReader):
    separator = b"\n"

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    def translate(self, raw: bytes, source: Source) -> Found:
        record = decoding.validate(RECORD, raw)
        at = decoding.parse_timestamp(record.timestamp)
        match record.type:
            case "user" if source.subagent:
                yield _subagent_started(record, at, source)
            case "user":
                yield from _prompt(record, at, source)
            case "assistant":
                yield from self._answer(record, at, source)
            case "tool_result":
                for part in record.parts:
                    yield from self._result(
                        table(part.function_response), record.tool_call_result, at, source
                    )
            case "system" if not source.subagent:
                yield from _bookkeeping(record, at, source)

    def _answer(self, record: Record, at: float, source: Source) -> Found:
        for call in record.calls:
            use = self._tools.use(*rows.called(call), source.site(record.cwd))
            yield use.requested(CallRef(at, text(call, "id"), source.subagent))
        if source.subagent:
            return
        if record.context_window_size:
            yield events.FactsLearned(at=at, window=record.context_window_size)
        if not record.calls:
            end = decoding.tentative_end(at)
            end.reply = decoding.reply(source.context, record.words)
            yield end

    def _result(self, response: Payload, outcome: CallResult, at: float, source: Source) -> Found:
        id = text(response, "id")
        if not id:
            return
        body = table(response.get("response"))
        result = text_of(body.get("output") or body.get("error"))
        event = events.ToolDelivered(at=at, call=id, subagent=source.subagent, from_transcript=True)
        event.status = _status(outcome, has_error="error" in body)
        event.output_chars = len(result)
        use = self._requested(id, source)  # without it, nothing tells whether the text may be kept
        yield from results.read(event, use, result, outcome.result_display) if use else [event]
        if outcome.status == "cancelled" and not source.subagent:
            yield events.TurnEnded(at=at, outcome="interrupted", from_transcript=True)

    def _requested(self, id: str, source: Source) -> ToolUse | None:
        for raw in source.look_back(f'"{id}"'.encode()):
            with suppress(Malformed):
                record = decoding.validate(RECORD, raw)
                for call in record.calls:
                    if call.get("id") == id:
                        return self._tools.use(*rows.called(call), source.site(record.cwd))
        return None


def _status(outcome: CallResult, has_error: bool) -> events.CallStatus:
    if outcome.status == "cancelled":
        return "denied" if outcome.execution_status == "not_started" else "interrupted"
    if outcome.error_type == "execution_denied":
        return "denied"
    return "failed" if has_error else "ok"


def _prompt(record: Record, at: float, source: Source) -> Found:
    if not record.subtype:
        own_words = record.system_payload.display_text or record.words
        yield decoding.recorded_prompt(source, at, own_words)
        return
    told = background.notifications(record.words)
    yield from background.ends(told, at, source.context)
    reported = next((id for notification in told for id in notification.ids), "")
    # No hook tells of the client's own prompts, nor of a person's that joins a turn under way.
    yield events.PromptSubmitted(
        at=at, by_machine=True, from_transcript=True, unhooked=True, reports=reported
    )


def _subagent_started(record: Record, at: float, source: Source) -> events.SubagentStarted:
    meta = subagents.meta_of(source.path)
    started = events.SubagentStarted(at=at, id=source.subagent, from_transcript=True)
    started.role = short_text(meta.agent_type)
    if record.parent_uuid is None:
        started.title = short_text(meta.description)
        started.call = meta.tool_use_id
    return started


def _bookkeeping(record: Record, at: float, source: Source) -> Found:
    telemetry = record.system_payload.ui_event
    if response := record.response:
        yield from _tokens(record, response, at, source)
    elif telemetry and telemetry.name == "qwen-code.api_error" and telemetry.is_main:
        end = decoding.tentative_end(at)  # it may try again
        end.outcome = "error"
        end.message = decoding.redact_and_truncate(telemetry.error_message, PREVIEW)
        yield end
    elif record.is_compaction:
        yield events.Compacted(at=at)
    yield from facts.told(at, None, record.system_payload.custom_title, source.context)


def _tokens(record: Record, response: Telemetry, at: float, source: Source) -> Found:
    if record.forked_from:  # they are its parent's
        return
    yield events.TokensUsed(
        at=at,
        key=record.uuid,
        input=response.input_token_count,
        output=response.kinds.output,
        context=response.context,
        model=response.model or None,
        subagent=response.subagent_id,
        kinds=response.kinds,
    )
    if response.is_main and response.model:
        yield events.FactsLearned(at=at, model=response.model)
    if response.subagent_id:
        yield results.subagent_transcript(source.path, source.session, response.subagent_id)
