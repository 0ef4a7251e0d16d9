"""The terminals that can split, and which holds a process. A new one is a module and a word in NAMES."""

import importlib
import os
import subprocess
from typing import TYPE_CHECKING, Protocol, cast

from hud.base.errors import HudError
from hud.base.liveness import is_alive
from hud.pane.place import Place
from hud.pane.settings import Settings

if TYPE_CHECKING:
    from hud.pane.processes import AgentProcess

# Multiplexers first: they run inside the others, and pass on their variables.
NAMES = ("tmux", "zellij", "wezterm", "kitty", "iterm2", "cmux", "ghostty")

# A program that is missing, refuses or hangs, or an answer in a shape we don't know.
FAILURES = (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError)


class Terminal(Protocol):
    def locate(self, tty: str) -> Place | None:
        """The pane that this process's variables name. `tty` is the agent's terminal device, if any."""

    def split(self, place: Place, settings: Settings, directory: str, command: list[str]) -> None:
        """Run the command beside that pane, in one that goes when it ends, and leave the focus as it was.

        Raises HudError where it won't.
        """

    def focus(self, place: Place) -> bool: ...

    def toggle_zoom(self, place: Place) -> bool:
        """Give that pane, which has the focus, the whole window, or undo that."""


def named(name: str) -> Terminal:
    if name not in NAMES:
        raise LookupError(name)
    return cast(Terminal, importlib.import_module(f"hud.pane.{name}"))


def find_place(process: "AgentProcess") -> Place | None:
    """Its pane. Variables alone can't tell: an editor started from a pane passes them on for ever.

    Raises HudError if none is found and a terminal that they name did not answer.
    """
    failures = []
    for name in NAMES:
        try:
            place = named(name).locate(process.tty)
        except FAILURES as error:
            failures.append(failure(name, error))
            continue
        if place and _may_hold(place, process):
            return _with_visible_marks(place)
    if failures:
        raise failures[0]
    return None


def failure(name: str, error: Exception) -> HudError:
    """One of FAILURES in words. They leave out the command, which is long and names the user's folders."""
    if isinstance(error, subprocess.CalledProcessError):
        complaint = str(error.stderr or "").strip() or f"exit code {error.returncode}"
        return HudError(f"{name} refused: {complaint}")
    if isinstance(error, subprocess.TimeoutExpired):
        return HudError(f"{name} did not answer")
    if isinstance(error, OSError):
        return HudError(f"{name} can't be reached: {error}")
    return HudError(f"{name} gave an answer that hud can't read")


def _may_hold(place: Place, process: "AgentProcess") -> bool:
    """Whether the pane's terminal or first process is in the process's lineage, or there is no telling."""
    marks = {mark for mark in (place.tty, place.root) if mark}
    if not process.tty or not marks:
        return True
    return not marks.isdisjoint(process.lineage)


def _with_visible_marks(place: Place) -> Place:
    """Only what we can see now can tell us later that the pane has gone."""
    if not os.path.exists(place.tty):
        place = place._replace(tty="")
    if place.root and not is_alive(place.root):
        place = place._replace(root=0)
    return place
