"""zellij 0.40 and later. Until 0.45 it could only split the pane that has the focus, and moved the focus."""

import os
import subprocess

from hud.base.errors import HudError
from hud.pane.place import SECONDS_TO_TAKE_EFFECT, Place, output_of, size_of, soon
from hud.pane.settings import Settings
from hud.pane.shape import Shape, shape_for

_FRAME_CELLS = 2
_STEPS_IN_A_TAB = 20  # a pane's edge moves by no less


def locate(tty: str) -> Place | None:
    session = os.environ.get("ZELLIJ_SESSION_NAME")
    pane = os.environ.get("ZELLIJ_PANE_ID")
    if not (session and pane and tty):
        return None
    size = size_of(tty)
    return Place("zellij", session, f"terminal_{pane}", size.columns, tty, rows=size.rows)


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    direction = "down" if shape.is_strip else "right"
    options = [
        "--direction",
        direction,
        "--close-on-exit",
        "--name",
        "hud",
        "--cwd",
        directory,
        "--",
        *command,
    ]
    if "--no-focus" in _action(place, "new-pane", "--help"):
        _split_by_id(place, shape, options)
    else:
        _split_by_focus(place, shape, options)


def focus(place: Place) -> bool:
    try:
        _action(place, "focus-pane-id", place.pane)
    except subprocess.CalledProcessError:  # before 0.44
        _cycle_focus_to(place)
    return _focused(place) == place.pane


def toggle_zoom(place: Place) -> bool:
    if _focused(place) != place.pane:
        return False
    _action(place, "toggle-fullscreen")
    return soon(lambda: size_of(place.tty) != place.size)


def _split_by_id(place: Place, shape: Shape, options: list[str]) -> None:
    """With this option, zellij splits the pane that our own ZELLIJ_PANE_ID names."""
    pane = _action(place, "new-pane", "--no-focus", *options)
    _wait_for_split(place)
    if shape.edge == "left":
        _action(place, "move-pane", "--pane-id", pane, "left")
    _grow_agent(place, shape, by_id=True)


def _split_by_focus(place: Place, shape: Shape, options: list[str]) -> None:
    if _focused(place) != place.pane:  # the split would land wherever the user has gone
        raise HudError("before 0.45, zellij can only split the pane that has the focus")
    _action(place, "new-pane", *options)
    _wait_for_split(place)
    if soon(lambda: _focused(place) != place.pane):
        if shape.edge == "left":
            _action(place, "move-pane", "left")
        _action(place, "move-focus", shape.way_back)
        _grow_agent(place, shape, by_id=False)


def _wait_for_split(place: Place) -> None:
    """zellij reports success even where it has no room. A slow one may yet split, so this is a timeout."""
    if not soon(lambda: size_of(place.tty) != place.size):
        raise subprocess.TimeoutExpired("zellij", SECONDS_TO_TAKE_EFFECT)


def _cycle_focus_to(place: Place) -> None:
    """Go at most once round the panes of this tab."""
    seen = set()
    pane = _focused(place)
    while pane != place.pane and pane not in seen:
        seen.add(pane)
        _action(place, "focus-next-pane")
        pane = _focused(place)


def _grow_agent(place: Place, shape: Shape, by_id: bool) -> None:
    """A new pane takes half, and its edge moves only in steps."""
    target = ["--pane-id", place.pane] if by_id else []
    whole = shape.across(place.size)
    wanted = whole - shape.cells - _FRAME_CELLS
    cells = _cells_after(place, shape, whole)
    step = max(whole // _STEPS_IN_A_TAB, 1)
    while step > 0 and cells + step <= wanted and (by_id or _focused(place) == place.pane):
        _action(place, "resize", *target, "increase", shape.direction)
        step = _cells_after(place, shape, cells) - cells
        cells += step


def _cells_after(place: Place, shape: Shape, before: int) -> int:
    soon(lambda: shape.across(size_of(place.tty)) != before)
    return shape.across(size_of(place.tty))


def _focused(place: Place) -> str | None:
    rows = _action(place, "list-clients").splitlines()[1:]  # under a heading
    if not rows:
        return None
    _client, pane, *_command = rows[0].split()
    return pane


def _action(place: Place, *words: str) -> str:
    return output_of("zellij", "--session", place.server, "action", *words)
