"""The file in which each running client says whether it is busy. The status line reads it: keep it light."""

import json
import os

from hud.agents.status_line import OwnStatus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

_STATUSES: "dict[str, Literal['busy', 'idle', 'waiting']]" = {
    "busy": "busy",
    "waiting": "waiting",
    "idle": "idle",
    "shell": "idle",  # with commands in the background
}
# Mostly a menu that the user opened, such as /config. A hook tells of those that the client opens.
_ANY_DIALOG = "dialog open"
_LARGEST = 2**16  # bytes


def path(transcript: str, pid: int) -> str:
    """A transcript lies in HOME/projects/PROJECT, wherever the client's home was moved to."""
    home = os.path.dirname(os.path.dirname(os.path.dirname(transcript)))
    return os.path.join(home, "sessions", f"{pid}.json")


def read(path: str, session: str) -> OwnStatus | None:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            fields = json.loads(file.read(_LARGEST) or b"")
    except (OSError, ValueError, RecursionError):  # it is rewritten in place
        return None
    match fields:
        case {"sessionId": id, "status": str(status), "statusUpdatedAt": int(ms)} if id == session:
            wanted = str(fields.get("waitingFor") or "")
            if status in _STATUSES and wanted != _ANY_DIALOG and 0 < ms < 2**43:
                return OwnStatus(ms / 1000, _STATUSES[status], wanted)
    return None
