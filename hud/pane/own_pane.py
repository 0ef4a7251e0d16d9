"""What a HUD does to the pane that it runs in."""

import os
import threading

from hud.base import error_log
from hud.base.errors import HudError
from hud.pane import processes, terminals, tmux, tmux_client, tmux_keeper

_keeping = threading.Lock()


def toggle_zoom() -> bool:
    ourselves = processes.describe(os.getpid())
    try:
        place = terminals.find_place(ourselves) if ourselves else None
        return place is not None and terminals.named(place.terminal).toggle_zoom(place)
    except (HudError, *terminals.FAILURES):
        return False


def keep_place() -> None:
    pane = tmux.own_pane()
    if pane is None:
        return
    with _keeping:
        try:
            tmux_keeper.keep(tmux_client.own_server(), pane)
        except terminals.FAILURES as error:
            if os.isatty(0):  # or else the pane has just closed
                error_log.record("keeping the pane in place", terminals.failure("tmux", error))
