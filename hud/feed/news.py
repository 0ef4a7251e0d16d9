"""What the feed finds out about a session by looking, where no hook or record tells of it."""

from typing import NamedTuple

from hud.events import Event


class News(NamedTuple):
    session: str
    agent: str
    event: Event
