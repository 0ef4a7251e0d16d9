"""The transcript of older versions of Gemini CLI, which is one JSON document.

A subagent that begins in the session's first minute gets the same file name. Its messages then stand in that
file, alone or after the session's own, until the main agent next writes it.
"""

from contextlib import suppress

import msgspec

from hud.agents.decoding import Malformed, text_of, validate
from hud.agents.gemini.records import RECORD, Record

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
    for count, raw in enumerate(messages):
        with suppress(Malformed):
            message = validate(RECORD, bytes(raw))
            if (message.timestamp or "")[:_MINUTE] != start_time[:_MINUTE]:
                break
            if _begins_subagent(message, previous):
                return count
            previous = message
    return len(messages)


def _begins_subagent(message: Record, previous: Record) -> bool:
    text = text_of(message.content)
    if message.type != "user" or message.display_content is not None or text.startswith("System:"):
        return False
    is_in_mid_turn = previous.type == "user" or bool(previous.tool_calls)
    return is_in_mid_turn or text.startswith(_BUILT_IN_TASKS)
