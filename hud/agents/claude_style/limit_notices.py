"""What the client tells its user of the limit at which it compacts, and records in the transcript."""

import re
from collections.abc import Iterator

from hud import events
from hud.agents.claude_style import compaction
from hud.agents.claude_style.records import Record
from hud.agents.decoding import ReaderMemory, text_of

_TAG = b'"auto_compact_window"'
_COMMAND_OUTPUT = "<local-command-stdout>"
_SIZE = r"(\d{1,7}(?:\.\d{1,3})?[kKmM])"
_DEFAULT = re.compile(rf"autocompacts near {_SIZE} tokens")
_RAISED = re.compile(rf"auto-compact window from {_SIZE} to {_SIZE} tokens")
_CHOSEN = re.compile(rf"Auto-compact window (?:for .{{1,80}} )?set to (?:auto \()?{_SIZE} tokens")
# After these the limit must be found out again. A choice may be capped, or overruled by a variable.
_CHANGES = re.compile(r"Set model to |Auto-compact window .{0,80}set to ")
_UNITS = {"k": 1000, "m": 1_000_000}
_ROUNDING = 1000  # tokens


def read(record: Record, raw: bytes, memory: ReaderMemory) -> Iterator[events.FactsLearned]:
    """For the main agent's records."""
    if record.subtype == "informational" and _TAG in raw:
        yield _in_notice(text_of(record.content), record.at, memory)
    elif _COMMAND_OUTPUT.encode() in raw:
        yield from _in_command_output(record, memory)


def after_response(context: int, at: float, memory: ReaderMemory) -> Iterator[events.FactsLearned]:
    """The client raises its limit to twice what every request carries, and says nothing when that shrinks."""
    if not memory.raised_to:
        return
    carried = compaction.limit_of(memory.raised_to).compacts_at // 2
    if context < carried - _ROUNDING:
        yield _learned(memory.raised_from, at)


def _in_notice(text: str, at: float, memory: ReaderMemory) -> events.FactsLearned:
    memory.raised_to = 0
    if raised := _RAISED.search(text):
        memory.raised_from = _tokens(raised[1])
        memory.raised_to = _tokens(raised[2])
        return _learned(memory.raised_to, at)
    if default := _DEFAULT.search(text):
        return _learned(_tokens(default[1]), at)
    return _learned(0, at)  # it has moved, in words that we can't read


def _in_command_output(record: Record, memory: ReaderMemory) -> Iterator[events.FactsLearned]:
    if record.type == "user" and record.message:
        text = record.message.text
    elif record.subtype == "local_command":
        text = text_of(record.content)
    else:
        return
    output = text.removeprefix(_COMMAND_OUTPUT)
    if output == text or not _CHANGES.match(output):
        return
    memory.raised_to = 0
    chosen = _CHOSEN.match(output)
    is_plain = chosen and output[chosen.end() :].lstrip(")").startswith("</")
    yield _learned(_tokens(chosen[1]) if chosen and is_plain else 0, record.at)


def _learned(size: int, at: float) -> events.FactsLearned:
    return events.FactsLearned(at=at, limit=size, compacts_at=compaction.limit_of(size).compacts_at)


def _tokens(size: str) -> int:
    return round(float(size[:-1]) * _UNITS[size[-1].lower()])
