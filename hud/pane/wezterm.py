"""WezTerm 20230326 and later."""

import json
import os
import shutil

from hud.pane.place import Place, output_of
from hud.pane.settings import Settings
from hud.pane.shape import shape_for


def locate(tty: str) -> Place | None:
    server = os.environ.get("WEZTERM_UNIX_SOCKET", "")
    pane = os.environ.get("WEZTERM_PANE")
    if not pane:
        return None
    panes = json.loads(_cli(server, "list", "--format", "json"))
    found = {str(each["pane_id"]): each for each in panes}[pane]
    size = found["size"]
    return Place("wezterm", server, pane, size["cols"], found.get("tty_name") or "", rows=size["rows"])


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> None:
    shape = shape_for(place.size, settings)
    focused = _focused(place.server)
    options = ["--pane-id", place.pane, f"--{shape.edge}", "--cells", str(shape.cells)]
    _cli(place.server, "split-pane", *options, "--cwd", directory, "--", *command)
    focus(place)  # a new pane always takes its tab's focus
    if focused is not None and focused != place.pane:
        focus(place._replace(pane=focused))


def focus(place: Place) -> bool:
    _cli(place.server, "activate-pane", "--pane-id", place.pane)
    return True


def toggle_zoom(place: Place) -> bool:
    _cli(place.server, "zoom-pane", "--pane-id", place.pane, "--toggle")  # from 20240127
    return True


def _focused(server: str) -> str | None:
    for client in json.loads(_cli(server, "list-clients", "--format", "json")):
        pane = client.get("focused_pane_id")
        if pane is not None:
            return str(pane)
    return None


def _program() -> str:
    """The one that came with the running terminal. The macOS app and the AppImage are on no PATH."""
    folder = os.environ.get("WEZTERM_EXECUTABLE_DIR", "")
    return shutil.which("wezterm", path=folder) or "wezterm"


def _cli(server: str, *words: str) -> str:
    return output_of(_program(), "cli", "--no-auto-start", *words, env={"WEZTERM_UNIX_SOCKET": server})
