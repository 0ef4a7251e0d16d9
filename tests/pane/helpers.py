import sys

from hud.pane import control
from hud.pane.settings import Settings

AGENT = [sys.executable, "-c", "import os, time; print('pid', os.getpid(), 'ready'); time.sleep(300)"]


def open_pane(pid, session="one", client="claude", directory="/", **settings):
    control.open_pane(client, pid, session, str(directory), Settings(**settings))


def running_hud(tmux, pane):
    [hud] = tmux.beside(pane)
    tmux.wait_for(hud, "stand-in")
    return hud
