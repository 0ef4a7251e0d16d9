"""The writing end of the transport, for hud's Python hooks. It follows hooks/capture-event.sh."""

import json
import os
import stat
import time
from contextlib import suppress

from hud.base import files, paths
from hud.base.errors import HudError

FORMAT = "hud1"
OWN_EVENTS = "hud"  # in a header's agent field: the payload is already in hud's own terms


def report(agent: str, session: str, *events: dict[str, object]) -> None:
    """Tell the HUD of events, each a type's name under "type" plus that type's fields (hud/events.py).

    Text must be redacted already. Never blocks and never raises: reporting must not break a hook.
    """
    if session:
        stamped = [{"at": time.time(), **event} for event in events]
        send(OWN_EVENTS, json.dumps({"session_id": session, "agent": agent, "events": stamped}).encode())


def send(source: str, payload: bytes) -> None:
    with suppress(OSError, HudError):
        name = f"{os.getpid()}.{time.time_ns()}"
        path = os.path.join(files.private_dir(paths.state("spool")), name)
        with open(path, "xb", opener=files.open_private) as file:
            file.write(f"{FORMAT} {source} 0 - -\n".encode() + payload + b"\0")
        wake_reader(name)


def wake_reader(name: str) -> None:
    """Name a new spool file on the FIFO, unless another writer has the pipe: the reader then scans anyway."""
    with suppress(OSError):
        if stat.S_ISFIFO(os.stat(paths.state("fifo")).st_mode):
            os.close(files.open_private(paths.state("busy"), os.O_CREAT | os.O_EXCL))
            with open(os.open(paths.state("fifo"), os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as fifo:
                fifo.write(f"{name} \0".encode())
