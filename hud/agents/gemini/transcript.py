"""Gemini CLI's transcript as events. A message is written again, whole, each time that it grows."""

import os
import re
from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.decoding import PREVIEW, Follow, Source, TranscriptReader, text_of
from hud.agents.documents import DocumentReader
from hud.agents.gemini import counting, limits, notices, prompts, records, results, subagents, traces
from hud.agents.gemini.document import records_in
from hud.agents.gemini.records import Call, Changes, Message, Record
from hud.agents.gemini.settings import GeminiSettings
from hud.agents.tools import SUMMARY, CallRef, ToolUse

_REFUSAL = re.compile(r"Tool execution (?:blocked|denied|for .* (?:denied|requires user))|.*User denied")
_FORGETS_THOUGHTS = re.compile(r"gemini-[12]\.")  # later models get them back for the rest of the turn
_ENDED = ("success", "error", "cancelled")
_ENVIRONMENT_ID = "d04923d38bb0f6017037e74183378ef4"  # of the message with which the client opens a session
_HEAD = 300  # characters of a result that hold the client's own words
_TAIL = 1000

Found = Iterator[events.Event | Follow]


class GeminiTranscript(TranscriptReader, DocumentReader):
    separator = b"\n"

    def __init__(self, settings: GeminiSettings) -> None:
        self._settings = settings

    def is_document(self, path: str) -> bool:
        return path.endswith(".json")

    def records_in(self, document: bytes) -> list[bytes]:
        return records_in(document)

    def translate(self, raw: bytes, source: Source) -> Found:
        record = decoding.validate(records.RECORD, raw)
        if record.changed:
            yield from self._changes(record.changed, source)
            return
        at = decoding.parse_timestamp(record.timestamp)
        if source.memory.restating and not record.model:
            yield from _restated(record, at, source)
            return
        if record.tokens:
            source.memory.responded_at = max(at, source.memory.responded_at)
            yield from self._response(record, record.tokens, source)
        for call in record.tool_calls:
            yield from _call(call, at, source)
        if record.type == "user":
            yield from _input(record, at, source)
        yield from decoding.in_transcript_of(
            source.subagent, traces.in_message(record.type, record.content, at)
        )
        if not source.subagent:
            yield from notices.in_record(record, at, source, self.is_document(source.path))

    def _changes(self, changes: Changes, source: Source) -> Found:
        # It names the session anew when it resumes it or compresses it, and then writes all that it kept.
        source.memory.restating = bool(changes.session_id)
        if changes.session_id:
            source.memory.threshold = None  # a new process may have other settings
        for message in changes.messages:
            if message.tokens and decoding.parse_timestamp(message.timestamp) > source.memory.responded_at:
                yield from self._response(message, message.tokens, source)
        if changes.summary and not source.subagent and source.context.privacy.prompts:
            yield events.FactsLearned(at=0, name=decoding.redact_and_truncate(changes.summary, SUMMARY))

    def _response(self, message: Message, tokens: records.Tokens, source: Source) -> Found:
        at = decoding.parse_timestamp(message.timestamp)
        kinds = counting.token_kinds(tokens)
        yield events.TokensUsed(
            at=at,
            key=counting.key(message, at),
            input=tokens.input + tokens.tool,
            output=kinds.output,
            context=tokens.input,
            model=message.model or None,
            subagent=source.subagent,
            kinds=kinds,
            unkept=tokens.thoughts if _FORGETS_THOUGHTS.search(message.model) else 0,
        )
        if message.model and not source.subagent:
            if source.memory.threshold is None:  # the client too reads its settings only once
                source.memory.threshold = limits.threshold(self._settings, source.cwd)
            yield limits.of_model(at, message.model, source.memory.threshold)


def _restated(record: Record, at: float, source: Source) -> Found:
    if record.type == "gemini" and text_of(record.content) == records.AFTER_SUMMARY:
        yield events.Compacted(at=at, subagent=source.subagent)


def _input(record: Record, at: float, source: Source) -> Found:
    text = text_of(record.content)
    if record.has_results:
        yield from prompts.reported_ends(at, text)
    elif source.subagent:
        yield from _start_of_subagent(record, at, source)
    elif record.id != _ENVIRONMENT_ID:
        shown = None if record.display_content is None else text_of(record.display_content)
        yield from prompts.recorded(source.context, at, text, shown)
        if text.startswith("User has manually"):
            yield from results.mode_switch(at, text)


def _start_of_subagent(record: Record, at: float, source: Source) -> Found:
    """Its task is the last part of its first message."""
    if next(source.look_back(b'"type":"user"'), None) or not isinstance(record.content, list):
        return
    title = decoding.redact_and_truncate(text_of(record.content[-1:]), PREVIEW)
    yield events.SubagentStarted(at=at, id=source.subagent, title=title, from_transcript=True)


def _call(call: Call, requested_at: float, source: Source) -> Found:
    use = results.tool_use(call.name, call.args, source.site())
    if call.id:
        requested = use.requested(CallRef(requested_at, subagent=source.subagent))
        requested.key = call.id
        yield requested
    if use.request.kind == "agent" and not source.subagent:
        yield Follow(_subagents_folder(source))  # only its result will name the subagent's own file
    if call.status not in _ENDED:
        return
    text = text_of([response.get("output") or response.get("error") for response in call.responses])
    ref = CallRef(decoding.parse_timestamp(call.timestamp, requested_at), subagent=source.subagent)
    result = _delivered(call, use, text, ref)
    yield result
    yield from results.effects(use, result, text)
    runs = traces.in_result(result.key, text, call.status == "error", result.at)
    yield from decoding.in_transcript_of(source.subagent, runs)
    if call.agent_id:
        yield _stopped(call.agent_id, result, subagents.last_words(text), source)
        yield Follow(f"{_subagents_folder(source)}{call.agent_id}.jsonl", call.agent_id, finished=True)
    elif source.subagent and call.name == subagents.LAST_CALL and result.status == "ok":
        # Its launcher's result is recorded only with those of the calls beside it.
        yield _stopped(source.subagent, result, subagents.submitted(call.args), source)


def _subagents_folder(source: Source) -> str:
    return os.path.join(os.path.dirname(source.path), source.session, "")


def _stopped(id: str, result: events.ToolDelivered, words: str, source: Source) -> events.SubagentStopped:
    reply = decoding.reply(source.context, words)
    return events.SubagentStopped(
        at=result.at, id=id, status=result.status, reply=reply, from_transcript=True
    )


def _delivered(call: Call, use: ToolUse, text: str, ref: CallRef) -> events.ToolDelivered:
    event = use.event(events.ToolDelivered, ref)
    event.key = call.id or str(ref.at)
    event.from_transcript = True
    event.status = _status(call, use, text)
    event.spawned = call.agent_id
    if call.responses:
        event.output_chars = len(text)
    event.cut = text.startswith("Output too large.") or "[Tool output truncated" in text[-_TAIL:]
    results.fill(event, use, text, call.result_display)
    return event


def _status(call: Call, use: ToolUse, text: str) -> events.CallStatus:
    if call.status == "success":
        return results.status(use, text)
    if _REFUSAL.match(text[:_HEAD]):
        return "denied"
    return "failed" if call.status == "error" else "interrupted"
