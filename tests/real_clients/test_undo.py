"""Undoing a real Claude Code turn from the HUD."""

import shlex
import sys

import pytest

from tests.checkpoints.support import picture, write
from tests.driver import scenes
from tests.support import git, hud, hud_json, wait_until

pytestmark = [pytest.mark.needs("claude", "tmux"), pytest.mark.timeout(600)]

STAGED, UNSTAGED = "# Demo\nstaged\n", "# Demo\nstaged\nnot staged\n"
WRECK = "rm -r app.py notes && echo rewritten > README.md && chmod 644 run.sh && echo junk > junk.txt"


def test_a_turn_that_wrecks_files_through_bash_is_undone_and_staging_survives(short_path):
    script = {"tidy up": [scenes.shell_call("claude", WRECK), "All tidy."]}
    with scenes.client("claude", short_path, script=script) as agent:
        project, terminal = agent.project, agent.terminal
        write(project, "README.md", STAGED)
        git(project, "add", "README.md")
        write(project, "README.md", UNSTAGED)
        write(project, "notes/never committed.txt", b"one\r\ntwo\n", 0o600)
        write(project, "run.sh", "#!/bin/sh\n", 0o755)
        before = picture(project)

        agent.start_terminal()
        pane = scenes.hud_pane(agent)
        scenes.wait_for_panel(agent, pane, "Checkpoints", "session start")
        scenes.ask(agent, "tidy up", "All tidy.")
        scenes.wait_for_panel(agent, pane, "Checkpoints", "tidy up")
        wrecked, repository = picture(project), picture(project, git_files=True)
        assert sorted(wrecked) == ["README.md", "junk.txt", "run.sh"]

        terminal.press(pane, "4")
        terminal.wait_for(pane, "changed by the agent", "junk.txt", "+rewritten")
        terminal.press(pane, "u")
        terminal.wait_for(pane, "y/n", "remove     junk.txt", "create     app.py", "overwrite  README.md")
        assert picture(project) == wrecked
        terminal.press(pane, "y")
        terminal.wait_for(pane, "Restored checkpoint", "To undo")

        assert picture(project) == before
        assert picture(project, git_files=True) == repository
        assert git(project, "status", "--porcelain", "README.md") == "MM README.md\n"
        assert git(project, "show", ":README.md") == STAGED


def after_first_checkpoint(command):
    """The mock answers at once, so on a busy machine its edit could come before a late snapshot."""
    has_one = f"{shlex.quote(sys.executable)} -m hud checkpoint list --json | grep -q '\"tree\"'"
    return scenes.shell_call("claude", f"until {has_one}; do sleep 0.1; done; {command}")


def test_a_worktree_agents_files_survive_every_restore_in_the_main_tree(short_path):
    script = {
        "first job": [after_first_checkpoint("touch first.txt"), "First done."],
        "last job": [after_first_checkpoint("touch last.txt"), "Last done."],
        "side job": [after_first_checkpoint("echo precious > theirs.txt"), "Side done."],
    }
    with scenes.client("claude", short_path, script=script) as agent:
        here = {"env": agent.env, "cwd": agent.project}
        agent.run("first job")
        agent.run("side job", "--worktree", "w")
        agent.run("last job")
        worktree = agent.project / ".claude/worktrees/w"
        theirs = picture(worktree)
        assert theirs["theirs.txt"][1] == b"precious\n"

        wait_until(lambda: len(hud_json("checkpoint", "list", **here)["checkpoints"]) >= 3)
        listed = hud_json("checkpoint", "list", **here)["checkpoints"]
        assert [checkpoint["files"] for checkpoint in listed] == [1, 1, None]
        for checkpoint in (*listed, *reversed(listed)):
            assert hud("checkpoint", "restore", checkpoint["id"], "--yes", **here).returncode == 0
            assert picture(worktree) == theirs
        own = hud_json("checkpoint", "list", env=agent.env, cwd=worktree)
        assert (own["project"], own["checkpoints"][0]["prompt"]) == (str(worktree), "side job")
