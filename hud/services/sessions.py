"""Opens the history, and finds sessions in it."""

from typing import NamedTuple

from hud.feed.ingest import Ingester
from hud.history.store import History, SessionRow

_SHORTEST_ID = 8
_NO_LIMIT = -1


class SearchResult(NamedTuple):
    matches: list[SessionRow]
    every_id: list[str]  # of all sessions, matching or not

    def short_id_length(self) -> int:
        """Enough to tell all sessions apart. Codex's ids begin with the time, so neighbours start alike."""
        length = _SHORTEST_ID
        while len({id[:length] for id in self.every_id}) < len(self.every_id):
            length += 1
        return length


def open_history() -> History:
    """With whatever was pending taken in first."""
    history = History()
    Ingester(history.database).run()
    return history


def search(history: History, text: str, project: str | None) -> SearchResult:
    matches = history.sessions(text, project, limit=_NO_LIMIT)
    every_id = [row.id for row in history.sessions(limit=_NO_LIMIT)]
    return SearchResult(matches, every_id)
