"""WezTerm 20230326 and later."""

import json
import os

from hud.pane.place import Place, output_of
from hud.pane.settings import Settings


def locate(tty: str) -> Place | None:
    server = os.environ.get("WEZTERM_UNIX_SOCKET", "")
    pane = os.environ.get("WEZTERM_PANE")
    if not pane:
        return None
    panes = json.loads(_cli(server, "list", "--format", "json"))
    found = {str(each["pane_id"]): each for each in panes}[pane]
    return Place("wezterm", server, pane, found["size"]["cols"], found.get("tty_name") or "")


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    focused = _focused(place.server)
    options = ["--pane-id", place.pane, f"--{settings.side}", "--cells", str(settings.width)]
    _cli(place.server, "split-pane", *options, "--cwd", directory, "--", *command)
    focus(place)  # a new pane always takes its tab's focus
    if focused is not None and focused != place.pane:
        focus(place._replace(pane=focused))
    return True


def focus(place: Place) -> bool:
    _cli(place.server, "activate-pane", "--pane-id", place.pane)
    return True


def _focused(server: str) -> str | None:
    for client in json.loads(_cli(server, "list-clients", "--format", "json")):
        pane = client.get("focused_pane_id")
        if pane is not None:
            return str(pane)
    return None


def _cli(server: str, *words: str) -> str:
    return output_of("wezterm", "cli", "--no-auto-start", *words, env={"WEZTERM_UNIX_SOCKET": server})
