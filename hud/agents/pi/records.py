"""The entries of pi's session files. Its extension's events hold the same messages."""

from typing import Any

import msgspec

from hud.agents.decoding import Count, Milliseconds
from hud.events import TokenKinds


class Usage(msgspec.Struct, rename="camel", gc=False):
    """Its input leaves out the cache, and its output includes thinking."""

    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = msgspec.field(default=0, name="cacheWrite1h")  # a part of `cache_write`

    @property
    def whole_input(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def is_empty(self) -> bool:
        """As for a request that failed, or whose server tells no usage."""
        return not (self.whole_input or self.output)

    def kinds(self) -> TokenKinds:
        return TokenKinds(
            fresh=self.input,
            cache_write_5m=max(self.cache_write - self.cache_write_1h, 0),
            cache_write_1h=self.cache_write_1h,
            cache_read=self.cache_read,
            output=self.output,
        )


class NestedCall(msgspec.Struct, rename="camel", gc=False):
    """One that a script made. Its result isn't recorded."""

    id: str = ""
    name: str = ""
    arguments: Any = None
    status: str = ""


class NestedCalls(msgspec.Struct, gc=False):
    calls: list[NestedCall] = []


class Message(msgspec.Struct, rename="camel", gc=False):
    role: str = ""
    timestamp: float = 0  # in milliseconds
    content: Any = None
    duration_ms: Milliseconds | None = None
    usage: Usage | None = None
    # Of the model's:
    model: str = ""
    response_id: str | None = None
    stop_reason: str = ""
    error_message: str | None = None
    # Of a tool's:
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool = False
    details: Any = None
    nested_calls: NestedCalls | None = None

    @property
    def key(self) -> str:
        """The same in a fork, and in the extension's event. Some servers give many responses one id."""
        return f"{self.timestamp:.0f}{self.response_id or ''}{self.tool_call_id}"

    @property
    def is_cut_short(self) -> bool:
        return self.stop_reason in ("aborted", "error")

    @property
    def calls(self) -> list[dict[str, Any]]:
        blocks = self.content if isinstance(self.content, list) else []
        return [block for block in blocks if isinstance(block, dict) and block.get("type") == "toolCall"]


class Entry(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    message: Message | None = None
    cwd: str = ""  # of the header
    parent_session: str | None = None  # the same
    name: str | None = None  # of the session
    model_id: str = ""  # that the user has chosen
    model: str = ""  # of a request on the side
    usage: Usage | None = None  # of that, or of a summary
    from_hook: bool | None = None  # an extension wrote that summary

    @property
    def key(self) -> str:
        return self.message.key if self.message else f"{self.timestamp}{self.id}"

    def model_asked(self, chosen: str) -> str:
        """For what `spent` tells of. pi writes a summary with the chosen model, and an extension with any."""
        if self.message:
            return self.message.model
        is_own_summary = self.type in ("compaction", "branch_summary") and not self.from_hook
        return chosen if is_own_summary else self.model

    @property
    def is_response(self) -> bool:
        return self.message is not None and self.message.role == "assistant"

    @property
    def spent(self) -> Usage | None:
        """By a response, a summary, a refresh of the cache, or a tool that asked a model."""
        usage = self.message.usage if self.message else self.usage
        return None if usage is None or usage.is_empty else usage


ENTRY = msgspec.json.Decoder(Entry)
