"""Whose hook times are in the log of a `hud run`.

Everything that the agent starts inherits HUD_RUN, other agents too. But only the process that was launched
writes the log, and it goes through several sessions at `/clear` and `/resume`.
"""

from hud import events
from hud.base import lineage
from hud.feed import tails
from hud.feed.spool import SpooledEvent
from hud.history import followed
from hud.history.database import Database
from hud.history.followed import LogOwner

_PROCESS_GOES_ON = ("clear", "resume")  # reasons for a session's end


class LogWriters:
    """For one batch: it starts from what is stored."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._writers: dict[str, LogOwner] = {}

    def claim(self, spooled: SpooledEvent, session: str, first: events.Event | None) -> str | None:
        """The path of the log that this event's sender writes, if it writes one."""
        if not (spooled.run.isalnum() and tails.reader_of(spooled.agent, "log")):
            return None
        path = tails.log_path(spooled.run)
        writer = self._writers.get(path) or self._stored_writer(path)
        if writer and not _is_sender(writer, spooled, session, first):
            return None
        exits = isinstance(first, events.SessionEnded) and first.reason not in _PROCESS_GOES_ON
        self._writers[path] = LogOwner(spooled.agent, spooled.pid, exits)
        return path

    def _stored_writer(self, path: str) -> LogOwner | None:
        for owner in followed.log_owners(self._database, path):
            if tails.reader_of(owner.agent, "log"):
                return owner
        return None


def _is_sender(writer: LogOwner, spooled: SpooledEvent, session: str, first: events.Event | None) -> bool:
    if writer.agent != spooled.agent:
        return False
    if writer.pid == spooled.pid:
        return True
    # A client that restarts itself ends its session, and comes back with another pid.
    return writer.ended and isinstance(first, events.SessionStarted) and not lineage.ancestors_of(session)
