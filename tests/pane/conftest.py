import sys

import psutil
import pytest

from hud.pane import processes
from tests.driver.fixtures import short_path, tmux  # noqa: F401
from tests.pane.helpers import AGENT

# Does to its pane what the real one would, without the cost of a screen. A line of input stands for `z`.
STAND_IN = """
import os, select, signal, sys
from hud.base.liveness import is_alive
from hud.pane import agent_pane_is_gone, keep_place, toggle_zoom
signal.signal(signal.SIGWINCH, lambda *_: keep_place())
print("stand-in", os.getcwd(), flush=True)
while is_alive(int(sys.argv[1])) and not agent_pane_is_gone(int(sys.argv[1])):
    if select.select([0], [], [], 0.05)[0] and os.read(0, 100):
        print("toggled", toggle_zoom(), flush=True)
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    describe = processes.describe

    def describe_afresh(pid):  # psutil lists the terminals once, which suits a hook but not a test run
        getattr(psutil._psposix.get_terminal_map, "cache_clear", lambda: None)()
        return describe(pid)

    monkeypatch.setattr(processes, "describe", describe_afresh)
    script = tmp_path / "stand_in.py"
    script.write_text(STAND_IN)
    monkeypatch.setattr(processes, "hud_command", lambda pid: [sys.executable, "-I", str(script), str(pid)])


@pytest.fixture
def start(tmux, tmp_path, monkeypatch):  # noqa: F811
    """Start an agent in a new pane, and take on the variables that its hooks would have."""

    def start(command=AGENT, **options):
        pane = tmux.open(command, tmp_path, **options)
        pid = int(tmux.wait_for(pane, "ready").split()[1])
        monkeypatch.setenv("TMUX", f"{tmux.socket},1,0")
        monkeypatch.setenv("TMUX_PANE", pane)
        return pane, pid

    return start
