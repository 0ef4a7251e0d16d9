"""zellij 0.40 and later. Until 0.44 its commands could only act on the pane that has the focus."""

import os
import subprocess
import time
from collections.abc import Callable

from hud.pane.place import Place, ask, columns_of
from hud.pane.settings import Settings


def locate(tty: str) -> Place | None:
    session, pane = os.environ.get("ZELLIJ_SESSION_NAME"), os.environ.get("ZELLIJ_PANE_ID")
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
        _action(place, "move-focus", "right" if settings.side == "left" else "left")
        _widen_agent(place, settings)
    return True


def focus(place: Place) -> bool:
    try:
        _action(place, "focus-pane-id", place.pane)
    except subprocess.CalledProcessError:  # before 0.44: go once round the panes of this tab
        seen = set()
        while (pane := _focused(place)) != place.pane and pane not in seen:
            seen.add(pane)
            _action(place, "focus-next-pane")
    return _focused(place) == place.pane


def _widen_agent(place: Place, settings: Settings) -> None:
    """A new pane takes half, and its edge moves only in steps of a twentieth of the tab."""
    wanted = place.columns - settings.width - 2  # the frame takes two
    columns, step = _columns_after(place, place.columns), place.columns // 20
    while step > 0 and columns + step <= wanted and _focused(place) == place.pane:
        _action(place, "resize", "increase", settings.side)
        step = _columns_after(place, columns) - columns
        columns += step


def _columns_after(place: Place, before: int) -> int:
    _soon(lambda: columns_of(place.tty) != before)
    return columns_of(place.tty)


def _soon(condition: Callable[[], bool]) -> bool:
    """An action returns before it has taken effect."""
    deadline = time.monotonic() + 3
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _focused(place: Place) -> str | None:
    clients = _action(place, "list-clients").splitlines()[1:]
    return clients[0].split()[1] if clients else None


def _action(place: Place, *words: str) -> str:
    return ask("zellij", "--session", place.server, "action", *words)
