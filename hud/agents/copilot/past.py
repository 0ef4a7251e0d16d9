"""Copilot CLI's past transcripts, read for their requests alone."""

from collections.abc import Iterator

import msgspec

from hud.agents.copilot import home, records, tool_names
from hud.agents.decoding import parse_timestamp
from hud.agents.past import Found, LogFile, LogReader, PastLogs
from hud.costs.model import Request

_START = "session.start"
_BILLED = (records.USAGE_RECORD, records.COMPACTION)


class CopilotPastLogs(PastLogs):
    def files(self) -> Iterator[LogFile]:
        for path in home.transcripts():
            yield LogFile(home.session_of(path), path)

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        return _Reader(file.id, memory)


class _Place(msgspec.Struct):
    cwd: str = ""


class _Start(msgspec.Struct):
    context: _Place = msgspec.field(default_factory=_Place)


class _Memory(msgspec.Struct, omit_defaults=True):
    cwd: str = ""
    started_at: float = 0
    active_at: float = 0
    compacted: set[str] = set()  # the actors that have made no request since


class _Reader(LogReader):
    def __init__(self, session: str, memory: bytes) -> None:
        known = msgspec.json.decode(memory or b"{}", type=_Memory)
        self._compacted = known.compacted
        self.found = Found(session, cwd=known.cwd, started_at=known.started_at, active_at=known.active_at)

    def read(self, record: bytes) -> None:
        try:
            row = records.RECORD.decode(record)
        except msgspec.ValidationError:
            return
        found = self.found
        at = parse_timestamp(row.timestamp, found.active_at)
        found.active_at = max(at, found.active_at)
        if row.type == _START and not found.started_at:
            found.started_at = at
            found.cwd = msgspec.json.decode(row.data, type=_Start).context.cwd
        elif row.type in _BILLED and (usage := records.usage_in(row)):
            self._count(row, usage, at)

    def memory(self) -> bytes:
        found = self.found
        return msgspec.json.encode(_Memory(found.cwd, found.started_at, found.active_at, self._compacted))

    def _count(self, row: records.Record, usage: records.Usage, at: float) -> None:
        kinds = usage.kinds
        request = Request(
            records.request_key(row, at),
            at,
            usage.model,
            fresh=kinds.fresh,
            cache_write_5m=kinds.cache_write_5m,
            cache_write_1h=kinds.cache_write_1h,
            cache_read=kinds.cache_read,
            output=kinds.output,
            context=usage.context,
            subagent=row.agent_id,
            tools=" ".join(map(tool_names.in_hooks, usage.tool_counts)),
        )
        if row.type == records.COMPACTION:
            self._compacted.add(row.agent_id)
        elif usage.context is not None and row.agent_id in self._compacted:
            self._compacted.remove(row.agent_id)
            request.after_compaction = True
        self.found.requests[request.key] = request
        if at < self.found.started_at:  # a fork begins with its parent's records
            self.found.copies.add(request.key)
