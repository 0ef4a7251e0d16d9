"""iTerm2 3, through AppleScript. It calls a pane a session, and puts a new one on the right or below."""

import os
import shlex

from hud.pane.place import Place, output_of
from hud.pane.settings import BORDER, Settings
from hud.pane.shape import shape_for

# Values travel as arguments, never as script text.
_WITH_SESSION = """\
on run argv
  tell application "iTerm2"
    repeat with agentWindow in windows
      repeat with agentTab in tabs of agentWindow
        repeat with agentSession in sessions of agentTab
          if unique id of agentSession is (item 1 of argv) then
{}
          end if
        end repeat
      end repeat
    end repeat
  end tell
  error "no such session"
end run"""

_DESCRIBE = """\
set agentSize to ((columns of agentSession) as text) & " " & ((rows of agentSession) as text)
return agentSize & " " & (tty of agentSession)"""

# Setting one session's size resizes the window; setting the other's too brings it back.
_SPLIT = """\
set focusedSession to current session of agentTab
tell agentSession to set hudSession to split {direction} with default profile command (item 2 of argv)
tell focusedSession to select
try
  set {measure} of hudSession to (item 3 of argv) as integer
  set {measure} of agentSession to (item 4 of argv) as integer
end try
return"""
_SPLIT_BESIDE = _SPLIT.format(direction="vertically", measure="columns")
_SPLIT_BELOW = _SPLIT.format(direction="horizontally", measure="rows")

# The window last: all three are found by its number, which changes as it comes to the front.
_FOCUS = """\
tell agentSession to select
tell agentTab to select
tell agentWindow to select
activate
return"""


def locate(tty: str) -> Place | None:
    pane = os.environ.get("ITERM_SESSION_ID", "").partition(":")[2]
    if not pane:
        return None
    columns, rows, device = _script(_DESCRIBE, pane).split()
    return Place("iterm2", "", pane, int(columns), device, rows=int(rows))


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    line = shlex.join(["/bin/sh", "-c", 'cd "$0"; exec "$@"', directory, *command])
    left_over = shape.across(place.size) - shape.cells - BORDER
    script = _SPLIT_BELOW if shape.is_strip else _SPLIT_BESIDE
    _script(script, place.pane, line, str(shape.cells), str(left_over))


def focus(place: Place) -> bool:
    _script(_FOCUS, place.pane)
    return True


def toggle_zoom(place: Place) -> bool:
    """Only its menu can."""
    return False


def _script(body: str, *arguments: str) -> str:
    return output_of("osascript", "-e", _WITH_SESSION.format(body), *arguments)
