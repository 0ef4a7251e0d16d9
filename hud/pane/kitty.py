"""kitty 0.26 and later, with remote control on a socket: a hook has no terminal to send commands through."""

import json
import os
import subprocess
from contextlib import suppress
from typing import Any

from hud.pane.place import Place, output_of
from hud.pane.settings import Settings

_RESIZES = 3  # each one misses by a few columns


def locate(tty: str) -> Place | None:
    server = os.environ.get("KITTY_LISTEN_ON")
    pane = os.environ.get("KITTY_WINDOW_ID")
    if not (server and pane):
        return None
    window = _windows(server)[pane]
    return Place("kitty", server, pane, window["columns"], root=window["pid"])


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    location = "before" if settings.side == "left" else "vsplit"
    options = ["--match", f"window_id:{place.pane}", "--location", location, "--keep-focus", "--title", "hud"]
    pane = _remote(place.server, "launch", *options, "--cwd", directory, "--", *command)
    with suppress(subprocess.CalledProcessError):  # not every layout can resize
        _resize(pane, place, settings.width)
    return True


def focus(place: Place) -> bool:
    _remote(place.server, "focus-window", "--match", f"id:{place.pane}")
    return True


def _resize(pane: str, beside: Place, width: int) -> None:
    for _ in range(_RESIZES):
        windows = _windows(beside.server)
        change = width - windows[pane]["columns"]
        if change == 0:
            return
        if windows[beside.pane]["columns"] >= beside.columns:  # the layout stacked them
            return
        _remote(beside.server, "resize-window", "--match", f"id:{pane}", f"--increment={change}")


def _windows(server: str) -> dict[str, Any]:
    """By id. kitty calls a pane a window."""
    windows = {}
    for os_window in json.loads(_remote(server, "ls")):
        for tab in os_window["tabs"]:
            for window in tab["windows"]:
                windows[str(window["id"])] = window
    return windows


def _remote(server: str, *words: str) -> str:
    return output_of("kitty", "@", "--to", server, *words)
