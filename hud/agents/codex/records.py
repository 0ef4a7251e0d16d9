"""The shapes of a rollout's records, as far as hud reads them."""

from typing import Any

import msgspec

from hud.agents import decoding
from hud.agents.decoding import Count


class Usage(msgspec.Struct):
    input_tokens: Count = 0  # with those of the cache
    cached_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None
    output_tokens: Count = 0


class Info(msgspec.Struct):
    total_token_usage: Usage
    last_token_usage: Usage | None = None
    model_context_window: Count | None = None


class Limit(msgspec.Struct):
    used_percent: float
    window_minutes: Count | None = None


class Limits(msgspec.Struct):
    primary: Limit | None = None
    secondary: Limit | None = None


class Duration(msgspec.Struct):
    secs: Count = 0
    nanos: Count = 0


class Item(msgspec.Struct):
    type: str = ""
    id: str = ""
    status: str = ""
    exit_code: int | None = None
    duration: Duration | None = None
    content: Any = None
    # A command.
    command: Any = None
    cwd: Any = None
    aggregated_output: Any = None
    # A patch.
    changes: Any = None
    # A call of an MCP tool.
    server: Any = None
    tool: Any = None
    arguments: Any = None
    result: Any = None
    # News of a subagent.
    kind: Any = None
    agent_thread_id: str | None = None


class Body(msgspec.Struct):
    type: str = ""
    turn_id: str | None = None
    model: Any = None
    cwd: Any = None
    message: Any = None
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    arguments: Any = None
    input: Any = None
    output: Any = None
    item: Item | None = None
    info: Info | None = None
    rate_limits: Limits | None = None
    error: Any = None
    content: Any = None
    provenance: Any = msgspec.field(default=None, name="internal_chat_message_metadata_passthrough")


class Record(msgspec.Struct):
    type: str
    payload: Body
    timestamp: str | None = None


_DECODER = msgspec.json.Decoder(Record)


def parse(raw: bytes) -> Record:
    return decoding.validate(_DECODER, raw)
