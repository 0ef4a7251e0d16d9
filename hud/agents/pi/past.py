"""pi's past sessions, read for their requests alone. A branch that was left is still on the bill."""

import os
from collections.abc import Iterator

import msgspec

from hud.agents.decoding import parse_timestamp
from hud.agents.past import Found, LogFile, LogReader, PastLogs
from hud.agents.payload import text
from hud.agents.pi import records
from hud.agents.pi.home import session_folders
from hud.agents.pi.records import Entry, Usage
from hud.costs.model import Request

_USAGE = b'"usage"'


class PiPastLogs(PastLogs):
    def files(self) -> Iterator[LogFile]:
        found = {}
        for top in session_folders():
            for folder, below, names in os.walk(top):
                if folder != top:  # deeper down, extensions keep files of their own
                    below.clear()
                found.update({name: folder for name in sorted(names) if name.endswith(".jsonl")})
        for name, folder in found.items():  # a name has the session's time and id
            yield LogFile(name, os.path.join(folder, name))

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        return _Reader(memory)


class _Memory(msgspec.Struct, omit_defaults=True):
    session: str = ""
    cwd: str = ""
    started_at: float = 0
    active_at: float = 0
    is_fork: bool = False
    model: str = ""  # that the user has chosen
    compacted: bool = False  # since the latest response


class _Reader(LogReader):
    def __init__(self, memory: bytes) -> None:
        self._memory = msgspec.json.decode(memory or b"{}", type=_Memory)
        self.found = Found(active_at=self._memory.active_at)
        self._tell_session()

    def read(self, record: bytes) -> None:
        entry = _entry(record)
        memory = self._memory
        at = parse_timestamp(entry.timestamp, self.found.active_at)
        self.found.active_at = max(at, self.found.active_at)
        if entry.type == "session" and not memory.session:
            self._memory = _Memory(entry.id, entry.cwd, at, is_fork=bool(entry.parent_session))
            self._tell_session()
        if usage := entry.spent:
            self._count(entry, usage, at)
        if entry.type == "compaction":
            memory.compacted = True
        elif entry.type == "model_change":
            memory.model = entry.model_id

    def memory(self) -> bytes:
        self._memory.active_at = self.found.active_at
        return msgspec.json.encode(self._memory)

    def _tell_session(self) -> None:
        self.found.session = self._memory.session
        self.found.cwd = self._memory.cwd
        self.found.started_at = self._memory.started_at

    def _count(self, entry: Entry, usage: Usage, at: float) -> None:
        memory = self._memory
        request = Request(
            entry.key, at, entry.model_asked(memory.model), **msgspec.structs.asdict(usage.kinds())
        )
        if entry.message and entry.is_response:
            request.context = usage.whole_input
            request.partial = entry.message.is_cut_short
            request.tools = " ".join(text(call, "name") for call in entry.message.calls)
            request.after_compaction = memory.compacted
            memory.compacted = False
        self.found.requests[request.key] = request
        if memory.is_fork and at < memory.started_at:
            self.found.copies.add(request.key)


def _entry(record: bytes) -> Entry:
    try:
        return records.ENTRY.decode(record)
    except msgspec.ValidationError:
        if _USAGE in record:  # a loss, which is to be counted
            raise
        return Entry()
