"""zellij 0.40 and later. Until 0.44 its commands could only act on the pane that has the focus."""

import os
import subprocess
import time
from collections.abc import Callable

from hud.pane.place import Place, columns_of, output_of
from hud.pane.settings import Settings

_FRAME_COLUMNS = 2
_STEPS_IN_A_TAB = 20  # a pane's edge moves by no less
_SECONDS_TO_TAKE_EFFECT = 3
_POLL_SECONDS = 0.02


def locate(tty: str) -> Place | None:
    session = os.environ.get("ZELLIJ_SESSION_NAME")
    pane = os.environ.get("ZELLIJ_PANE_ID")
    if not (session and pane and tty):
        return None
    return Place("zellij", session, f"terminal_{pane}", columns_of(tty), tty)


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    if _focused(place) != place.pane:  # the split would land wherever the user has gone
        return False
    options = ["--direction", "right", "--close-on-exit", "--name", "hud", "--cwd", directory]
    _action(place, "new-pane", *options, "--", *command)
    if _soon(lambda: _focused(place) != place.pane):
        if settings.side == "left":
            _action(place, "move-pane", "left")
            _action(place, "move-focus", "right")
        else:
            _action(place, "move-focus", "left")
        _widen_agent(place, settings)
    return True


def focus(place: Place) -> bool:
    try:
        _action(place, "focus-pane-id", place.pane)
    except subprocess.CalledProcessError:  # before 0.44
        _cycle_focus_to(place)
    return _focused(place) == place.pane


def _cycle_focus_to(place: Place) -> None:
    """Go at most once round the panes of this tab."""
    seen = set()
    pane = _focused(place)
    while pane != place.pane and pane not in seen:
        seen.add(pane)
        _action(place, "focus-next-pane")
        pane = _focused(place)


def _widen_agent(place: Place, settings: Settings) -> None:
    """A new pane takes half, and its edge moves only in steps."""
    wanted = place.columns - settings.width - _FRAME_COLUMNS
    columns = _columns_after(place, place.columns)
    step = place.columns // _STEPS_IN_A_TAB
    while step > 0 and columns + step <= wanted and _focused(place) == place.pane:
        _action(place, "resize", "increase", settings.side)
        step = _columns_after(place, columns) - columns
        columns += step


def _columns_after(place: Place, before: int) -> int:
    _soon(lambda: columns_of(place.tty) != before)
    return columns_of(place.tty)


def _soon(condition: Callable[[], bool]) -> bool:
    """An action returns before it has taken effect."""
    deadline = time.monotonic() + _SECONDS_TO_TAKE_EFFECT
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


def _focused(place: Place) -> str | None:
    rows = _action(place, "list-clients").splitlines()[1:]  # under a heading
    if not rows:
        return None
    _client, pane, *_command = rows[0].split()
    return pane


def _action(place: Place, *words: str) -> str:
    return output_of("zellij", "--session", place.server, "action", *words)
