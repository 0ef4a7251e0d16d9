"""OpenCode's past sessions, and the requests in them."""

from collections.abc import Iterator

import msgspec

from hud.agents.opencode import home, records
from hud.agents.opencode.database import OpenCodeDatabase, log_path
from hud.agents.opencode.records import Message, Session
from hud.agents.past import Found, LogFile, LogReader, PastLogs
from hud.costs.model import Request

_COMPACTED = b"compacted"


class OpenCodePastLogs(PastLogs):
    def __init__(self, database: OpenCodeDatabase) -> None:
        self._database = database

    def files(self) -> Iterator[LogFile]:
        for database in home.databases():
            try:
                sessions = self._database.sessions(database)
            except OSError:
                sessions = [""]  # reading that fails too, and the user is told
            for session in sessions:
                path = log_path(database, session)
                yield LogFile(path, path)

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        return _Reader(is_after_compaction=memory == _COMPACTED)


class _Reader(LogReader):
    def __init__(self, is_after_compaction: bool) -> None:
        self.found = Found()
        self._is_after_compaction = is_after_compaction

    def read(self, record: bytes) -> None:
        try:
            decoded = records.RECORD.decode(record)
        except msgspec.ValidationError:
            return
        session = decoded.session
        self.found.session = session.root
        self.found.is_main = session.id == session.root
        self.found.cwd = session.directory
        self.found.started_at = session.created / 1000
        for message in decoded.messages:
            self.found.active_at = max(self.found.active_at, self.found.started_at, message.ended_at)
            self._count(message, session)

    def memory(self) -> bytes:
        return _COMPACTED if self._is_after_compaction else b""

    def _count(self, message: Message, session: Session) -> None:
        for step in message.steps():
            kinds = step.tokens.kinds
            self.found.requests[step.key] = Request(
                key=step.key,
                at=message.ended_at,
                model=message.data.model,
                fresh=kinds.fresh,
                cache_write_5m=kinds.cache_write_5m,
                cache_read=kinds.cache_read,
                output=kinds.output,
                context=None if message.is_summary else step.tokens.all_input,
                subagent="" if self.found.is_main else session.id,
                tools=" ".join(part.tool for part in message.parts_of("tool")),
                after_compaction=self._is_after_compaction,
            )
            self._is_after_compaction = message.is_summary
            if session.is_copy(message):
                self.found.copies.add(step.key)
