"""The terminals that can split. A new one is a module here and a word in NAMES."""

import importlib
import subprocess
from typing import Protocol, cast

from hud.pane.place import Place
from hud.pane.settings import Settings

# Multiplexers first: they run inside the others, and pass on their variables.
NAMES = ("tmux", "zellij", "wezterm", "kitty", "iterm2")

# A program that is missing, refuses or hangs, or an answer in a shape we don't know.
FAILURES = (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError)


class Terminal(Protocol):
    def locate(self, tty: str) -> Place | None:
        """The pane that this process's variables name. `tty` is the agent's terminal device, if any."""

    def split(self, place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
        """Run the command beside that pane, in one that goes when it ends, and leave the focus as it was."""

    def focus(self, place: Place) -> bool: ...


def named(name: str) -> Terminal:
    if name not in NAMES:
        raise LookupError(name)
    return cast(Terminal, importlib.import_module(f"hud.pane.{name}"))
