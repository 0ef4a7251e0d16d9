"""`hud run claude` in a small terminal."""

import psutil
import pytest

from hud.base.liveness import is_alive
from tests.driver import scenes
from tests.driver.tmux import Tmux
from tests.support import wait_until

pytestmark = [pytest.mark.timeout(600), pytest.mark.needs("claude", "tmux")]

PLAIN = ["env", "-u", "TMUX", "-u", "TMUX_PANE"]


def start(agent, columns, rows):
    agent.terminal.columns = columns
    agent.terminal.rows = rows
    agent.start_terminal(through=[*PLAIN, *scenes.hud_run(agent)])


def private_tmux(agent):
    shell = psutil.Process(int(agent.terminal.value(agent.pane, "pane_pid")))
    [launcher] = shell.children()
    [words] = [child.cmdline() for child in launcher.children()]
    return Tmux(words[words.index("-S") + 1])


def test_at_80x24_there_is_a_strip_and_a_key_for_the_full_hud(short_path):
    hold = {"command": "until [ -e go-on ]; do sleep 0.1; done", "description": "Wait for the word"}
    script = {"first job": [[{"name": "Bash", "input": hold}], "First one done."]}
    with scenes.client("claude", short_path, False, script) as agent:
        start(agent, 80, 24)
        agent.wait_for(agent.ready)
        private = private_tmux(agent)
        [hud] = wait_until(lambda: private.beside("%0"), timeout=90)
        assert (private.box("%0"), private.box(hud)) == ("80x18+0+0", "80x5+0+19")
        process = psutil.Process(int(private.value(hud, "pane_pid")))
        wait_until(lambda: process.environ().get("HUD_ZOOM_KEY") == "F5")

        agent.press("F5")
        wait_until(lambda: private.box(hud) == "80x24+0+0")
        assert private.value(hud, "pane_active") == "1"
        agent.press("F5")
        wait_until(lambda: private.box(hud) == "80x5+0+19")
        agent.submit("first job")  # so the keys reach Claude again
        private.wait_for(hud, "WORKING", "▶ Bash", "Wait for the word", "F5 full HUD")
        (agent.project / "go-on").touch()
        agent.wait_for("First one done.")
        print(private.wait_for(hud, "IDLE", "‹ First one done.", "✓ Bash"))

        agent.submit("/exit")
        agent.wait_for("client exited: 0")
        wait_until(lambda: not is_alive(process.pid))


def test_where_no_strip_fits_claude_itself_shows_why(short_path):
    with scenes.client("claude", short_path, False) as agent:
        start(agent, 100, 17)
        agent.terminal.wait_until(
            agent.pane,
            lambda screen: any("says" in row and "hud: the HUD needs" in row for row in screen.splitlines()),
        )
