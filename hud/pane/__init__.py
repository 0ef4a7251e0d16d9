"""The split beside an agent. It belongs to the agent's process, so it lasts through every session in it."""

import os
from contextlib import suppress

from hud.base.liveness import is_alive
from hud.pane import records, terminals, tmux


def jump_to(pid: int) -> bool:
    """Focus that agent's pane, and say whether that worked. It runs the terminal's program, so it blocks."""
    record = records.read(pid)
    if record is None or not is_alive(pid):
        return False
    try:
        return terminals.named(record.place.terminal).focus(record.place)
    except terminals.FAILURES:
        return False


def agent_pane_is_gone(pid: int) -> bool:
    """Whether the HUD beside that agent should leave although the agent lives. Starts no process."""
    record = records.read(pid)
    if record is None or record.hud == "none":
        return False
    if record.hud == "dismissed":
        return True
    place = record.place
    if place.tty and not os.path.exists(place.tty):
        return True
    return bool(place.root) and not is_alive(place.root)


def toggle_zoom() -> bool:
    """Zoom or unzoom the pane that this HUD runs in, and say whether that worked. It blocks."""
    for name in terminals.NAMES:
        with suppress(*terminals.FAILURES):
            if name == "tmux" and (place := tmux.locate("")):
                return tmux.toggle_zoom(place)
    return False


def keep_place() -> None:
    """For the HUD to call from a thread whenever its size has changed."""
