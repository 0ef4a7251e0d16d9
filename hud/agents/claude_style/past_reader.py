"""A transcript's requests and its reports of cost, with all text passed over unread."""

from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hud.agents.claude_style.records import WRITTEN_AHEAD
from hud.agents.claude_style.usage_records import Tokens, Usage
from hud.agents.decoding import Count, parse_timestamp
from hud.agents.past import Found, LogFile, LogReader
from hud.costs.model import CostReport, ModelCost, Request

_NAME = 100  # characters of a model's or a tool's, or of the server's word
_ANYWHERE = (None, "", "global", "not_available")  # as the region of a request

Dollars = Annotated[float, Meta(ge=0, le=1e9)]


class _Block(Struct, gc=False):
    type: str = ""
    id: str | None = None
    name: str | None = None


class _MissReason(Struct, gc=False):
    type: str = ""


class _Diagnostics(Struct, gc=False):
    cache_miss_reason: _MissReason | None = None


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    content: msgspec.Raw = msgspec.Raw(b"[]")
    diagnostics: msgspec.Raw = msgspec.Raw(b"null")


class _Progress(Struct, rename="camel", gc=False):
    """Older versions repeat a subagent's rows in its parent's file. Often they are all that is left."""

    type: str = ""
    agent_id: str = ""
    message: "_Row | None" = None


class _ModelUsage(Struct, rename="camel", gc=False):
    usd: Dollars = msgspec.field(name="costUSD")
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0


class _CostState(Struct, rename="camel", gc=False):
    usd: Dollars = msgspec.field(name="totalCostUSD")
    start_time: float = 0
    model_usage: dict[str, _ModelUsage] = {}
    has_unknown_model_cost: bool = False


class _Row(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = ""  # None in a file's first message
    timestamp: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    request_id: str | None = None
    request_session_id: str | None = None
    forked_from: object = None
    is_sidechain: bool = False
    message: _Message | None = None
    data: _Progress | None = None


class _Memory(Struct, omit_defaults=True):
    session: str = ""
    cwd: str = ""
    started_at: float = 0
    active_at: float = 0
    has_begun: bool = False  # its first message has been read
    begun_at: float = 0  # older rows are copies of another session's
    compacted: set[str] = set()  # the actors that have made no request since a compaction
    latest: dict[str, Request] = {}  # by actor: more of its rows may follow
    request_ids: dict[str, str] = {}  # the server's own, by the key of each of those


_ROW = msgspec.json.Decoder(_Row)
_BLOCKS = msgspec.json.Decoder(list[_Block])
_DIAGNOSTICS = msgspec.json.Decoder(_Diagnostics | None)
_COST_STATE = msgspec.json.Decoder(_CostState)


class UsageReader(LogReader):
    def __init__(self, file: LogFile, memory: bytes) -> None:
        _, first, *deeper = file.id.removesuffix(".jsonl").split("/")
        name = deeper[-1] if deeper else first
        is_main = not name.startswith("agent-")
        self._subagent = "" if is_main else name.removeprefix("agent-")
        self._memory = msgspec.json.decode(memory, type=_Memory) if memory else _Memory()
        if is_main or deeper:  # else only its rows name its parent
            self._memory.session = first
        self._calls: set[str] = set()
        self.found = Found(
            self._memory.session, is_main, self._memory.cwd, self._memory.started_at, self._memory.active_at
        )

    def read(self, record: bytes) -> None:
        try:
            row = _ROW.decode(record)
        except msgspec.ValidationError:
            if b'"usage"' in record and _is_response(record):  # a loss, which is to be counted
                raise
            return
        if row.type == WRITTEN_AHEAD:
            return
        at = self._note_place(row)
        if row.type == "assistant":
            self._response(row, at, self._actor(row))
        elif row.data and row.data.type == "agent_progress":
            self._nested(row.data, at)
        elif row.subtype == "compact_boundary":
            self._memory.compacted.add(self._actor(row))
        elif row.type == "cost-state":
            self._report(record)

    def memory(self) -> bytes:
        memory = self._memory
        memory.session = self.found.session
        memory.cwd = self.found.cwd
        memory.started_at = self.found.started_at
        memory.active_at = self.found.active_at
        unfinished = {request.key for request in memory.latest.values()}
        memory.request_ids = {key: id for key, id in memory.request_ids.items() if key in unfinished}
        return msgspec.json.encode(memory)

    def _actor(self, row: _Row) -> str:
        """The oldest versions put subagents' rows in the main file, and give them no id."""
        if row.is_sidechain:
            return self._subagent or "sidechain"
        return self._subagent

    def _note_place(self, row: _Row) -> float:
        """Returns the row's time."""
        found = self.found
        memory = self._memory
        if not memory.has_begun and row.parent_uuid is None:
            memory.has_begun = True
            memory.begun_at = found.active_at
        at = parse_timestamp(row.timestamp, found.active_at)
        found.session = found.session or row.session_id or ""
        found.cwd = found.cwd or row.cwd or ""
        found.started_at = found.started_at or at
        if at > found.active_at:
            found.active_at = at
        return at

    def _nested(self, progress: _Progress, told_at: float) -> None:
        row = progress.message
        if row and row.type == "assistant" and progress.agent_id:
            self._response(row, parse_timestamp(row.timestamp, told_at), progress.agent_id)

    def _response(self, row: _Row, at: float, actor: str) -> None:
        message = row.message
        if not (message and message.usage and at):
            return
        usage = message.usage
        key = self._key(row, message, at)
        if self._is_copy(row, at):
            self.found.copies.add(key)
        if not usage.sent:  # an error, and some copies, have a usage of zero
            return
        request = self._request(key, at, actor)
        _count(request, usage, message)
        request.context = usage.context
        request.fast = usage.speed == "fast"
        request.searches = max(usage.searches, request.searches)
        if usage.inference_geo not in _ANYWHERE:
            request.region = str(usage.inference_geo)[:_NAME]
        self._add_details(request, message)
        self._add_advice(request, usage, message)

    def _key(self, row: _Row, message: _Message, at: float) -> str:
        """A gateway may give several responses one id."""
        key = message.id or row.uuid or str(at)
        if row.request_id and self._memory.request_ids.setdefault(key, row.request_id) != row.request_id:
            return f"{key} {row.request_id}"
        return key

    def _is_copy(self, row: _Row, at: float) -> bool:
        if at < self._memory.begun_at or row.forked_from is not None:
            return True
        return (row.request_session_id or row.session_id) not in (None, self.found.session)

    def _request(self, key: str, at: float, actor: str) -> Request:
        memory = self._memory
        request = self.found.requests.get(key) or memory.latest.get(actor)
        if request is None or request.key != key:
            request = Request(key, at, subagent=actor, partial=True)
            request.after_compaction = actor in memory.compacted
            memory.compacted.discard(actor)
            memory.latest[actor] = request
        self.found.requests[key] = request
        return request

    def _add_details(self, request: Request, message: _Message) -> None:
        with suppress(msgspec.ValidationError):
            for block in _BLOCKS.decode(message.content):
                if block.type == "tool_use" and block.id and block.name and block.id not in self._calls:
                    self._calls.add(block.id)
                    request.tools = f"{request.tools} {block.name[:_NAME]}".lstrip()
        with suppress(msgspec.ValidationError):
            diagnostics = _DIAGNOSTICS.decode(message.diagnostics)
            if diagnostics and diagnostics.cache_miss_reason:
                request.miss_reason = diagnostics.cache_miss_reason.type[:_NAME]

    def _add_advice(self, request: Request, usage: Usage, message: _Message) -> None:
        for key, iteration in usage.advice(request.key).items():
            advice = Request(key, request.at, subagent=request.subagent, partial=True)
            _count(advice, iteration, message)
            advice.model = (iteration.model or "")[:_NAME]
            self.found.requests[key] = advice
            if request.key in self.found.copies:
                self.found.copies.add(key)

    def _report(self, record: bytes) -> None:
        try:
            state = _COST_STATE.decode(record)
        except msgspec.ValidationError:
            return
        if state.has_unknown_model_cost:  # then its total is a guess too
            return
        models = tuple(_model_cost(model, usage) for model, usage in state.model_usage.items())
        self.found.reports.append(CostReport(self.found.active_at, state.usd, models, state.start_time))


def _is_response(record: bytes) -> bool:
    row = msgspec.json.decode(record)
    return isinstance(row, dict) and row.get("type") == "assistant"


def _count(request: Request, tokens: Tokens, message: _Message) -> None:
    """A response has a row for each of its blocks, and its output grows from row to row."""
    request.model = (message.model or "")[:_NAME]
    request.output = max(tokens.output_tokens, request.output)
    request.partial = request.partial and message.stop_reason is None
    if tokens.sent >= request.input:
        request.fresh = tokens.input_tokens
        request.cache_write_1h = tokens.written_for_an_hour
        request.cache_write_5m = tokens.written - request.cache_write_1h
        request.cache_read = tokens.read


def _model_cost(model: str, usage: _ModelUsage) -> ModelCost:
    return ModelCost(
        model=model[:_NAME],
        usd=usage.usd,
        fresh=usage.input_tokens,
        cache_write=usage.cache_creation_input_tokens,
        cache_read=usage.cache_read_input_tokens,
        output=usage.output_tokens,
    )
