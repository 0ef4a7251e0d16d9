"""Qwen Code's past sessions, read for their requests alone."""

import glob
import os
from collections.abc import Iterator

import msgspec

from hud.agents.decoding import parse_timestamp
from hud.agents.past import Found, LogFile, LogReader, PastLogs
from hud.agents.qwen import rows
from hud.agents.qwen.records import ENTRY, Entry
from hud.agents.qwen.settings import QwenSettings
from hud.costs.model import Request

_RESPONSE = b'"qwen-code.api_response"'


class QwenPastLogs(PastLogs):
    def __init__(self, settings: QwenSettings) -> None:
        self._settings = settings

    def files(self) -> Iterator[LogFile]:
        """A file is named after its session, and keeps that name in the archive."""
        for top in self._settings.runtime_folders():
            for pattern in ("projects/*/chats/*.jsonl", "projects/*/chats/archive/*.jsonl"):
                for path in glob.iglob(os.path.join(glob.escape(top), pattern)):
                    name = os.path.basename(path)
                    if name.count(".") == 1:  # the others are a session's side files
                        yield LogFile(name, path)

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        return _Reader(file, memory)


class _Memory(msgspec.Struct, omit_defaults=True):
    cwd: str = ""
    started_at: float = 0
    active_at: float = 0
    compacted: bool = False  # since the latest request
    latest: Request | None = None  # of the main agent; the record of its calls follows it


class _Reader(LogReader):
    def __init__(self, file: LogFile, memory: bytes) -> None:
        self._memory = kept = msgspec.json.decode(memory or b"{}", type=_Memory)
        session = file.id.removesuffix(".jsonl")
        self.found = Found(session, cwd=kept.cwd, started_at=kept.started_at, active_at=kept.active_at)

    def read(self, record: bytes) -> None:
        try:
            entry = ENTRY.decode(record)
        except msgspec.ValidationError:
            if _RESPONSE in record:  # a loss, which is to be counted
                raise
            return
        found = self.found
        at = parse_timestamp(entry.timestamp, found.active_at)
        found.active_at = max(at, found.active_at)
        found.cwd = found.cwd or entry.cwd
        if not (found.started_at or entry.forked_from):
            found.started_at = at
        self._count(entry, at)

    def memory(self) -> bytes:
        self._memory.cwd = self.found.cwd
        self._memory.started_at = self.found.started_at
        self._memory.active_at = self.found.active_at
        return msgspec.json.encode(self._memory)

    def _count(self, entry: Entry, at: float) -> None:
        memory = self._memory
        if response := entry.response:
            request = Request(entry.uuid, at, response.model, **msgspec.structs.asdict(response.kinds))
            request.context = response.context
            request.subagent = response.subagent_id
            if response.is_main:
                request.after_compaction = memory.compacted
                memory.compacted = False
                memory.latest = request
        elif entry.calls and memory.latest:
            request = memory.latest
            request.tools = " ".join(rows.called(call)[0] for call in entry.calls)
        else:
            memory.compacted = memory.compacted or entry.is_compaction
            return
        self.found.requests[request.key] = request
        if entry.forked_from:
            self.found.copies.add(request.key)
