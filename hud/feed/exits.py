"""Background commands whose process has gone, where the client tells of no end."""

import time

from hud.agents.process_tasks import PREFIX, pid_of
from hud.base.liveness import is_alive
from hud.events import WorkEnded
from hud.feed.news import News
from hud.history import followed
from hud.history.database import Database


def news(database: Database) -> list[News]:
    now = time.time()
    found = []
    for command in followed.running_actors(database, PREFIX, began_before=now):
        if not is_alive(pid_of(command.id)):
            found.append(News(command.session, command.agent, WorkEnded(at=now, id=command.id)))
    return found
