"""The shapes of a transcript's records, as far as hud reads them."""

from contextlib import suppress
from typing import Any

import msgspec

from hud.agents import decoding
from hud.agents.claude_style.usage_records import Usage
from hud.agents.decoding import Count, Milliseconds
from hud.agents.payload import table, text

WRITTEN_AHEAD = "call-started"  # a record that can reach the file before those that came earlier


class Block(msgspec.Struct):
    type: str = ""
    text: str = ""
    # A request for a call.
    id: str = ""
    name: str = ""
    input: Any = None
    # Its result.
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class Message(msgspec.Struct):
    id: str = ""
    model: str = ""
    usage: Usage | None = None
    stop_reason: str | None = None
    content: str | list[Block] = ""

    @property
    def blocks(self) -> list[Block]:
        if isinstance(self.content, str):
            return [Block("text", self.content)]
        return self.content

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks if block.text)


class Attachment(msgspec.Struct, rename="camel"):
    type: str = ""
    hook_event: str = ""
    call: str = msgspec.field(default="", name="toolUseID")
    command: str = ""
    duration_ms: Milliseconds | None = None
    exit_code: Count | None = None
    stdout: str = ""
    stderr: str = ""
    content: Any = None
    timed_out: bool = False
    blocking_error: Any = None
    # News of background work.
    prompt: Any = None
    task_id: Any = None
    status: Any = None


class HookInfo(msgspec.Struct, rename="camel"):
    command: str = ""
    duration_ms: Milliseconds | None = None


class Record(msgspec.Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = ""  # None in a file's first message
    timestamp: str | None = None
    cwd: str = ""
    prompt_id: str = ""
    is_sidechain: bool = False
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    row_source: Any = None
    prompt_source: Any = None
    origin: Any = None
    operation: str = ""  # on the queue of prompts
    permission_mode: Any = None
    custom_title: Any = None
    ai_title: Any = None
    message: Message | None = None
    attachment: Attachment | None = None
    content: Any = None
    tool_use_result: Any = None
    tool_denial_kind: str = ""
    tool_call_ended: str = ""
    tool_use_id: str = ""
    stop_id: str = msgspec.field(default="", name="toolUseID")
    hook_infos: list[HookInfo] = []
    hook_errors: Any = None
    cost: float | None = msgspec.field(default=None, name="totalCostUSD")

    @property
    def at(self) -> float:
        return decoding.parse_timestamp(self.timestamp)

    @property
    def sender(self) -> str:
        """Of a prompt, in the versions that note it."""
        return text(table(self.origin), "kind")

    def subagent_in(self, source: decoding.Source) -> str:
        """The oldest versions put subagents' rows in the main file, and give them no id."""
        if self.is_sidechain:
            return source.subagent or "sidechain"
        return source.subagent


_DECODER = msgspec.json.Decoder(Record)


def parse(raw: bytes) -> Record:
    return decoding.validate(_DECODER, raw)


def time_before(source: decoding.Source) -> float:
    """For a record without one. The file's own time may be that of a resumed session's latest request."""
    for raw in source.look_back(b'"timestamp"'):
        with suppress(decoding.Malformed):
            record = parse(raw)
            if record.at and record.type != WRITTEN_AHEAD:
                return record.at
    return 0
