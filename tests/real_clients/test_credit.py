"""Whose changes a checkpoint holds, while the real clients' subagents work in the background."""

import sys

import pytest

from hud.checkpoints import Checkpoint
from hud.services import restore
from tests.checkpoints.support import write
from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.driver.day import gate, until_open
from tests.support import hud, hud_json, wait_until

pytestmark = [pytest.mark.timeout(600)]


def shell(command, name="claude", **options):
    [call] = scenes.shell_call(name, command)
    return [call | {"input": call["input"] | options}]


def subagent(prompt, **options):
    fields = {"description": prompt, "prompt": prompt, "subagent_type": "general-purpose", **options}
    return [{"name": "Agent", "input": fields}]


def write_call(name):
    return [{"name": "Write", "input": {"file_path": f"@PROJECT@/{name}", "content": "by a subagent\n"}}]


class Scene:
    def __init__(self, agent):
        self.agent = agent
        self.here = {"env": agent.env, "cwd": agent.project}

    def start(self):
        write(self.agent.home, ".config/hud/config.toml", "[pane]\nenabled = false\n")
        self.agent.start_terminal()
        self.agent.wait_for(self.agent.ready)
        assert hud("checkpoint", "create", **self.here).returncode == 0

    def open(self, name):
        (self.agent.work / gate(name).removeprefix("@WORK@/")).touch()

    def wait_for_file(self, name):
        wait_until((self.agent.project / name).exists, timeout=90)

    def listed(self):
        return hud_json("checkpoint", "list", **self.here)["checkpoints"][::-1]

    def credits(self):
        """Oldest first: the author, the prompt if that is the agent, and the files."""
        found = []
        for each in self.listed():
            if each["files"]:
                changed = hud_json("checkpoint", "diff", each["parent"], each["id"], **self.here)["files"]
                prompt = each["prompt"] if each["author"] == "agent" else ""
                found.append((each["author"], prompt, [file["path"] for file in changed]))
        return found

    def expect(self, *credits):
        wait_until(lambda: len([each for each in self.listed() if each["files"]]) >= len(credits), timeout=90)
        assert self.credits() == list(credits)

    def undo_latest(self):
        fields = self.listed()[-1]
        del fields["verdict"]
        target = restore.to_undo(Checkpoint(**fields)).target
        assert hud("checkpoint", "restore", target, "--yes", **self.here).returncode == 0

    def files(self):
        return sorted(path.name for path in self.agent.project.glob("*.txt"))


@pytest.mark.needs("claude", "tmux")
def test_a_subagents_edit_after_the_stop_is_its_turns_and_undo_takes_the_whole_turn(short_path):
    script = {
        "first job": [shell("touch main.txt"), subagent("write late"), "Launched."],
        "write late": [{"gate": gate("late"), "reply": write_call("late.txt")}, "Written."],
    }
    with scenes.client("claude", short_path, script=script) as agent:
        scene = Scene(agent)
        scene.start()
        scenes.ask(agent, "first job", "Launched.")
        scene.expect(("agent", "first job", ["main.txt"]))
        preview = hud("checkpoint", "restore", 1, "--dry-run", **scene.here).stdout
        assert "is still working in this tree" in preview

        scene.open("late")
        scene.expect(("agent", "first job", ["main.txt"]), ("agent", "first job", ["late.txt"]))
        assert "<" not in hud("checkpoint", "list", **scene.here).stdout
        scene.undo_latest()
        assert scene.files() == []


@pytest.mark.needs("claude", "tmux")
def test_the_user_two_turns_and_a_worktree_agent_each_get_their_own(short_path):
    script = {
        "first job": [
            subagent("work slowly"),
            subagent("work apart", isolation="worktree"),
            shell(until_open("never"), run_in_background=True),
            "Launched.",
        ],
        "work slowly": [
            {"gate": gate("one"), "reply": write_call("one.txt")},
            {"gate": gate("two"), "reply": shell("name=two; touch $name.txt")},
            {"gate": gate("end"), "reply": "Slowly done."},
        ],
        "work apart": [shell(f"{until_open('end')}; touch theirs.txt"), "Apart done."],
        "second job": [shell("touch second.txt"), {"gate": gate("second"), "reply": "Second done."}],
        "third job": ["Third done."],
    }
    with scenes.client("claude", short_path, script=script) as agent:
        scene = Scene(agent)
        scene.start()
        scenes.ask(agent, "first job", "Waiting for 2 background agents")
        write(agent.project, "mine.txt")
        scene.open("one")
        scene.wait_for_file("one.txt")
        agent.submit("second job")
        credits = [("user", "", ["mine.txt"]), ("agent", "first job", ["one.txt"])]
        scene.expect(*credits)

        wait_until(lambda: any(path.endswith("second") for path in agent.model.gates_reached), timeout=90)
        scene.open("two")
        wait_until(lambda: any(path.endswith("end") for path in agent.model.gates_reached), timeout=90)
        scene.open("second")
        credits += [("agent", "first job", ["two.txt"]), ("agent", "second job", ["second.txt"])]
        scene.expect(*credits)
        scene.undo_latest()
        assert scene.files() == ["mine.txt", "one.txt", "two.txt"]
        credits.append(("restore", "", ["second.txt"]))

        scene.open("end")
        agent.terminal.wait_until(agent.pane, lambda screen: screen.count('" finished') == 2)
        wait_until(lambda: scenes.report(agent)["status"] == "idle", timeout=90)
        write(agent.project, "beside the server.txt")
        agent.submit("third job")
        scene.expect(*credits, ("user", "", ["beside the server.txt"]))


@pytest.mark.needs("codex", "tmux")
def test_a_codex_subagent_that_ends_unannounced_is_told_from_the_user(short_path):
    spawn = {"task_name": "late", "message": "write late", "fork_turns": "none"}
    script = {
        "first job": [[{"name": "spawn_agent", "namespace": "collaboration", "input": spawn}], "Launched."],
        "write late": [{"gate": gate("late"), "reply": shell("touch late.txt", "codex")}, "Written."],
        "second job": ["Second done."],
    }
    with scenes.client("codex", short_path, script=script) as agent:
        scene = Scene(agent)
        scene.start()
        scenes.ask(agent, "first job", "Worked for")
        scene.open("late")
        agent.wait_for("Completed `/root/late`")
        write(agent.project, "mine.txt")
        agent.submit("second job")
        scene.expect(("agent", "first job", ["late.txt"]), ("user", "", ["mine.txt"]))


@pytest.mark.needs("gemini", "tmux")
def test_a_hooks_reason_to_go_on_is_no_title_on_gemini(short_path):
    block_once = (
        "import os, json; os.path.exists('@WORK@/blocked') or "
        "(open('@WORK@/blocked', 'w'), print(json.dumps(dict(decision='deny', reason='mend it'))))"
    )
    hooks = {"AfterAgent": [command_hook(f'{sys.executable} -c "{block_once}"')]}
    script = {
        "first job": [shell("touch first.txt", "gemini"), "Thought so."],
        "mend it": [shell("touch mended.txt", "gemini"), "Mended."],
    }
    with scenes.client("gemini", short_path, script=script, hooks=hooks) as agent:
        scene = Scene(agent)
        scene.start()
        scenes.ask(agent, "first job", "Mended.")
        scene.expect(("agent", "first job", ["first.txt"]), ("agent", "first job", ["mended.txt"]))
        scene.undo_latest()
        assert scene.files() == []
