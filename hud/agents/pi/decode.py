"""What hooks/pi.js sends, as events."""

import msgspec
from msgspec.structs import replace

from hud import events
from hud.agents import decoding
from hud.agents.decoding import WORD, Context, Count, Decoded, Follow, HookDecoder, Milliseconds
from hud.agents.pi import messages
from hud.agents.pi.hook_io import BY_EXTENSION, HOOK_IO
from hud.agents.pi.records import Entry, Message
from hud.agents.plugin_style.envelope import Envelope, time_of
from hud.agents.tools import CallRef, ToolUse, short_text

_DEFAULT_RESERVE = 16_384  # tokens


class _Event(msgspec.Struct, rename="camel", gc=False):
    message: Message = msgspec.field(default_factory=Message)
    aborted: bool = False
    result: Message = msgspec.field(default_factory=Message)
    is_error: bool = False
    duration_ms: Milliseconds | None = None
    parent_tool_call_id: str | None = None
    kind: str = ""  # of a dialog
    title: str | None = None


class _Model(msgspec.Struct, rename="camel"):
    id: str = ""
    provider: str = ""
    context_window: Count | None = None


class _Reserve(msgspec.Struct, rename="camel"):
    reserve_tokens: Count | None = None


class _Compaction(_Reserve, rename="camel"):
    """The settings that are in force."""

    enabled: bool = True
    model_overrides: dict[str, _Reserve] = {}

    def starts_at(self, model: _Model) -> int:
        """0 where it never does."""
        override = self.model_overrides.get(f"{model.provider}/{model.id}", _Reserve())
        chosen = (override.reserve_tokens, self.reserve_tokens, _DEFAULT_RESERVE)
        reserve = next(tokens for tokens in chosen if tokens is not None)
        return max((model.context_window or 0) - reserve, 0) if self.enabled else 0


class _Payload(Envelope):
    event: _Event = msgspec.field(default_factory=_Event)
    model: _Model | None = None
    compaction: _Compaction | None = None


_DECODER = msgspec.json.Decoder(_Payload)


class PiDecoder(HookDecoder):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        payload = decoding.validate(_DECODER, raw)
        found = _events(payload, time_of(payload, at), context)
        follow = Follow(payload.transcript_path) if payload.transcript_path else None
        return Decoded(payload.session_id, payload.cwd, found, follow)


def _events(payload: _Payload, at: float, context: Context) -> list[events.Event]:
    event = payload.event
    match payload.hook_event_name:
        case "PreToolUse":
            return [_use(payload, context).started(CallRef(at, payload.tool_use_id))]
        case "PostToolUse":
            return [_finished(payload, at, context)]
        case "UserPromptSubmit":
            return [_prompt(payload, at, context)]
        case "Stop":
            ended = messages.turn_end(event.message, at, context)
            ended.continuing = payload.stop_hook_active
            return [replace(ended, outcome="interrupted", message="") if event.aborted else ended]
        case "message_end":
            return messages.tokens(Entry(message=event.message), at)
        case "ui_prompt_start":
            return [_question(payload, at)]
        case "ui_prompt_end":
            return [events.WaitEnded(at=at)]
        case "session_before_compact":
            return [events.CompactionStarted(at=at)]
        case "session_compact" if not payload.transcript_path:
            return [events.Compacted(at=at), events.CompactionEnded(at=at)]
        case "session_compact" | "session_compact_failed":
            return [events.CompactionEnded(at=at)]
        case "model_select":
            return _model_facts(payload, at)
        case "SessionStart":
            return [events.SessionStarted(at=at, source=payload.source[:WORD]), *_model_facts(payload, at)]
        case "SessionEnd":
            return [events.SessionEnded(at=at, reason=payload.reason[:WORD])]
    return [decoding.unknown(at, payload.hook_event_name)]


def _prompt(payload: _Payload, at: float, context: Context) -> events.PromptSubmitted:
    message = payload.event.message
    key = message.key if message.timestamp else ""
    typed = HOOK_IO.typed_prompt(payload.prompt)
    return decoding.prompt(context, at, typed, key, by_machine=payload.source == BY_EXTENSION)


def _use(payload: _Payload, context: Context) -> ToolUse:
    if not payload.tool_name:
        raise decoding.Malformed("a tool event that names no tool")
    site = context.sites.of(payload.session_id, payload.cwd)
    return messages.TOOLS.use(payload.tool_name, payload.tool_input, site)


def _finished(payload: _Payload, at: float, context: Context) -> events.ToolFinished:
    use = _use(payload, context)
    event = payload.event
    finished = use.event(events.ToolFinished, CallRef(at, payload.tool_use_id))
    finished.indirect = bool(event.parent_tool_call_id)
    messages.add_result(
        finished, use, replace(event.result, is_error=event.is_error, duration_ms=event.duration_ms)
    )
    if event.is_error and event.aborted:  # in whatever words the tool says so
        finished.status = "interrupted"
    return finished


def _question(payload: _Payload, at: float) -> events.PermissionAsked:
    """Only the guard's is known to be about a call. Another extension's stays open until it is answered."""
    if payload.tool_use_id:
        return events.PermissionAsked(at=at, call=payload.tool_use_id, name=short_text(payload.tool_name))
    title = short_text(payload.event.title) or "An extension's dialog is open"
    kind: events.WantKind = "question" if payload.event.kind in ("confirm", "select") else "input"
    return events.PermissionAsked(at=at, kind=kind, text=title, after_turn=True)


def _model_facts(payload: _Payload, at: float) -> list[events.Event]:
    """Its own footer shows the context as a share of the window."""
    model = payload.model
    if model is None or not model.context_window:
        return []
    facts = events.FactsLearned(at=at, model=short_text(model.id), window=model.context_window)
    facts.limit = model.context_window
    facts.compacts_at = payload.compaction.starts_at(model) if payload.compaction else 0
    return [facts]
