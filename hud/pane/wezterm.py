"""WezTerm 20230326 and later."""

import json
import os

from hud.pane.place import Place, ask
from hud.pane.settings import Settings


def locate(tty: str) -> Place | None:
    server, pane = os.environ.get("WEZTERM_UNIX_SOCKET", ""), os.environ.get("WEZTERM_PANE")
    if not pane:
        return None
    panes = json.loads(_cli(server, "list", "--format", "json"))
    found = {str(each["pane_id"]): each for each in panes}[pane]
    return Place("wezterm", server, pane, found["size"]["cols"], found.get("tty_name") or "")


def split(place: Place, settings: Settings, directory: str, command: list[str]) -> bool:
    clients = json.loads(_cli(place.server, "list-clients", "--format", "json"))
    focused = [str(pane) for client in clients if (pane := client.get("focused_pane_id")) is not None]
    options = ["--pane-id", place.pane, f"--{settings.side}", "--cells", str(settings.width)]
    _cli(place.server, "split-pane", *options, "--cwd", directory, "--", *command)
    for pane in dict.fromkeys([place.pane, *focused[:1]]):  # a new pane always takes its tab's focus
        focus(place._replace(pane=pane))
    return True


def focus(place: Place) -> bool:
    _cli(place.server, "activate-pane", "--pane-id", place.pane)
    return True


def _cli(server: str, *words: str) -> str:
    return ask("wezterm", "cli", "--no-auto-start", *words, env={"WEZTERM_UNIX_SOCKET": server})
