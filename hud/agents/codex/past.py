"""Where Codex keeps its past rollouts."""

import os
from collections.abc import Iterator

from hud.agents.codex.home import home
from hud.agents.past import LogFile, LogReader, PastLogs

_FOLDERS = ("sessions", "archived_sessions")


class CodexPastLogs(PastLogs):
    def files(self) -> Iterator[LogFile]:
        return rollouts()

    def reader(self, file: LogFile, memory: bytes) -> LogReader:
        from hud.agents.codex.past_reader import RolloutReader

        return RolloutReader(file.path, memory)


def rollouts() -> Iterator[LogFile]:
    """One keeps its name when it is archived or packed. While it is being packed, the plain one is whole."""
    seen = set()
    for top in _FOLDERS:
        for folder, _, names in os.walk(os.path.join(home(), top)):
            for name in sorted(names):
                id = name.removesuffix(".zst")
                if id.endswith(".jsonl") and id not in seen:
                    seen.add(id)
                    yield LogFile(id, os.path.join(folder, name))
