"""kitty 0.26 and later, with remote control on a socket: a hook has no terminal to send commands through."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from hud.base.errors import HudError
from hud.pane.place import Place, output_of
from hud.pane.settings import Settings
from hud.pane.shape import Shape, Size, shape_for

_RESIZES = 3  # each one misses by a few cells
_LOCATIONS = {"right": "vsplit", "left": "before", "bottom": "hsplit"}
# The others would take the agent's columns for a strip, or hide it.
_LAYOUTS_WITH_ROWS = ("splits", "fat", "vertical")


class _Window(NamedTuple):
    """kitty calls a pane a window."""

    size: Size
    pid: int
    layout: str
    is_active: bool  # in its tab
    is_in_front: bool  # its tab is the one that the user is in, or was in last


def locate(tty: str) -> Place | None:
    server = os.environ.get("KITTY_LISTEN_ON")
    pane = os.environ.get("KITTY_WINDOW_ID")
    if not (server and pane):
        return None
    window = _windows(server)[pane]
    return Place("kitty", server, pane, window.size.columns, root=window.pid, rows=window.size.rows)


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    windows = _windows(place.server)
    layout = windows[place.pane].layout
    if shape.is_strip and layout not in _LAYOUTS_WITH_ROWS:
        raise HudError(f"kitty's {layout} layout has no place for a strip, as its splits layout has")
    options = ["--match", f"window_id:{place.pane}", "--location", _LOCATIONS[shape.edge], "--keep-focus"]
    options += ["--title", "hud", "--cwd", directory]
    with _aimed_at(place, windows) as aim:
        pane = _remote(place.server, "launch", *aim, *options, "--", *command)
    with suppress(subprocess.CalledProcessError):  # not every layout can resize
        _resize(pane, place, shape)


def focus(place: Place) -> bool:
    _remote(place.server, "focus-window", "--match", f"id:{place.pane}")
    return True


def toggle_zoom(place: Place) -> bool:
    tab = ["--match", f"window_id:{place.pane}"]
    before = _windows(place.server)[place.pane].layout
    if before == "stack":
        _remote(place.server, "last-used-layout", *tab)
    else:
        _remote(place.server, "goto-layout", *tab, "stack")
    return _windows(place.server)[place.pane].layout != before


@contextmanager
def _aimed_at(place: Place, windows: dict[str, _Window]) -> Iterator[list[str]]:
    """The options with which `launch` splits that window. With none, it splits the tab's active one."""
    if windows[place.pane].is_active:
        yield []
    elif "--next-to" in _remote(place.server, "launch", "--help"):
        yield ["--next-to", f"id:{place.pane}"]
    else:
        focused = [pane for pane, window in windows.items() if window.is_active and window.is_in_front]
        focus(place)
        try:
            yield []
        finally:
            for pane in focused:
                focus(place._replace(pane=pane))


def _resize(pane: str, beside: Place, shape: Shape) -> None:
    axis = "vertical" if shape.is_strip else "horizontal"
    options = ["--match", f"id:{pane}", "--axis", axis]
    for _ in range(_RESIZES):
        windows = _windows(beside.server)
        change = shape.cells - shape.across(windows[pane].size)
        if change == 0:
            return
        if shape.across(windows[beside.pane].size) >= shape.across(beside.size):  # it was put elsewhere
            return
        _remote(beside.server, "resize-window", *options, f"--increment={change}")


def _windows(server: str) -> dict[str, _Window]:
    windows = {}
    for os_window in json.loads(_remote(server, "ls")):
        is_frontmost = os_window["is_focused"] or os_window.get("last_focused", False)
        for tab in os_window["tabs"]:
            for window in tab["windows"]:
                windows[str(window["id"])] = _Window(
                    size=Size(window["columns"], window["lines"]),
                    pid=window["pid"],
                    layout=tab["layout"],
                    is_active=_is_active(window, "is_active_window"),
                    is_in_front=is_frontmost and _is_active(tab, "is_active_tab"),
                )
    return windows


def _is_active(part: dict[str, Any], name_in_old_versions: str) -> bool:
    return bool(part.get("is_active") or part.get(name_in_old_versions))


def _remote(server: str, *words: str) -> str:
    return output_of("kitty", "@", "--to", server, *words)
