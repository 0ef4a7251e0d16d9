"""The split beside an agent. It belongs to the agent's process, so it lasts through every session in it."""

import os
import threading

from hud.base.liveness import is_alive
from hud.pane import records, terminals

_SETTLE_SECONDS = 0.15  # a program arranges a window with several commands, and a drag has many steps
_keeping_is_due = threading.Lock()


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
    from hud.pane import own_pane

    return own_pane.toggle_zoom()


def keep_place() -> None:
    """For the HUD to call whenever its size has changed, from any thread. It returns at once."""
    if os.environ.get("TMUX") and _keeping_is_due.acquire(blocking=False):
        timer = threading.Timer(_SETTLE_SECONDS, _keep_place_now)
        timer.daemon = True
        timer.start()


def _keep_place_now() -> None:
    _keeping_is_due.release()
    from hud.pane import own_pane

    own_pane.keep_place()
