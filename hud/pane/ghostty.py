"""Ghostty 1.3 and later on macOS, through AppleScript. Run as a module, it closes the pane that it is in."""

import os
import shlex
import sys
from typing import NamedTuple

from hud.base.errors import HudError
from hud.pane.place import Place, output_of, set_title, size_of, soon
from hud.pane.settings import BORDER, Settings
from hud.pane.shape import Shape, shape_for

# Values travel as arguments, never as script text.
_SCRIPT = """\
on run argv
  tell application "Ghostty"
{}
  end tell
end run"""

# 1.3 has no property for the device.
_LIST = """\
set listing to ""
repeat with pane in terminals
  set device to ""
  try
    set device to tty of pane
  end try
  set listing to listing & (id of pane) & "," & device & "," & (name of pane) & linefeed
end repeat
return listing"""

# `focus` would bring Ghostty in front of whatever the user has turned to.
_SPLIT = """\
set options to new surface configuration
set initial working directory of options to (item 2 of argv)
set command of options to (item 3 of argv)
set hudPane to split (terminal id (item 1 of argv)) direction {direction} with configuration options
perform action "goto_split:{way_back}" on hudPane"""

_FOCUS = "focus (terminal id (item 1 of argv))"
_CLOSE = "close (terminal id (item 1 of argv))"
_ACTION = "perform action (item 2 of argv) on (terminal id (item 1 of argv))"

# Ghostty keeps a scripted pane open when its command ends.
_THEN_CLOSE = '"$@"; exec "$0" -I -m hud.pane.ghostty'

_SMALLEST_CELL_POINTS = 5.0
_MOST_RESIZES = 4


class _Pane(NamedTuple):
    id: str
    tty: str
    title: str


def locate(tty: str) -> Place | None:
    if not tty or not _is_the_app():
        return None
    pane = _pane_on(tty)
    if pane is None:
        return None
    size = size_of(tty)
    return Place("ghostty", "", pane.id, size.columns, tty, rows=size.rows)


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    # Through env, or the shell would be a login shell and read the user's profile.
    line = shlex.join(["/usr/bin/env", "/bin/sh", "-c", _THEN_CLOSE, sys.executable, *command])
    script = _SPLIT.format(direction=shape.direction, way_back=shape.way_back)
    _script(script, place.pane, directory, line)
    if soon(lambda: size_of(place.tty) != place.size):
        _grow_agent(place, shape)


def focus(place: Place) -> bool:
    _script(_FOCUS, place.pane)
    return True


def toggle_zoom(place: Place) -> bool:
    return _script(_ACTION, place.pane, "toggle_split_zoom") == "true"


def _is_the_app() -> bool:
    """cmux sets the same variables, and on Linux nothing can script it."""
    if "CMUX_SURFACE_ID" in os.environ or os.environ.get("TERM_PROGRAM") != "ghostty":
        return False
    return os.environ.get("GHOSTTY_BIN_DIR", "").endswith(".app/Contents/MacOS")


def _pane_on(tty: str) -> _Pane | None:
    panes = _panes()
    if any(pane.tty for pane in panes):
        return next((pane for pane in panes if pane.tty == tty), None)
    return _pane_by_title(tty, panes)


def _pane_by_title(tty: str, panes: list[_Pane]) -> _Pane:
    """Give the device a title of ours for a moment, and see which pane shows it."""
    mark = f"hud {os.getpid()}"
    marked: set[str] = set()

    def is_shown() -> bool:
        set_title(tty, mark)  # each time, as an agent that is starting sets its own
        marked.update(pane.id for pane in _panes() if pane.title == mark)
        return bool(marked)

    soon(is_shown)
    found = next((pane for pane in panes if pane.id in marked), None)
    set_title(tty, found.title if found else "")
    if found is None:
        raise HudError("Ghostty 1.3 can't tell hud which pane this is while its `title` is set")
    return found


def _panes() -> list[_Pane]:
    return [_Pane(*line.split(",", 2)) for line in _script(_LIST).split("\n")]


def _grow_agent(place: Place, shape: Shape) -> None:
    """A new pane takes half. Its edge moves by points, so each move tells better how many make a cell."""
    wanted = shape.across(place.size) - shape.cells - BORDER
    first = shape.across(size_of(place.tty))
    cells = first
    moved_points = 0
    cell_points = _SMALLEST_CELL_POINTS
    for _ in range(_MOST_RESIZES):
        if cells >= wanted:
            return
        points = round((wanted - cells) * cell_points)
        cells = _move_edge(place, shape, points)
        moved_points += points
        # Too few rather than too many: a cell that was nearly gained counts as gained.
        cell_points = moved_points / (max(cells - first, 0) + 1)


def _move_edge(place: Place, shape: Shape, points: int) -> int:
    """Towards the HUD. Returns the agent's cells."""
    before = size_of(place.tty)
    _script(_ACTION, place.pane, f"resize_split:{shape.direction},{points}")
    soon(lambda: size_of(place.tty) != before)
    return shape.across(size_of(place.tty))


def _script(body: str, *arguments: str) -> str:
    return output_of("osascript", "-e", _SCRIPT.format(body), *arguments)


if __name__ == "__main__":
    if own := locate(os.ttyname(0)):
        _script(_CLOSE, own.pane)
