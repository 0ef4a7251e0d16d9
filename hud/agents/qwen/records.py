"""A transcript's records, as far as hud reads them."""

from typing import Any

import msgspec

from hud.agents.decoding import Count
from hud.agents.qwen.hook_io import MAIN_PROMPT_MARK
from hud.events import TokenKinds

_COMPRESSED = 1  # the other statuses are failures


class Telemetry(msgspec.Struct, gc=False):
    """Only these tell of every request: a subagent's and a compaction's too."""

    name: str = msgspec.field(default="", name="event.name")
    model: str = ""
    prompt_id: str = ""
    subagent_id: str = ""
    error_message: str = ""
    input_token_count: Count = 0  # with the cached
    output_token_count: Count = 0
    cached_content_token_count: Count = 0
    total_token_count: Count = 0

    @property
    def is_main(self) -> bool:
        return MAIN_PROMPT_MARK in self.prompt_id

    @property
    def context(self) -> int | None:
        """None for one of the client's own errands."""
        return self.input_token_count if self.is_main or self.subagent_id else None

    @property
    def kinds(self) -> TokenKinds:
        """Some providers count thoughts in the output, and others only in the total."""
        cached = self.cached_content_token_count
        output = max(self.output_token_count, self.total_token_count - self.input_token_count)
        return TokenKinds(fresh=max(self.input_token_count - cached, 0), cache_read=cached, output=output)


class _Compression(msgspec.Struct, rename="camel", gc=False):
    compression_status: int = 0


class _System(msgspec.Struct, rename="camel", gc=False):
    ui_event: Telemetry | None = None
    info: _Compression | None = None
    custom_title: str = ""
    display_text: str = ""


class Entry(msgspec.Struct, rename="camel", gc=False):
    """What the usage ledger needs of a record."""

    uuid: str = ""  # a fork keeps it
    session_id: str = ""
    timestamp: str = ""
    type: str = ""
    subtype: str = ""
    cwd: str = ""
    forked_from: Any = None
    system_payload: _System = msgspec.field(default_factory=_System)
    message: "_Message | None" = None

    @property
    def response(self) -> Telemetry | None:
        event = self.system_payload.ui_event
        if event and event.name == "qwen-code.api_response" and event.input_token_count:
            return event
        return None

    @property
    def is_compaction(self) -> bool:
        info = self.system_payload.info
        return (
            self.subtype == "chat_compression" and info is not None and info.compression_status == _COMPRESSED
        )

    @property
    def parts(self) -> "list[Part]":
        return self.message.parts if self.message else []

    @property
    def calls(self) -> list[dict[str, Any]]:
        return [part.function_call for part in self.parts if part.function_call]


class Part(msgspec.Struct, rename="camel", gc=False):
    text: str = ""
    thought: bool = False
    function_call: dict[str, Any] | None = None
    function_response: dict[str, Any] | None = None


class _Message(msgspec.Struct, gc=False):
    parts: list[Part] = []


class CallResult(msgspec.Struct, rename="camel", gc=False):
    status: str = ""  # empty in a subagent's transcript
    execution_status: str = ""
    error_type: str = ""
    result_display: Any = None


class Record(Entry, rename="camel"):
    parent_uuid: str | None = None
    context_window_size: Count | None = None
    tool_call_result: CallResult = msgspec.field(default_factory=CallResult)

    @property
    def words(self) -> str:
        return "".join(part.text for part in self.parts if not part.thought)


ENTRY = msgspec.json.Decoder(Entry)
RECORD = msgspec.json.Decoder(Record)
