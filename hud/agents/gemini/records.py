"""The records of Gemini CLI's transcript, as far as we read them."""

from typing import Any

import msgspec

from hud.agents.decoding import Count

AFTER_SUMMARY = "Got it. Thanks for the additional context!"
CANCELLED = "Request cancelled."


class Tokens(msgspec.Struct):
    input: Count = 0  # with those of the cache
    cached: Count = 0
    output: Count = 0  # without thoughts
    thoughts: Count = 0
    tool: Count = 0  # more input, from tools that the server ran


class _Response(msgspec.Struct):
    response: dict[str, Any] = {}


class _Part(msgspec.Struct, rename="camel"):
    function_response: _Response | None = None


class Call(msgspec.Struct, rename="camel"):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str = ""
    timestamp: str | None = None
    result: list[_Part] | None = None
    result_display: Any = None
    agent_id: str = ""

    @property
    def responses(self) -> list[dict[str, Any]]:
        return [part.function_response.response for part in self.result or () if part.function_response]


class Message(msgspec.Struct):
    id: str = ""
    timestamp: str | None = None
    model: str = ""
    tokens: Tokens | None = None


class Changes(msgspec.Struct, rename="camel"):
    session_id: str = ""
    summary: str = ""
    messages: list[Message] = []  # the whole history again


class _Patch(msgspec.Struct, rename="camel"):
    remove_ids: list[str] = []


class Record(Message, rename="camel"):
    type: str = ""
    content: Any = None
    display_content: Any = None
    tool_calls: list[Call] = []
    rewind_to: str = msgspec.field(default="", name="$rewindTo")
    changed: Changes | None = msgspec.field(default=None, name="$set")
    patch: _Patch | None = msgspec.field(default=None, name="$patch")

    @property
    def withdrawn(self) -> list[str]:
        """Messages that it takes out of the conversation."""
        if self.patch:
            return self.patch.remove_ids
        return [self.rewind_to] if self.rewind_to else []

    @property
    def has_results(self) -> bool:
        parts = self.content if isinstance(self.content, list) else []
        return any(isinstance(part, dict) and "functionResponse" in part for part in parts)


RECORD = msgspec.json.Decoder(Record)
