"""Has an interrupted turn get its checkpoint. Most versions of the clients run no hook at Esc."""

import json
import subprocess
import sys
import threading
import time

from hud.base import error_log
from hud.history import activity
from hud.history.database import Database

FRESH_SECONDS = 5  # later on, the files may hold the user's own edits


class Interruptions:
    def __init__(self) -> None:
        self._handled: dict[str, float] = {}

    def handle_new(self, database: Database) -> None:
        for session, agent, project, at in activity.interrupted_since(database, time.time() - FRESH_SECONDS):
            if project and self._handled.get(session) != at:
                self._handled[session] = at
                payload = json.dumps({"session_id": session, "cwd": project, "at": at})
                threading.Thread(target=_take_checkpoint, args=(agent, payload), daemon=True).start()


def _take_checkpoint(agent: str, payload: str) -> None:
    """In a process of its own, which has a time limit and outlives the HUD."""
    command = [sys.executable, "-I", "-m", "hud.lifecycle", "interrupt", agent, "0"]
    null = subprocess.DEVNULL
    try:
        subprocess.run(command, input=payload.encode(), stdout=null, stderr=null, check=False)
    except OSError as error:
        error_log.record("ending an interrupted turn", error)
