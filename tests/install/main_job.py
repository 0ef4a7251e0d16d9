"""Usage: python -m tests.install.main_job PATH_TO_HUD

Do the main job with an installed `hud`, away from the checkout: install, run the real Claude Code in tmux,
see its call in the pane, exit, and uninstall.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.driver.clients import Claude
from tests.support import CLIENTS, ROOT, wait_until

SCRIPT = {"make a note": [[{"name": "Bash", "input": {"command": "touch wheel-note"}}], "The note is made."]}


def main(program):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as work,
        Claude(CLIENTS, Path(work, "w"), SCRIPT, capture=False) as agent,
    ):

        def hud(*args):
            return subprocess.check_output([program, *args], env=agent.env, cwd=agent.project, text=True)

        def panes():
            return agent.tmux("list-panes", "-F", "#{pane_id}").split()

        settings = agent.home / ".claude/settings.json"
        original = settings.read_bytes()
        hud("install", "--agent", "claude", "--with", "guard,checks")
        python = (agent.home / ".local/share/hud/hooks/python").read_text().strip()
        where = subprocess.check_output([python, "-I", "-c", "import hud; print(hud.__file__)"], text=True)
        assert not Path(where).is_relative_to(ROOT), f"this hud is the checkout: {where}"

        agent.start_terminal()
        wait_until(lambda: len(panes()) == 2, timeout=90)
        agent.wait_for("❯")
        agent.submit("make a note")
        agent.wait_for("The note is made.")
        wait_until(lambda: "touch wheel-note" in agent.tmux("capture-pane", "-p", "-t", panes()[1]))
        wait_until(lambda: len(json.loads(hud("report", "--json"))["checkpoints"]) >= 2)
        report = json.loads(hud("report", "--json"))
        assert [(call["name"], call["status"]) for call in report["tools"]] == [("Bash", "ok")], report
        assert not any(hook["failures"] for hook in report["hooks"]), report
        assert "guard" in hud("audit")
        agent.submit("/exit")
        wait_until(lambda: len(panes()) == 1)
        wait_until(lambda: json.loads(hud("report", "--json"))["status"] == "ended")

        hud("uninstall")
        assert settings.read_bytes() == original
        print(f"{hud('--version').strip()} did the main job from {Path(where.strip()).parent}")


if __name__ == "__main__":
    main(sys.argv[1])
