"""A transcript of Gemini CLI, read for its requests alone. One that was rewound is still on the bill."""

import os
from abc import abstractmethod

import msgspec

from hud.agents.decoding import parse_timestamp
from hud.agents.gemini import counting, document, projects
from hud.agents.gemini.records import AFTER_SUMMARY, Message, Tokens
from hud.agents.past import Found, LogReader
from hud.costs.model import Request

_SEARCHED_BYTES = 2**16  # of a file's start, for the project's path; the first messages tend to name it
_AFTER_SUMMARY = AFTER_SUMMARY.encode()
_TOKENS = b'"tokens"'
_SHORT_REPLY = 200  # bytes, with the JSON around it


class _Call(msgspec.Struct, gc=False):
    name: str = ""


class _Message(Message, rename="camel"):
    type: str = ""
    content: msgspec.Raw = msgspec.Raw()
    tool_calls: list[_Call] | None = None


class _Changes(msgspec.Struct):
    messages: list[msgspec.Raw] = []  # the whole history again


class _Record(_Message, rename="camel"):
    """A message, a change or the header. A document is the header with all the messages."""

    changed: _Changes | None = msgspec.field(default=None, name="$set")
    session_id: str = ""
    project_hash: str = ""
    start_time: str = ""
    kind: str = ""
    messages: list[msgspec.Raw] = msgspec.field(default_factory=list)


class _Memory(msgspec.Struct, omit_defaults=True):
    session: str = ""
    subagent: str = ""
    project_hash: str = ""
    cwd: str = ""
    searched: int = 0  # bytes
    started_at: float = 0
    active_at: float = 0
    responded_at: float = 0
    summaries: list[str] = []  # the ids of the replies to them
    compacted: bool = False  # since the latest request
    after_summary: list[str] = []  # the keys of the first request after each


_RECORD = msgspec.json.Decoder(_Record)
_MESSAGE = msgspec.json.Decoder(_Message)
_MEMORY = msgspec.json.Decoder(_Memory)


class _Reader(LogReader):
    def __init__(self, path: str, memory: bytes) -> None:
        self._folder, name = os.path.split(path)
        self._name = os.path.splitext(name)[0]
        self._memory = _MEMORY.decode(memory or b"{}")
        self._has_lost = False
        self.found = Found(active_at=self._memory.active_at)
        self._tell_session()

    def read(self, record: bytes) -> None:
        try:
            row = _RECORD.decode(record)
        except msgspec.ValidationError:
            if _TOKENS in record:  # a loss, which is to be counted
                raise
            return
        self._has_lost = False
        self._take(row)
        self._look_for_project(record)
        if self._has_lost:  # only now, so that the messages beside it count
            raise msgspec.ValidationError("a message's tokens can't be read")

    @abstractmethod
    def _take(self, row: _Record, /) -> None: ...

    def memory(self) -> bytes:
        self._memory.active_at = self.found.active_at
        return msgspec.json.encode(self._memory)

    def _begin(self, header: _Record) -> None:
        memory = self._memory
        memory.session = header.session_id
        if parent := self._parent():
            memory.session = parent
            memory.subagent = self._name
        elif header.kind == "subagent":  # it once had its parent's id, and lay beside it
            memory.subagent = self._name
        memory.started_at = parse_timestamp(header.start_time)
        memory.project_hash = header.project_hash
        memory.cwd = projects.recorded(self._folder.rpartition("/chats")[0], header.project_hash)
        self.found.active_at = max(self.found.active_at, memory.started_at)
        self._tell_session()

    def _parent(self) -> str:
        """A subagent's file lies in a folder that is named after its session."""
        name = os.path.basename(self._folder)
        return "" if name == "chats" else name

    def _tell_session(self) -> None:
        memory = self._memory
        self.found.session = memory.session or self._parent() or self._name
        self.found.is_main = not (memory.subagent or self._parent())
        self.found.cwd = memory.cwd
        self.found.started_at = memory.started_at

    def _look_for_project(self, record: bytes) -> None:
        memory = self._memory
        if memory.cwd or not memory.project_hash or memory.searched >= _SEARCHED_BYTES:
            return
        memory.cwd = projects.mentioned(record[: _SEARCHED_BYTES - memory.searched], memory.project_hash)
        memory.searched += len(record)
        self.found.cwd = memory.cwd

    def _read_messages(self, messages: list[msgspec.Raw], subagent: str) -> None:
        for raw in messages:
            try:
                self._read_message(_MESSAGE.decode(raw), subagent)
            except msgspec.ValidationError:
                self._has_lost = self._has_lost or _TOKENS in bytes(raw)

    def _read_message(self, message: _Message, subagent: str) -> None:
        memory = self._memory
        at = parse_timestamp(message.timestamp, self.found.active_at)
        self.found.active_at = max(self.found.active_at, at)
        if message.tokens:
            self._count(message, message.tokens, at, subagent)
        elif _follows_summary(message) and message.id not in memory.summaries:
            memory.summaries.append(message.id)
            memory.compacted = True

    def _count(self, message: _Message, tokens: Tokens, at: float, subagent: str) -> None:
        memory = self._memory
        key = counting.key(message, at)
        if at > memory.responded_at:
            memory.responded_at = at
            if memory.compacted:
                memory.after_summary.append(key)
                memory.compacted = False
        kinds = counting.token_kinds(tokens)
        request = Request(
            key,
            at,
            message.model,
            fresh=kinds.fresh,
            cache_read=kinds.cache_read,
            output=kinds.output,
            context=tokens.input,
            subagent=subagent,
            tools=" ".join(call.name for call in message.tool_calls or ()),
            after_compaction=key in memory.after_summary,
        )
        earlier = self.found.requests.get(key)
        if earlier is None or request.input + request.output >= earlier.input + earlier.output:
            self.found.requests[key] = request
        if at < memory.started_at:  # it came with a session that was loaded from a file
            self.found.copies.add(key)


class LinesReader(_Reader):
    def _take(self, row: _Record) -> None:
        memory = self._memory
        if row.changed:
            self._read_messages(row.changed.messages, memory.subagent)
        elif row.session_id:
            if not memory.session:
                self._begin(row)
            self._read_messages(row.messages, memory.subagent)
        else:
            self._read_message(row, memory.subagent)


class DocumentReader(_Reader):
    def _take(self, whole: _Record) -> None:
        self._begin(whole)
        own = document.count_own(whole.messages, whole.start_time)
        self._read_messages(whole.messages[:own], self._memory.subagent)
        self._read_messages(whole.messages[own:], self._name)


def _follows_summary(message: _Message) -> bool:
    if message.type != "gemini" or len(message.content) > _SHORT_REPLY:
        return False
    return _AFTER_SUMMARY in bytes(message.content)
