"""A rollout of Codex, read for its requests alone."""

import os
from contextlib import suppress
from typing import Any

import msgspec

from hud.agents.codex import counting, past, threads
from hud.agents.codex.records import Usage
from hud.agents.decoding import Malformed, parse_timestamp, validate
from hud.agents.past import Found, LogReader
from hud.agents.payload import Payload, table, text
from hud.costs.model import Request


class _Info(msgspec.Struct, gc=False):
    total_token_usage: Usage
    last_token_usage: Usage | None = None


class _Body(msgspec.Struct, gc=False):
    type: str = ""
    turn_id: str | None = None
    model: Any = None
    name: str | None = None
    info: _Info | None = None
    response_id: str | None = None
    usage: Usage | None = None
    token_usage: Usage | None = None
    guardian: Any = None


class _Record(msgspec.Struct, gc=False):
    type: str
    payload: _Body
    timestamp: str | None = None


class _Thread(msgspec.Struct):
    id: str = ""
    session_id: str | None = None
    cwd: str | None = None
    forked_from_id: str | None = None
    parent_thread_id: str | None = None
    source: Any = None

    @property
    def spawn(self) -> Payload:
        return table(table(table(self.source).get("subagent")).get("thread_spawn"))

    @property
    def parent(self) -> str:
        return self.parent_thread_id or text(self.spawn, "parent_thread_id")


class _Header(msgspec.Struct):
    payload: _Thread


class _Memory(msgspec.Struct, omit_defaults=True):
    session: str = ""
    subagent: str = ""
    cwd: str = ""
    started_at: float = 0
    active_at: float = 0
    model: str = ""
    replaying: bool = False  # these are the parent's records
    marks_turns: bool = False  # older versions don't record a turn's start
    itemised: bool = False  # each request has a record of its own, which the running totals only repeat
    total: Usage | None = None
    tools: list[str] = []  # called since the last request was counted
    compacted: bool = False
    has_header: bool = False


_RECORD = msgspec.json.Decoder(_Record)
_HEADER = msgspec.json.Decoder(_Header)
_MEMORY = msgspec.json.Decoder(_Memory)


class RolloutReader(LogReader):
    def __init__(self, path: str, memory: bytes) -> None:
        self._thread = threads.of_rollout(path)
        self._key_prefix = counting.key_prefix(path) or f"{os.path.basename(path).partition('.jsonl')[0]} "
        self._memory = _MEMORY.decode(memory or b"{}")
        self.found = Found(active_at=self._memory.active_at)
        self._tell_session()

    def memory(self) -> bytes:
        self._memory.active_at = self.found.active_at
        return msgspec.json.encode(self._memory)

    def read(self, record: bytes) -> None:
        try:
            row = _RECORD.decode(record)
        except msgspec.ValidationError:
            if b'"input_tokens"' in record:  # a loss, which is to be counted
                raise
            return
        at = parse_timestamp(row.timestamp, self.found.active_at)
        if at > self.found.active_at:
            self.found.active_at = at
        body = row.payload
        memory = self._memory
        match body.type or row.type:
            case "token_count" if body.info:
                self._count_total(body.info, at)
            case "function_call" | "custom_tool_call" if body.name and not memory.replaying:
                memory.tools.append(body.name)
            case "token_usage_record" if not memory.replaying:
                self._count_response(body, at)
            case "raw_response_completed" if not memory.replaying:
                self._count_review(body, at)
            case "turn_context":
                memory.model = _model_of(body) or memory.model
            case "task_started":
                self._begin_turn(body, at)
            case "compacted" if not memory.replaying:
                memory.compacted = True
            case "session_meta":
                memory.model = _model_of(body) or memory.model
                if not memory.has_header:  # a fork goes on with its parent's
                    with suppress(msgspec.ValidationError):
                        self._begin(_HEADER.decode(record).payload, at)

    def _begin(self, thread: _Thread, at: float) -> None:
        memory = self._memory
        memory.has_header = True
        memory.session = thread.id or self._thread
        if thread.parent:
            memory.subagent = memory.session
            memory.session = _root_of(thread)
        memory.cwd = thread.cwd or ""
        memory.started_at = at
        memory.replaying = bool(thread.forked_from_id)
        self._tell_session()

    def _tell_session(self) -> None:
        memory = self._memory
        self.found.session = memory.session or self._key_prefix.strip()
        self.found.is_main = not memory.subagent
        self.found.cwd = memory.cwd
        self.found.started_at = memory.started_at

    def _begin_turn(self, body: _Body, at: float) -> None:
        memory = self._memory
        memory.marks_turns = True
        memory.model = _model_of(body) or memory.model
        memory.tools = []
        if memory.replaying and self._is_own(body.turn_id or "", at):
            memory.replaying = False

    def _is_own(self, turn: str, at: float) -> bool:
        forked_at = threads.began_at(self._thread) or self._memory.started_at
        return threads.is_after_fork(turn, at, forked_at)

    def _count_total(self, info: _Info, at: float) -> None:
        memory = self._memory
        if memory.itemised:
            return
        if memory.replaying and not memory.marks_turns and self._is_own("", at):
            memory.replaying = False
        before = memory.total
        memory.total = info.total_token_usage
        name = counting.name_of_total(memory.total)
        if memory.replaying or (before and name == counting.name_of_total(before)):
            return
        usage = info.last_token_usage or _growth(before or Usage(), memory.total)
        if usage.input_tokens:  # else it is Codex's own guess at the context, and no request
            self._add_step(name, usage, at, memory.model)

    def _count_response(self, body: _Body, at: float) -> None:
        if body.usage and body.response_id:
            self._memory.itemised = True
            self._add_step(body.response_id, body.usage, at, _model_of(body) or self._memory.model)

    def _count_review(self, body: _Body, at: float) -> None:
        if body.guardian and body.token_usage and body.response_id:
            request = self._add(body.response_id, body.token_usage, at, text(table(body.guardian), "model"))
            request.subagent = counting.REVIEWER

    def _add_step(self, name: str, usage: Usage, at: float, model: str) -> None:
        memory = self._memory
        request = self._add(name, usage, at, model)
        request.context = usage.input_tokens or None
        request.subagent = memory.subagent
        request.tools = " ".join(memory.tools)
        request.after_compaction = memory.compacted
        memory.tools = []
        memory.compacted = False

    def _add(self, name: str, usage: Usage, at: float, model: str) -> Request:
        kinds = counting.token_kinds(usage)
        request = Request(
            self._key_prefix + name,
            at,
            model,
            fresh=kinds.fresh,
            cache_write_5m=kinds.cache_write_5m,
            cache_read=kinds.cache_read,
            output=kinds.output,
        )
        self.found.requests[request.key] = request
        return request


def _model_of(body: _Body) -> str:
    return body.model if isinstance(body.model, str) else ""


def _growth(before: Usage, total: Usage) -> Usage:
    if total.input_tokens < before.input_tokens:  # it has begun again from zero
        return total
    pairs = zip(msgspec.structs.astuple(total), msgspec.structs.astuple(before), strict=True)
    return Usage(*(max((now or 0) - (then or 0), 0) for now, then in pairs))


def _root_of(thread: _Thread) -> str:
    """Older versions name only the parent, which may be a subagent too."""
    if thread.session_id and thread.session_id != thread.id:
        return thread.session_id
    seen = {thread.id}
    while thread.spawn.get("depth") != 1 and thread.parent not in seen:
        seen.add(thread.parent)
        parent = _header_of(thread.parent)
        if parent is None or not parent.parent:
            break
        thread = parent
    return thread.parent


def _header_of(thread: str) -> _Thread | None:
    for file in past.rollouts():
        if thread in file.id and os.path.isfile(file.path):
            with suppress(OSError, Malformed), open(file.path, "rb") as rollout:
                return validate(_HEADER, rollout.readline()).payload
    return None
