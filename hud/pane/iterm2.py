"""iTerm2 3, through AppleScript. It calls a pane a session, and always puts a new one on the right."""

import os
import shlex

from hud.pane.place import Place, output_of
from hud.pane.settings import BORDER_COLUMNS, Settings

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

_DESCRIBE = 'return ((columns of agentSession) as text) & " " & (tty of agentSession)'

# Setting one session's columns resizes the window; setting the other's too brings it back.
_SPLIT = """\
set focusedSession to current session of agentTab
tell agentSession to set hudSession to split vertically with default profile command (item 2 of argv)
tell focusedSession to select
try
  set columns of hudSession to (item 3 of argv) as integer
  set columns of agentSession to (item 4 of argv) as integer
end try
return"""

_FOCUS = """\
tell agentWindow to select
tell agentTab to select
tell agentSession to select
activate
return"""


def locate(tty: str) -> Place | None:
    pane = os.environ.get("ITERM_SESSION_ID", "").partition(":")[2]
    if not pane:
        return None
    columns, device = _script(_DESCRIBE, pane).split()
    return Place("iterm2", "", pane, int(columns), device)


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    line = shlex.join(["/bin/sh", "-c", 'cd "$0"; exec "$@"', directory, *command])
    agent_width = place.columns - settings.width - BORDER_COLUMNS
    _script(_SPLIT, place.pane, line, str(settings.width), str(agent_width))
    return True


def focus(place: Place) -> bool:
    _script(_FOCUS, place.pane)
    return True


def _script(body: str, *arguments: str) -> str:
    return output_of("osascript", "-e", _WITH_SESSION.format(body), *arguments)
