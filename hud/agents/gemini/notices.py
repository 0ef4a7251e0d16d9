"""What Gemini CLI's transcript says of the course of a turn. No hook tells of Esc, an error or a loop."""

from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Source, text_of
from hud.agents.gemini import prompts, records, traces
from hud.agents.gemini.records import Record

_LOOP = "A potential loop was detected"
_COMPRESSED = ("Context compressed from", "Chat history compressed")


def in_record(record: Record, at: float, source: Source, is_document: bool) -> Iterator[events.Event]:
    text = text_of(record.content)
    if record.withdrawn:
        yield from _in_withdrawal(record, source)
    elif record.type == "error":
        message = decoding.redact_and_truncate(text, decoding.PREVIEW)
        yield events.TurnEnded(at=at, outcome="error", message=message, from_transcript=True)
    elif record.type == "info":
        yield from _in_info(text, at, is_document)
    elif record.type == "warning" and text.startswith(traces.AGENT_REFUSED):
        yield events.PromptSubmitted(at=at, by_machine=True, key=events.RETRY, from_transcript=True)
    elif _is_answer(record):
        end = decoding.tentative_end(at)
        end.reply = decoding.reply(source.context, text)
        yield end


def _is_answer(record: Record) -> bool:
    has_words = bool(record.content) and isinstance(record.content, str)  # a list is the client's filler
    return record.type == "gemini" and has_words and not record.tool_calls


def _in_info(text: str, at: float, is_document: bool) -> Iterator[events.Event]:
    if text == records.CANCELLED or text.startswith(_LOOP):
        yield events.TurnEnded(at=at, outcome="interrupted", from_transcript=True)
    elif text.startswith("Loop detection has been disabled"):
        yield events.WaitEnded(at=at)
    elif not text or text.startswith(_COMPRESSED):  # the first is all that it records of /compress
        # A document doesn't get the new history, which tells of a compression elsewhere.
        yield events.Compacted(at=at) if is_document else events.CompactionEnded(at=at)


def _in_withdrawal(record: Record, source: Source) -> Iterator[events.Event]:
    """It takes back a message that got no answer. One that did, the user has rewound."""
    raw = next(source.look_back(b'"type":"'), None)
    latest = decoding.validate(records.RECORD, raw) if raw else Record()
    if latest.type != "user":
        return
    at = decoding.parse_timestamp(latest.timestamp)
    if latest.id in record.withdrawn and text_of(latest.content).startswith(prompts.LOOP_WARNING):
        # The model's answer to the warning looped too, so the client asks its user.
        yield events.PermissionAsked(at=at, kind="input", text=_LOOP, from_transcript=True)
    elif record.rewind_to:  # all that a headless session records of a failed request
        yield events.TurnEnded(at=at, outcome="error", from_transcript=True)
