"""tmux 3.0 and later."""

import os
import re

from hud.pane import tmux_keeper
from hud.pane.place import Place
from hud.pane.settings import Settings
from hud.pane.shape import shape_for
from hud.pane.tmux_client import own_server, send

ZOOM_KEY_OPTION = "@hud_zoom_key"  # only our own server has it
_MESSAGE_MS = 5000


def locate(tty: str) -> Place | None:
    pane = own_pane()
    if pane is None:
        return None
    server = own_server()
    answer = _values(server, pane, "pane_width", "pane_height", "pane_pid", "pane_tty", ZOOM_KEY_OPTION)
    columns, rows, root, device, zoom_key = answer
    if not root:  # tmux reports no error
        raise ProcessLookupError(f"it has no pane {pane}")
    return Place("tmux", server, pane, int(columns), device, int(root), int(rows), zoom_key)


def own_pane() -> str | None:
    pane = os.environ.get("TMUX_PANE", "")
    if own_server() and re.fullmatch(r"%\d+", pane):  # to tmux, an empty target means the active pane
        return pane
    return None


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    options = [*tmux_keeper.split_options(shape), "-t", place.pane]
    # The directory is read as a format, where "#(...)" would run a command.
    options += ["-c", directory.replace("#", "##"), "-P", "-F", "#{pane_id}"]
    pane = send(place.server, ["split-window", *options, "--", *command])
    send(place.server, ["set-option", "-p", "-t", pane, "remain-on-exit", "off"])
    tmux_keeper.begin(place.server, pane, place.pane, shape, settings)


def focus(place: Place) -> bool:
    target = ["-t", place.pane]
    attached = ["display-message", "-p", *target, "#{session_attached}"]
    watchers = send(place.server, ["select-window", *target], ["select-pane", *target], attached)
    if own_server() != place.server:
        return watchers != "0"
    if send(place.server, ["list-clients"]):
        send(place.server, ["switch-client", *target])
    return True


def toggle_zoom(place: Place) -> bool:
    panes, zoomed = _values(place.server, place.pane, "window_panes", "window_zoomed_flag")
    if panes == "1":
        return False
    send(place.server, ["resize-pane", "-Z", "-t", place.pane])
    if zoomed == "1":
        tmux_keeper.leave_strip(place.server, place.pane)
    return True


def tell(place: Place, text: str) -> None:
    """Show a line in the status bar. It is read as a format, and as a date's."""
    literal = text.replace("#", "##").replace("%", "%%")
    send(place.server, ["display-message", "-d", str(_MESSAGE_MS), "-t", place.pane, literal])


def _values(server: str, pane: str, *names: str) -> list[str]:
    wanted = "|".join(f"#{{{name}}}" for name in names)
    return send(server, ["display-message", "-p", "-t", pane, wanted]).split("|")
