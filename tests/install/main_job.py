"""Usage: python -m tests.install.main_job PATH_TO_HUD

Do the main job with an installed `hud`, away from the checkout: install, run the real Claude Code in tmux,
see its turn in the pane, exit, and uninstall. Then watch the demo begin, and record pi through its plugin.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.driver import scenes
from tests.support import ROOT, wait_until


def main(program):
    with (
        tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as work,
        scenes.client("claude", Path(work), install=False) as agent,
    ):

        def hud(*args):
            return subprocess.check_output([program, *args], env=agent.env, cwd=agent.project, text=True)

        settings = agent.home / ".claude/settings.json"
        original = settings.read_bytes()
        hud("install", "--agent", "claude", "--with", "guard,checks")
        python = (agent.home / ".local/share/hud/hooks/python").read_text().strip()
        where = subprocess.check_output([python, "-I", "-c", "import hud; print(hud.__file__)"], text=True)
        assert not Path(where).is_relative_to(ROOT), f"this hud is the checkout: {where}"

        agent.start_terminal()
        pane = scenes.hud_pane(agent)
        scenes.first_job(agent)
        scenes.wait_for_panel(agent, pane, "Tools", *scenes.commands("claude"))
        scenes.wait_for_panel(agent, pane, "Checkpoints", "first job")
        report = json.loads(hud("report", "--json"))
        assert [call["status"] for call in report["tools"]] == ["ok", "failed"], report
        assert not any(hook["failures"] for hook in report["hooks"]), report
        assert "guard" in hud("audit")
        agent.submit("/exit")
        wait_until(lambda: agent.terminal.panes() == [agent.pane])
        wait_until(lambda: json.loads(hud("report", "--json"))["status"] == "ended")
        assert "complete" in hud("completions", "bash")  # which loads every command

        hud("uninstall")
        assert settings.read_bytes() == original

        agent.start_terminal(through=[program, "demo"])
        agent.terminal.wait_for(agent.pane, *scenes.PANELS, "✓ ")
        agent.press("q")
        agent.wait_for("client exited: 0")
        print(f"{hud('--version').strip()} did the main job from {Path(where.strip()).parent}")


def check_plugin(program):
    with (
        tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as work,
        scenes.client("pi", Path(work), install=False) as agent,
    ):
        options = {"env": agent.env, "cwd": agent.project, "stdin": subprocess.DEVNULL}
        subprocess.check_output([program, "run", "pi", "-p", "first job"], **options)
        report = json.loads(subprocess.check_output([program, "report", "--json"], **options))
        assert [call["status"] for call in report["tools"]] == ["ok", "failed"], report
        assert sum(hook["runs"] for hook in report["hooks"]) == 2, report["hooks"]  # the checkpoints


if __name__ == "__main__":
    main(sys.argv[1])
    check_plugin(sys.argv[1])
