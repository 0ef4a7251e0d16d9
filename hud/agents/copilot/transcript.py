"""Copilot CLI's transcript as events. It alone tells of tokens, permission prompts, Esc and API errors."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.copilot import lookups, records, results, tool_names, traces
from hud.agents.decoding import PREVIEW, WORD, Source, TranscriptReader
from hud.agents.payload import Payload, table, text
from hud.agents.tools import CallRef, ToolUse, short_text

Found = Iterator[events.Event]

_SAME_KEY_SECONDS = 1  # between the records of one press of Esc
_DATA = msgspec.json.Decoder(dict[str, object])


class _Entry(NamedTuple):
    record: records.Record
    at: float
    source: Source

    @property
    def data(self) -> Payload:
        return decoding.validate(_DATA, bytes(self.record.data))

    @property
    def subagent(self) -> str:
        return self.record.agent_id

    def earlier(self, mark: str) -> Iterator[Payload]:
        """The records before it that hold this text, the latest first."""
        for line in self.source.look_back(mark.encode(errors="replace")):
            with suppress(ValueError, RecursionError):  # the oldest is cut
                yield table(json.loads(line))

    def about_call(self, call: str, kind: str) -> Payload:
        """The latest record of that type which is about this call."""
        found = self.earlier(f'{{"type":"{kind}","data":{{"toolCallId":{json.dumps(call)}')
        return next(found, {})

    def use_of(self, start: Payload) -> ToolUse:
        name = tool_names.in_hooks(text(start, "toolName"))
        return results.tool_use(name, start.get("arguments"), self.source.site())


class CopilotTranscript(TranscriptReader):
    separator = b"\n"
    rewinds = True  # at Esc before the first answer, and at /rewind

    def translate(self, raw: bytes, source: Source) -> Found:
        record = decoding.validate(records.RECORD, raw)
        if read := _READERS.get(record.type):
            yield from read(_Entry(record, decoding.parse_timestamp(record.timestamp), source))


def _model_chosen(entry: _Entry) -> Found:
    model = text(entry.data, "selectedModel", "newModel")
    if model and not entry.subagent:
        yield events.FactsLearned(at=entry.at, model=short_text(model))


def _folder_changed(entry: _Entry) -> Found:
    entry.source.memory.cwd = text(entry.data, "cwd")
    yield from ()


def _mode_changed(entry: _Entry) -> Found:
    yield events.FactsLearned(at=entry.at, mode=text(entry.data, "newMode")[:WORD] or None)


def _prompt(entry: _Entry) -> Found:
    if entry.subagent:
        return
    data = entry.data
    words = text(data, "content")
    joins_turn = data.get("delivery") == "steering" or data.get("isAutopilotContinuation") is True
    is_injected = text(data, "source").startswith(("skill-", "agent-", "system"))
    last_stop = next(entry.earlier('"hookType":"agentStop"'), {})
    by_machine = joins_turn or is_injected or lookups.is_reason_of(last_stop, words)
    yield decoding.recorded_prompt(entry.source, entry.at, words, by_machine=by_machine)


def _notification(entry: _Entry) -> Found:
    data = entry.data
    kind = table(data.get("kind"))
    reports = text(kind, "agentId")
    if shell := text(kind, "shellId"):
        exit_code = kind.get("exitCode")
        ended = results.command_ended(entry.at, shell, exit_code if type(exit_code) is int else None)
        reports = ended.id
        yield ended
    if reports and not entry.subagent:
        prompt = decoding.recorded_prompt(entry.source, entry.at, text(data, "content"), by_machine=True)
        prompt.reports = reports
        yield prompt


def _response(entry: _Entry) -> Found:
    data = entry.data
    if not entry.subagent and not data.get("toolRequests"):
        end = decoding.tentative_end(entry.at)
        end.reply = decoding.reply(entry.source.context, text(data, "content"))
        yield end


def _tokens(entry: _Entry) -> Found:
    try:
        usage = records.usage_in(entry.record)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise decoding.Malformed(str(error)) from None
    if usage is None:
        return
    yield events.TokensUsed(
        at=entry.at,
        key=records.request_key(entry.record, entry.at),
        input=usage.input_tokens,
        output=usage.output_tokens,
        context=usage.context,
        model=short_text(usage.model) or None,
        subagent=entry.subagent,
        kinds=usage.kinds,
    )
    if usage.max_prompt_tokens and usage.context and not entry.subagent:
        yield events.FactsLearned(at=entry.at, window=usage.max_prompt_tokens)


def _compaction_began(entry: _Entry) -> Found:
    is_asked_for = entry.data.get("trigger") == "manual"  # else the agent works on meanwhile
    if is_asked_for and not entry.subagent:
        yield events.CompactionStarted(at=entry.at)


def _compaction_ended(entry: _Entry) -> Found:
    yield from _tokens(entry)
    if entry.data.get("success") is True:
        yield events.Compacted(at=entry.at, subagent=entry.subagent)  # its own new size is an estimate
    elif not entry.subagent:
        yield events.CompactionEnded(at=entry.at)


def _call_began(entry: _Entry) -> Found:
    data = entry.data
    requested = entry.use_of(data).requested(CallRef(entry.at, subagent=entry.subagent))
    requested.key = text(data, "toolCallId")
    if requested.key and requested.name:
        yield requested


def _call_ended(entry: _Entry) -> Found:
    data = entry.data
    call = text(data, "toolCallId")
    if not call or data.get("isUserRequested"):
        return
    start = table(entry.about_call(call, "tool.execution_start").get("data"))
    use = entry.use_of(start)
    event = use.event(events.ToolDelivered, CallRef(entry.at, subagent=entry.subagent))
    event.key = call
    event.from_transcript = True
    result = table(data.get("result"))
    error = table(data.get("error"))
    # With its start out of reach, nothing tells whether the text comes from a secret file.
    output = text(result, "content") or text(error, "message")
    kept = output if start else ""
    event.output_chars = len(output)
    if data.get("success") is True:
        results.fill(event, use, kept, text(result, "detailedContent"))
    else:
        event.status = "denied" if error.get("code") in ("denied", "rejected") else "failed"
        use.add_result(event, kept)
    if event.kind == "agent":
        event.spawned = text(entry.about_call(call, "subagent.started"), "agentId")
    yield event
    yield from results.ends_told(use, kept, entry.at)


def _permission_asked(entry: _Entry) -> Found:
    data = entry.data
    if data.get("resolvedByHook"):
        return
    call = text(table(data.get("permissionRequest")), "toolCallId")
    start = entry.about_call(call, "tool.execution_start")
    use = entry.use_of(table(start.get("data")))
    yield events.PermissionAsked(
        at=entry.at,
        name=use.request.name,
        summary=use.summary,
        subagent=text(start, "agentId"),
        from_transcript=True,
    )


def _permission_answered(entry: _Entry) -> Found:
    start = entry.about_call(text(entry.data, "toolCallId"), "tool.execution_start")
    yield events.WaitEnded(at=entry.at, subagent=text(start, "agentId"))


def _subagent_began(entry: _Entry) -> Found:
    data = entry.data
    role = short_text(data.get("agentName"))
    title = short_text(data.get("agentDescription"))
    yield events.SubagentStarted(at=entry.at, id=entry.subagent, role=role, title=title, from_transcript=True)


def _subagent_ended(entry: _Entry) -> Found:
    ended = events.SubagentStopped(at=entry.at, id=entry.subagent, from_transcript=True)
    if entry.record.type == "subagent.failed":
        ended.status = "failed"
    elif entry.data.get("cancelled"):
        ended.status = "interrupted"
    yield ended


def _aborted(entry: _Entry) -> Found:
    if entry.subagent:
        yield events.SubagentStopped(
            at=entry.at, id=entry.subagent, status="interrupted", from_transcript=True
        )
        return
    ended = events.TurnEnded(at=entry.at, outcome="interrupted", from_transcript=True)
    if _was_asking(entry):
        ended.outcome = "refused"
    yield ended


def _was_asking(abort: _Entry) -> bool:
    """The end of the question is recorded just before the abort, or just after it."""
    latest = next(abort.earlier('{"type":"permission.'), {})
    if latest.get("type") == "permission.requested":
        return True
    is_cancelled = table(table(latest.get("data")).get("result")).get("kind") == "cancelled"
    return is_cancelled and abort.at - decoding.parse_timestamp(text(latest, "timestamp")) < _SAME_KEY_SECONDS


def _totals_saved(entry: _Entry) -> Found:
    """Esc before the first answer takes the prompt out of the transcript, and leaves only this."""
    states = entry.data.get("promptCacheBreakState")
    for state in map(table, states if isinstance(states, list) else []):
        if state.get("conversation") == "main" and state.get("pendingRewriteSources") == ["rewind"]:
            yield events.TurnEnded(at=entry.at, outcome="interrupted", from_transcript=True)


def _failed(entry: _Entry) -> Found:
    if not entry.subagent:
        message = decoding.redact_and_truncate(text(entry.data, "message"), PREVIEW)
        yield events.TurnEnded(at=entry.at, outcome="error", message=message, from_transcript=True)


def _hooks_ended(entry: _Entry) -> Found:
    return traces.in_hook_end(entry.data, entry.at, entry.subagent)


_READERS: dict[str, Callable[[_Entry], Found]] = {
    "session.start": _model_chosen,
    "session.resume": _model_chosen,
    "session.model_change": _model_chosen,
    "session.context_changed": _folder_changed,
    "session.mode_changed": _mode_changed,
    "user.message": _prompt,
    "system.notification": _notification,
    "assistant.message": _response,
    records.USAGE_RECORD: _tokens,
    "session.compaction_start": _compaction_began,
    records.COMPACTION: _compaction_ended,
    "tool.execution_start": _call_began,
    "tool.execution_complete": _call_ended,
    "permission.requested": _permission_asked,
    "permission.completed": _permission_answered,
    "subagent.started": _subagent_began,
    "subagent.completed": _subagent_ended,
    "subagent.failed": _subagent_ended,
    "abort": _aborted,
    "session.usage_checkpoint": _totals_saved,
    "session.error": _failed,
    "hook.end": _hooks_ended,
}
