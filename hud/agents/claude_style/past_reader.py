"""A transcript's requests and its reports of cost, with all text passed over unread.

Most of the time of a first `hud usage` is spent here, and most of that on calls: the usual row takes few.
"""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hud.agents.claude_style.records import WRITTEN_AHEAD
from hud.agents.claude_style.usage_records import Tokens, Usage
from hud.agents.decoding import Count, parse_timestamp
from hud.agents.past import Found, LogFile, LogReader
from hud.agents.payload import table, text
from hud.costs.model import CostReport, ModelCost, Request

_NAME = 100  # characters of a model's or a tool's, or of the server's word
_ANYWHERE = (None, "", "global", "not_available")  # as the region of a request
# Results and progress are half of the rows and most of the bytes. Their first inner object gives them away.
_WITHOUT_USAGE = re.compile(rb'\{"parentUuid":"[^{]*+\{"(?:role":"user"|type":"(?:hook|bash|mcp)_progress")')
_FIRST_MESSAGE = b'{"parentUuid":null'
_USAGE_WITHIN = 1000  # bytes of the end of a response's row

Dollars = Annotated[float, Meta(ge=0, le=1e9)]


class _Block(Struct, gc=False):
    type: str = ""
    id: str | None = None
    name: str | None = None


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    content: list[_Block | str | None] | dict[str, object] | str | None = None
    diagnostics: object = None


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


class _CostState(Struct, gc=False):
    usd: Dollars
    start_time: float
    model_usage: dict[str, _ModelUsage]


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
    # A report of cost. Other rows may use these names for something else.
    usd: object = msgspec.field(default=None, name="totalCostUSD")
    start_time: object = 0
    model_usage: object = None
    has_unknown_model_cost: object = False


class _OpenResponse(Struct, gc=False):
    """The latest. It has a row for each of its blocks, and they mostly differ only in their output."""

    message_id: str
    request_id: str | None
    usage: Usage
    request: Request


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
        self._is_placed = False  # no later row can add to where and when it began
        self._latest_date = ""  # parsed only when it is needed
        self._open: _OpenResponse | None = None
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
        self._take([row])

    def read_together(self, lines: list[bytes]) -> bool:
        try:
            rows = list(map(_ROW.decode, _worth_decoding(lines, self._memory.has_begun)))
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return False
        self._take(rows)
        return True

    def _take(self, rows: list[_Row]) -> None:
        for row in rows:
            if row.type == WRITTEN_AHEAD:
                continue
            if not self._is_placed:
                self._note_place(row)
            if row.timestamp and row.timestamp > self._latest_date:
                self._latest_date = row.timestamp
            if row.type == "assistant":
                self._response(row)
            elif row.data and row.data.type == "agent_progress":
                self._nested(row.data, row.timestamp)
            elif row.subtype == "compact_boundary":
                self._memory.compacted.add(self._actor(row))
            elif row.type == "cost-state":
                self._report(row)
        self._update_active_at()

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

    def _update_active_at(self) -> float:
        self.found.active_at = max(self.found.active_at, parse_timestamp(self._latest_date))
        return self.found.active_at

    def _note_place(self, row: _Row) -> None:
        found = self.found
        memory = self._memory
        if not memory.has_begun and row.parent_uuid is None:
            memory.has_begun = True
            memory.begun_at = self._update_active_at()
        found.session = found.session or row.session_id or ""
        found.cwd = found.cwd or row.cwd or ""
        found.started_at = found.started_at or parse_timestamp(row.timestamp)
        self._is_placed = all((memory.has_begun, found.session, found.cwd, found.started_at))

    def _nested(self, progress: _Progress, told_at: str | None) -> None:
        row = progress.message
        if row and row.type == "assistant" and progress.agent_id:
            row.timestamp = row.timestamp or told_at
            self._response(row, progress.agent_id)

    def _response(self, row: _Row, nested_actor: str = "") -> None:
        message = row.message
        if message is None or message.usage is None:
            return
        usage = message.usage
        last = self._open
        if last and last.message_id == message.id and last.request_id == row.request_id:
            last.usage.output_tokens = usage.output_tokens
            if last.usage == usage:
                self._go_on(last.request, usage, message)
                return
        at = parse_timestamp(row.timestamp) or self._update_active_at()
        if not at:
            return
        key = self._key(row, message, at)
        if self._is_copy(row, at):
            self.found.copies.add(key)
        sent = usage.sent
        if not sent:  # an error, and some copies, have a usage of zero
            return
        request = self._request(key, at, nested_actor or self._actor(row))
        request.model = (message.model or "")[:_NAME]
        if request.context is None or sent >= request.input:
            _count_input(request, usage)
        request.context = usage.context if usage.iterations else sent
        _add_modifiers(request, usage)
        self._go_on(request, usage, message)
        if message.id:
            self._open = _OpenResponse(message.id, row.request_id, usage, request)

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
            if actor in memory.compacted:
                request.after_compaction = True
                memory.compacted.remove(actor)
            memory.latest[actor] = request
        self.found.requests[key] = request
        return request

    def _go_on(self, request: Request, usage: Usage, message: _Message) -> None:
        """What each row of a response may add to it."""
        if usage.output_tokens > request.output:
            request.output = usage.output_tokens
        if message.stop_reason is not None:
            request.partial = False
        if isinstance(message.content, list):
            for block in message.content:
                if isinstance(block, _Block) and block.type == "tool_use":
                    self._add_call(request, block)
        if message.diagnostics:
            reason = text(table(table(message.diagnostics).get("cache_miss_reason")), "type")
            request.miss_reason = reason[:_NAME] or request.miss_reason
        if usage.iterations:
            self._add_advice(request, usage, message)

    def _add_call(self, request: Request, call: _Block) -> None:
        if call.id and call.name and call.id not in self._calls:
            self._calls.add(call.id)
            request.tools = f"{request.tools} {call.name[:_NAME]}".lstrip()

    def _add_advice(self, request: Request, usage: Usage, message: _Message) -> None:
        for key, iteration in usage.advice(request.key).items():
            advice = Request(key, request.at, (iteration.model or "")[:_NAME], subagent=request.subagent)
            _count_input(advice, iteration)
            advice.output = max(iteration.output_tokens, 0)
            advice.partial = message.stop_reason is None
            self.found.requests[key] = advice
            if request.key in self.found.copies:
                self.found.copies.add(key)

    def _report(self, row: _Row) -> None:
        if row.has_unknown_model_cost:  # then its total is a guess too
            return
        fields = {"usd": row.usd, "start_time": row.start_time, "model_usage": row.model_usage or {}}
        try:
            state = msgspec.convert(fields, _CostState)
        except msgspec.ValidationError:
            return
        models = tuple(_model_cost(model, usage) for model, usage in state.model_usage.items())
        self.found.reports.append(CostReport(self._update_active_at(), state.usd, models, state.start_time))


def _worth_decoding(lines: list[bytes], has_begun: bool) -> list[bytes]:
    """A torn row is among them, to be counted, also where a response was written straight after it."""
    kept = []
    passed_over = None
    for line in lines:
        has_begun = has_begun or line.startswith(_FIRST_MESSAGE)  # what comes before it dates the copies
        is_plain = has_begun and _WITHOUT_USAGE.match(line) and line.endswith(b"}\n")
        if is_plain and line.find(b'"output_tokens"', -_USAGE_WITHIN) < 0:
            passed_over = line
        else:
            kept.append(line)
    if passed_over:  # it may have the latest date
        kept.append(passed_over)
    return kept


def _is_response(record: bytes) -> bool:
    row = msgspec.json.decode(record)
    return isinstance(row, dict) and row.get("type") == "assistant"


def _count_input(request: Request, tokens: Tokens) -> None:
    request.fresh = tokens.input_tokens
    request.cache_write_1h = tokens.written_for_an_hour
    request.cache_write_5m = (tokens.cache_creation_input_tokens or 0) - request.cache_write_1h
    request.cache_read = tokens.cache_read_input_tokens or 0


def _add_modifiers(request: Request, usage: Usage) -> None:
    request.fast = usage.speed == "fast"
    if usage.server_tool_use:
        request.searches = max(usage.searches, request.searches)
    if usage.inference_geo not in _ANYWHERE:
        request.region = str(usage.inference_geo)[:_NAME]


def _model_cost(model: str, usage: _ModelUsage) -> ModelCost:
    return ModelCost(
        model=model[:_NAME],
        usd=usage.usd,
        fresh=usage.input_tokens,
        cache_write=usage.cache_creation_input_tokens,
        cache_read=usage.cache_read_input_tokens,
        output=usage.output_tokens,
    )
