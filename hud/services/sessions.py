"""Opens the history, and finds sessions in it and in the clients' logs."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from hud.base import paths, privacy
from hud.base.errors import HudError
from hud.base.text import storable
from hud.feed.ingest import Ingester
from hud.history import imported
from hud.history.store import History, SessionRow, whole_id
from hud.services import past
from hud.services.listing import Listing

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
    past.tidy(history.database)
    return history


def search(
    history: History, text: str, project: str | None, titles: int | None, on_progress: Callable[[], object]
) -> SearchResult:
    """Of the sessions that are unread, only those among the first `titles` matches get their title."""
    listing = Listing()
    rows = listing.rows(history)
    matches = [row for row in rows if project is None or row.project == storable(project)]
    if text:
        found = {row.id for row in history.sessions(text, project, limit=_NO_LIMIT)}
        for id in listing.search_unread(history, text, [row for row in matches if row.id not in found]):
            found.add(id)
            on_progress()
        matches = [row for row in matches if row.id in found]
    listing.read_titles(history, matches[:titles])
    return SearchResult(list(map(listing.with_title, matches)), [row.id for row in rows])


def choose(history: History, start: str | None, refresh: Callable[[], object]) -> str:
    """The id that begins so, or by default the latest here, or else anywhere. A recorded session goes first.

    `refresh` looks through the clients' logs, and is called only where they matter.
    """
    if start is None:
        return _latest(history, refresh)
    with suppress(HudError):
        return whole_id(start, imported.recorded_ids(history.database))
    refresh()
    in_logs = (log.session.id for log in past.logs(history))
    return whole_id(start, {*imported.every_id(history.database), *in_logs})


def _latest(history: History, refresh: Callable[[], object]) -> str:
    project = paths.project_root(".")
    if id := history.latest(project):
        return id
    refresh()
    if id := past.latest(history, project) or history.latest() or past.latest(history, None):
        return id
    if privacy.settings().import_logs and (kept := history.sessions(limit=1)):  # its log has been deleted
        return kept[0].id
    raise HudError("no session has been recorded yet; run `hud install`, then start your agent")
