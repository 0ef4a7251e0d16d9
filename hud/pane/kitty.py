"""kitty 0.26 and later, with remote control on a socket: a hook has no terminal to send commands through."""

import json
import os
import subprocess
from contextlib import suppress
from typing import Any

from hud.pane.place import Place, ask
from hud.pane.settings import Settings

_RESIZES = 3  # each one misses by a few columns


def locate(tty: str) -> Place | None:
    server, pane = os.environ.get("KITTY_LISTEN_ON"), os.environ.get("KITTY_WINDOW_ID")
    if not (server and pane):
        return None
    window = _windows(server)[pane]
    return Place("kitty", server, pane, window["columns"], root=window["pid"])


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    location = "before" if settings.side == "left" else "vsplit"
    options = ["--match", f"window_id:{place.pane}", "--location", location, "--keep-focus", "--title", "hud"]
    pane = _remote(place.server, "launch", *options, "--cwd", directory, "--", *command)
    with suppress(subprocess.CalledProcessError):  # not every layout can resize
        for _ in range(_RESIZES):
            windows = _windows(place.server)
            change = settings.width - windows[pane]["columns"]
            if not change or windows[place.pane]["columns"] >= place.columns:  # the layout stacked them
                break
            _remote(place.server, "resize-window", "--match", f"id:{pane}", f"--increment={change}")
    return True


def focus(place: Place) -> bool:
    _remote(place.server, "focus-window", "--match", f"id:{place.pane}")
    return True


def _windows(server: str) -> dict[str, Any]:
    tabs = [tab for os_window in json.loads(_remote(server, "ls")) for tab in os_window["tabs"]]
    return {str(window["id"]): window for tab in tabs for window in tab["windows"]}


def _remote(server: str, *words: str) -> str:
    return ask("kitty", "@", "--to", server, *words)
