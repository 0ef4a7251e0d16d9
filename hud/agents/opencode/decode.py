"""What hooks/opencode.js sends, as events. The tokens are left to the database."""

from collections.abc import Iterator

import msgspec

from hud import events
from hud.agents import decoding
from hud.agents.decoding import PREVIEW, WORD, Context, Count, Decoded, Follow, HookDecoder, Milliseconds
from hud.agents.opencode import calls, database, records
from hud.agents.opencode.records import Failure, Outcome, ToolState
from hud.agents.opencode.transcript import SUBAGENT_STATUS
from hud.agents.plugin_style.envelope import Envelope, time_of
from hud.agents.tools import CallRef, ToolUse, short_text

_MOST_RESERVED = 20_000  # tokens of a model's input that OpenCode keeps free, unless told otherwise


class _Limits(msgspec.Struct, frozen=True):
    context: Count = 0
    input: Count = 0


class _Compaction(msgspec.Struct, frozen=True):
    auto: bool = True
    reserved: Count | None = None


class _Event(msgspec.Struct, rename="camel"):
    """The fields of all kinds."""

    # The end of a turn.
    error: Failure | None = None
    finish: str = ""
    was_refused: bool = False
    # A question, and its answer.
    permission: str = ""
    patterns: list[str] = []
    reply: str = ""
    # The model.
    limit: _Limits = _Limits()
    max_output_tokens: Count = 0
    compaction: _Compaction = _Compaction()


class _Payload(Envelope, kw_only=True, gc=False):
    event: _Event = msgspec.field(default_factory=_Event)
    turn_id: str = ""
    by_machine: bool = False
    model: str | None = None
    agent_type: str = ""  # the one of OpenCode's agents that works: build, plan, general
    tool_response: ToolState | None = None
    duration_ms: Milliseconds | None = None
    last_assistant_message: str = ""


_DECODER = msgspec.json.Decoder(_Payload)


class OpenCodeDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        if not payload.session_id:  # the launch, or the exit of a process that had no session
            return Decoded("", payload.cwd, [])
        found = list(_events(payload, time_of(payload, at), context))
        mode = _mode(payload)
        window = payload.event.limit.context or None
        return Decoded(payload.session_id, payload.cwd, found, _follow(payload), payload.model, window, mode)


def _mode(payload: _Payload) -> str | None:
    """Each of OpenCode's agents has its own permissions."""
    if payload.agent_id:
        return None
    if payload.agent_type == "build":
        return "default"
    return short_text(payload.agent_type)[:WORD] or None


def _follow(payload: _Payload) -> Follow | None:
    if not payload.transcript_path:
        return None
    if not payload.agent_id:
        return Follow(payload.transcript_path)
    path = database.sibling(payload.transcript_path, payload.agent_id)
    return Follow(path, payload.agent_id, finished=payload.hook_event_name == "SubagentStop")


def _events(payload: _Payload, at: float, context: Context) -> Iterator[events.Event]:
    ref = CallRef(at, payload.tool_use_id, payload.agent_id)
    match name := payload.hook_event_name:
        case "PreToolUse":
            yield _use(payload, context).started(ref)
        case "PostToolUse":
            yield from _finished(payload, ref, context)
        case "UserPromptSubmit":
            yield decoding.prompt(context, at, payload.prompt, payload.turn_id, payload.by_machine)
        case "Stop":
            yield _turn_end(payload, at, context)
        case "SubagentStart":
            role = short_text(payload.agent_type)
            yield events.SubagentStarted(at=at, id=ref.subagent, role=role, call=ref.call)
        case "SubagentStop":
            status = SUBAGENT_STATUS[_outcome(payload.event)]
            reply = decoding.reply(context, payload.last_assistant_message)
            yield events.SubagentStopped(at=at, id=ref.subagent, status=status, reply=reply)
        case "permission.asked":
            yield _permission(payload.event, ref)
        case "question.asked":
            yield events.PermissionAsked(at=at, kind="question", call=ref.call, subagent=ref.subagent)
        case "permission.replied" if ref.call and payload.event.reply != "reject":
            yield events.ToolApproved(at=at, call=ref.call, subagent=ref.subagent)
        case "permission.replied" | "question.replied" | "question.rejected":
            if not ref.call:  # else its result follows at once
                yield events.WaitEnded(at=at, subagent=ref.subagent)
        case "chat.params":
            yield events.FactsLearned(at=at, limit=_compacts_at(payload.event))
        case "experimental.session.compacting":
            yield events.CompactionStarted(at=at)
        case "session.idle":  # with no turn, as after /compact
            yield events.CompactionEnded(at=at)
        case "SessionStart":
            yield events.SessionStarted(at=at, source=payload.source[:WORD])
        case "SessionEnd":
            yield events.SessionEnded(at=at, reason=payload.reason[:WORD])
        case _:
            yield decoding.unknown(at, name)


def _use(payload: _Payload, context: Context) -> ToolUse:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    site = context.sites.of(payload.session_id, payload.cwd)
    return calls.TOOLS.use(payload.tool_name, payload.tool_input, site)


def _finished(payload: _Payload, ref: CallRef, context: Context) -> Iterator[events.Event]:
    use = _use(payload, context)
    event = use.event(events.ToolFinished, ref)
    calls.fill(event, use, payload.tool_response or ToolState())
    if event.status != "denied":
        event.duration_ms = payload.duration_ms
    yield event
    yield from calls.effects(use, event)


def _permission(asked: _Event, ref: CallRef) -> events.PermissionAsked:
    event = events.PermissionAsked(at=ref.at, call=ref.call, subagent=ref.subagent)
    if asked.permission == "external_directory":
        event.text = short_text(f"go outside the project: {', '.join(asked.patterns)}")
    elif asked.permission == "doom_loop":
        event.text = "go on after the same call was made three times"
    elif not ref.call:
        event.text = short_text(asked.permission)
    return event


def _turn_end(payload: _Payload, at: float, context: Context) -> events.TurnEnded:
    end = events.TurnEnded(at=at, outcome=_outcome(payload.event), continuing=payload.stop_hook_active)
    end.reply = decoding.reply(context, payload.last_assistant_message)
    if payload.event.error and end.outcome == "error":
        end.message = decoding.redact_and_truncate(payload.event.error.words, PREVIEW)
    return end


def _outcome(end: _Event) -> Outcome:
    if end.error:
        return end.error.outcome
    if end.was_refused:
        return "refused"
    return "done" if records.is_last(end.finish) else "interrupted"  # between two requests, with no error


def _compacts_at(model: _Event) -> int:
    """By OpenCode's own rule; 0 where it never compacts."""
    limit = model.limit
    if not (model.compaction.auto and limit.context and model.max_output_tokens):
        return 0
    if not limit.input:
        return max(limit.context - model.max_output_tokens, 0)
    reserved = model.compaction.reserved
    if reserved is None:
        reserved = min(_MOST_RESERVED, model.max_output_tokens)
    return max(limit.input - reserved, 0)
