"""Where Gemini CLI keeps its past transcripts."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hud.agents.gemini.home import runtime_folders
from hud.agents.past import LogFile, LogReader, PastLogs


class GeminiPastLogs(PastLogs):
    def files(self) -> Iterator[LogFile]:
        """A project's folder is copied when it gets a short name, so one session may be listed twice."""
        for runtime in runtime_folders():
            with suppress(OSError):
                for project in os.listdir(os.path.join(runtime, "tmp")):
                    for path in _transcripts(os.path.join(runtime, "tmp", project, "chats")):
                        yield LogFile(path, path)

    def is_document(self, file: LogFile) -> bool:
        return file.path.endswith(".json")

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        from hud.agents.gemini.past_reader import DocumentReader, LinesReader

        if self.is_document(file):
            return DocumentReader(file.path, b"")
        return LinesReader(file.path, memory)


def _transcripts(chats: str) -> Iterator[str]:
    for folder, _, names in os.walk(chats):
        listed = set(names)
        for name in sorted(names):
            # When a document is resumed, it is written again as lines, and left behind.
            if name.endswith(".jsonl") or (name.endswith(".json") and f"{name}l" not in listed):
                yield os.path.join(folder, name)
