"""The transcript of older versions of Gemini CLI, which is one JSON document.

A subagent that begins in the session's first minute gets the same file name. Its messages then stand in that
file, alone or after the session's own, until the main agent next writes it.
"""

from contextlib import suppress

import msgspec

from hud.agents.decoding import Malformed, text_of, validate
from hud.agents.gemini.records import CANCELLED, RECORD, Record

_MINUTE = len("2026-01-01T00:00")
_BUILT_IN_TASKS = ("Your task is to do a deep investigation", "Your task is to answer the following question")


class _Document(msgspec.Struct, rename="camel"):
    messages: list[msgspec.Raw]
    start_time: str = ""
    summary: str = ""
    kind: str = ""


_DECODER = msgspec.json.Decoder(_Document)


def records_in(content: bytes) -> list[bytes]:
    """As the lines of a newer transcript would have them."""
    document = validate(_DECODER, content)
    if document.kind == "subagent":
        return []
    own = document.messages[: count_own(document.messages, document.start_time)]
    return [*map(bytes, own), msgspec.json.encode({"$set": {"summary": document.summary}})]


def count_own(messages: list[msgspec.Raw], start_time: str) -> int:
    """How many of them come before a subagent's."""
    previous = Record()
    was_cancelled = False  # since the last prompt: the calls that it cut short may be recorded after that
    for count, raw in enumerate(messages):
        with suppress(Malformed):
            message = validate(RECORD, bytes(raw))
            if (message.timestamp or "")[:_MINUTE] != start_time[:_MINUTE]:
                break
            if _begins_subagent(message, _is_mid_turn(previous) and not was_cancelled):
                return count
            if message.type == "user":
                was_cancelled = False
            elif message.type == "info" and text_of(message.content) == CANCELLED:
                was_cancelled = True
            previous = message
    return len(messages)


def _is_mid_turn(latest: Record) -> bool:
    return latest.type == "user" or bool(latest.tool_calls)


def _begins_subagent(message: Record, is_in_mid_turn: bool) -> bool:
    text = text_of(message.content)
    if message.type != "user" or message.display_content is not None or text.startswith("System:"):
        return False
    return is_in_mid_turn or text.startswith(_BUILT_IN_TASKS)
