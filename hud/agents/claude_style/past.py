"""Finds a client's transcripts. Their reader is loaded only once one has changed."""

import os
from collections.abc import Iterator

from hud.agents.claude_style.identity import Identity
from hud.agents.past import LogFile, LogReader, PastLogs

_SUBAGENTS = "subagents"


class ClaudeStylePast(PastLogs):
    def __init__(self, identity: Identity) -> None:
        self._identity = identity

    def files(self) -> Iterator[LogFile]:
        """A file's id is its path from the project's folder on."""
        for project in _entries(os.path.join(self._identity.home(), "projects")):
            for entry in _entries(project.path):
                id = f"{project.name}/{entry.name}"
                if entry.name.endswith(".jsonl"):
                    yield LogFile(id, entry.path)
                else:
                    yield from _of_subagents(f"{id}/{_SUBAGENTS}", os.path.join(entry.path, _SUBAGENTS))

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        from hud.agents.claude_style.past_reader import UsageReader

        return UsageReader(file, memory)


def _of_subagents(id: str, folder: str) -> Iterator[LogFile]:
    for entry in _entries(folder):
        if entry.name.startswith("agent-") and entry.name.endswith(".jsonl"):
            yield LogFile(f"{id}/{entry.name}", entry.path)
        elif entry.is_dir(follow_symlinks=False):  # a workflow's
            yield from _of_subagents(f"{id}/{entry.name}", entry.path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
