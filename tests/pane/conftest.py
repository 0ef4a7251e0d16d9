import sys

import psutil
import pytest

from hud.pane import processes
from tests.driver.fixtures import short_path, tmux  # noqa: F401

# Leaves when the real one would, without the cost of a screen.
STAND_IN = """
import os, sys, time
from hud.base.liveness import is_alive
from hud.pane import agent_pane_is_gone
print("stand-in", os.getcwd(), flush=True)
while is_alive(int(sys.argv[1])) and not agent_pane_is_gone(int(sys.argv[1])):
    time.sleep(0.05)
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
