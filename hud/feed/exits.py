"""Background commands whose process has gone, where the client tells of no end."""

import time

from hud.agents.process_tasks import PREFIX, pid_of
from hud.base.liveness import is_alive
from hud.history import followed
from hud.history.database import Database
from hud.history.followed import RunningActor


def gone(database: Database) -> list[RunningActor]:
    running = followed.running_actors(database, PREFIX, began_before=time.time())
    return [actor for actor in running if not is_alive(pid_of(actor.id))]
