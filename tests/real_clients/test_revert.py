"""Reverting one of a real Claude Code's turns from the HUD."""

import pytest

from tests.checkpoints.support import picture, write
from tests.checkpoints.test_revert import TEXT
from tests.driver import scenes
from tests.support import hud_json

pytestmark = [pytest.mark.needs("claude", "tmux"), pytest.mark.timeout(600)]

LINES = {"first": 3, "second": 10, "third": 17, "fourth": 24}


def edit(word):
    change = f"sed 's/^line {LINES[word]}$/{word}/' text.txt > {word}.txt && cp {word}.txt text.txt"
    return [scenes.shell_call("claude", change), f"The {word} is done."]


def test_the_second_of_four_turns_is_reverted_and_the_others_stand(short_path):
    with scenes.client("claude", short_path, script={f"{word} job": edit(word) for word in LINES}) as agent:
        project, terminal = agent.project, agent.terminal
        write(project, "text.txt", TEXT)
        agent.start_terminal()
        pane = scenes.hud_pane(agent)
        scenes.wait_for_panel(agent, pane, "Checkpoints", "session start")
        for word in LINES:
            scenes.ask(agent, f"{word} job", f"The {word} is done.")
            scenes.wait_for_panel(agent, pane, "Checkpoints", f"{word} job")
        before, repository = picture(project), picture(project, git_files=True)

        terminal.press(pane, "4")
        terminal.wait_for(pane, "changed by the agent", "fourth.txt")
        terminal.press(pane, "Down", "Down", "x")
        terminal.wait_for(pane, "y/n", "remove     second.txt", "overwrite  text.txt")
        assert picture(project) == before
        terminal.press(pane, "y")
        terminal.wait_for(pane, "Reverted checkpoint", "To undo")

        mode, text = before["text.txt"]
        del before["second.txt"]
        assert picture(project) == before | {"text.txt": (mode, text.replace(b"second", b"line 10"))}
        assert picture(project, git_files=True) == repository
        lines = hud_json("blame", "text.txt", env=agent.env, cwd=project)["lines"]
        assert [line["prompt"] for line in lines if line["prompt"]] == [
            "first job",
            "third job",
            "fourth job",
        ]

        terminal.press(pane, "Enter", "d")
        terminal.wait_for(pane, "Changes", "4 files", "agent first job")
