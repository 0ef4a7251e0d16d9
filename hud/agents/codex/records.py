"""The shapes of a rollout's records, as far as hud reads them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from hud.agents import decoding
from hud.agents.decoding import Count, Malformed, Source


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
    resets_at: Count | str | None = None
    resets_in_seconds: Count | None = None


class Limits(msgspec.Struct):
    limit_id: str | None = None
    limit_name: str | None = None
    primary: Limit | None = None
    secondary: Limit | None = None


class Duration(msgspec.Struct):
    secs: Count = 0
    nanos: Count = 0


class Item(msgspec.Struct):
    """Something that a turn has done. Earlier versions have these fields in a record's body."""

    type: str = ""
    id: Any = ""
    status: Any = ""
    exit_code: Count | None = None
    duration: Duration | None = None
    content: Any = None
    text: Any = None
    cwd: Any = None
    # A command.
    command: Any = None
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
    receiver_thread_ids: list[str] | None = None
    prompt: Any = None
    # The end of a review.
    review_output: Any = None


class Body(Item):
    item: Item | None = None
    # A thread.
    forked_from_id: str | None = None
    source: Any = None
    thread_settings: Any = None
    thread_name: Any = None
    goal: Any = None
    # A turn.
    turn_id: str | None = None
    turn_attribution: Any = None
    trigger_turn: Any = None
    started_at: Any = None
    model: Any = None
    model_context_window: Count | None = None
    collaboration_mode_kind: Any = None
    collaboration_mode: Any = None
    approval_policy: Any = None
    approvals_reviewer: Any = None
    sandbox_policy: Any = None
    last_agent_message: Any = None
    error: Any = None
    # A message.
    role: Any = None
    message: Any = None
    provenance: Any = msgspec.field(default=None, name="internal_chat_message_metadata_passthrough")
    # A call.
    call_id: str | None = None
    event_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    input: Any = None
    output: Any = None
    invocation: Any = None
    # A request.
    info: Info | None = None
    rate_limits: Limits | None = None
    response_id: str | None = None
    usage: Usage | None = None
    token_usage: Usage | None = None
    guardian: Any = None


class Record(msgspec.Struct):
    type: str
    payload: Body
    timestamp: str | None = None


_DECODER = msgspec.json.Decoder(Record)
_EARLIER_ITEMS = {
    "exec_command_end": "CommandExecution",
    "patch_apply_end": "FileChange",
    "mcp_tool_call_end": "McpToolCall",
    "sub_agent_activity": "SubAgentActivity",
    "exited_review_mode": "ExitedReviewMode",
}


def parse(raw: bytes) -> Record:
    return decoding.validate(_DECODER, raw)


def earlier(source: Source, text: str) -> Iterator[Body]:
    """The records just before this one that hold the text, the latest first."""
    for raw in source.look_back(text.encode(errors="replace")):
        with suppress(Malformed):
            yield parse(raw).payload


def item_in(body: Body) -> Item | None:
    """Whichever way this version records it."""
    if body.type == "item_completed":
        return body.item
    if body.type not in _EARLIER_ITEMS:
        return None
    item = msgspec.structs.replace(body, type=_EARLIER_ITEMS[body.type], id=body.call_id or body.event_id)
    match body.invocation:
        case {"server": server, "tool": tool, **rest}:
            item.server = server
            item.tool = tool
            item.arguments = rest.get("arguments")
    match body.result:
        case {"Ok": {"isError": True} as result} | {"Err": result}:
            item.status = "failed"
            item.result = result
        case {"Ok": result}:
            item.status = "completed"
            item.result = result
    return item
