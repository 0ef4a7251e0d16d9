"""The writing end of the transport, for hud's Python hooks. It follows hooks/capture-event.sh."""

import json
import os
import stat
import time
from contextlib import suppress

from hud.base import files, paths
from hud.base.errors import HudError

TYPE_CHECKING = False  # the status line can't afford to import typing
if TYPE_CHECKING:
    from hud.base.reports import Reported

FORMAT = "hud1"
OWN_EVENTS = "hud"  # in a header's agent field: the payload is already in hud's own terms


def report(agent: str, session: str, *events: "Reported", at: float | None = None) -> None:
    """Tell the HUD of events, which happened now unless `at` says otherwise.

    Text must be redacted already. Never blocks and never raises: reporting must not break a hook.
    """
    if not session:
        return
    stamped = [{"at": at or time.time(), **event} for event in events]
    payload = {"session_id": session, "agent": agent, "events": stamped}
    send(OWN_EVENTS, json.dumps(payload).encode())


def send(source: str, payload: bytes) -> None:
    with suppress(OSError, HudError):
        name = f"{os.getpid()}.{time.time_ns()}"
        folder = files.private_dir(paths.state("spool"))
        header = f"{FORMAT} {source} 0 - -\n"  # no pid, origin or run
        with open(os.path.join(folder, name), "xb", opener=files.open_private) as file:
            file.write(header.encode() + payload + b"\0")
        wake_reader(name)


def wake_reader(name: str) -> None:
    """Name a new spool file on the FIFO, unless another writer has the pipe: the reader then scans anyway."""
    with suppress(OSError):
        path = paths.state("fifo")
        if not stat.S_ISFIFO(os.stat(path).st_mode):
            return
        busy = files.open_private(paths.state("busy"), os.O_CREAT | os.O_EXCL)  # fails for all but one writer
        os.close(busy)
        descriptor = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        with open(descriptor, "wb", buffering=0) as fifo:
            fifo.write(f"{name} \0".encode())
