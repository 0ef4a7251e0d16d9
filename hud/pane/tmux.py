"""tmux 3.0 and later."""

import os
import re

from hud.pane.place import Place, output_of
from hud.pane.settings import Settings

_MESSAGE_MS = 5000


def locate(tty: str) -> Place | None:
    server = _own_server()
    pane = os.environ.get("TMUX_PANE", "")
    if not server or not re.fullmatch(r"%\d+", pane):  # to tmux, an empty target means the active pane
        return None
    answer = _tmux(server, ["display-message", "-p", "-t", pane, "#{pane_width} #{pane_pid} #{pane_tty}"])
    columns, root, device = answer.split()
    return Place("tmux", server, pane, int(columns), device, int(root))


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    direction = "-dhb" if settings.side == "left" else "-dh"
    options = [direction, "-l", str(settings.width), "-t", place.pane]
    # The directory is read as a format, where "#(...)" would run a command.
    options += ["-c", directory.replace("#", "##"), "-P", "-F", "#{pane_id}"]
    pane = _tmux(place.server, ["split-window", *options, "--", *command])
    _tmux(place.server, ["set-option", "-p", "-t", pane, "remain-on-exit", "off"])
    return True


def focus(place: Place) -> bool:
    target = ["-t", place.pane]
    attached = ["display-message", "-p", *target, "#{session_attached}"]
    watchers = _tmux(place.server, ["select-window", *target], ["select-pane", *target], attached)
    if _own_server() != place.server:
        return watchers != "0"
    if _tmux(place.server, ["list-clients"]):
        _tmux(place.server, ["switch-client", *target])
    return True


def tell(place: Place, text: str) -> None:
    """Show a line of our own in the status bar."""
    _tmux(place.server, ["display-message", "-d", str(_MESSAGE_MS), "-t", place.pane, text])


def _own_server() -> str:
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def _tmux(server: str, *commands: list[str]) -> str:
    words: list[str] = []
    for command in commands:
        if words:
            words.append(";")
        words += map(_escaped, command)
    return output_of("tmux", "-S", server, *words)


def _escaped(word: str) -> str:
    """A word that ends in ";" would end its command."""
    if word.endswith(";"):
        return word.removesuffix(";") + r"\;"
    return word


def toggle_zoom(place: Place) -> bool:
    _tmux(place.server, ["resize-pane", "-Z", "-t", place.pane])
    return True
