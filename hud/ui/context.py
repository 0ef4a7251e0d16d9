"""What the app shares with its screens, so that none of them needs to know the app."""

from textual.message import Message

from hud.history.store import History
from hud.ui.jobs import Lane
from hud.ui.settings import UiSettings
from hud.ui.snapshot import SnapshotReader
from hud.ui.sources import Source


class SnapshotWanted(Message):
    """Something has changed that a snapshot holds. Post it from any widget or thread."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, SnapshotWanted)


class Context:
    def __init__(self, source: Source, settings: UiSettings) -> None:
        self.source = source
        self.settings = settings
        self.reader = SnapshotReader(source)
        with History(source.database) as history:
            self.snapshot = self.reader.take(history, priced=False)  # always the latest
        # Three lanes, so that neither a search nor git holds up the live lines.
        self.snapshots = Lane("snapshots", source.database)
        self.queries = Lane("queries", source.database)
        self.git = Lane("git", source.database)

    def close(self) -> None:
        self.source.stop()
        for lane in (self.snapshots, self.queries, self.git):
            lane.close()
