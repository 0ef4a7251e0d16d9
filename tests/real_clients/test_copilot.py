"""What is particular to the real Copilot CLI. test_every_client.py has the rest."""

import json
import os
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from hud import agents
from tests.driver import every, scenes
from tests.driver.clients import command_hook, tool_call, write_file
from tests.driver.copilot import Copilot
from tests.support import CLIENTS, ROOT, hud, hud_json, wait_until

pytestmark = [pytest.mark.needs("copilot"), pytest.mark.timeout(600)]

BETWEEN_TWO_PRESSES = 0.1  # seconds: with none, a terminal reads them as one key
SECRET = "plum-and-walnut"
TEST = 'from app import greet\n\ndef test_greets():\n    assert greet("you") == "Hello you"\n'


def patch(old, new, file="app.py"):
    text = f"*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch\n"
    return tool_call("apply_patch", input=text)


def task(prompt, mode="sync"):
    fields = {"name": "helper", "agent_type": "general-purpose", "description": prompt, "prompt": prompt}
    return [{"name": "task", "input": {**fields, "mode": mode}}]


def ask_hud(agent, *arguments):
    return hud_json(*arguments, env=agent.env, cwd=agent.project)


def install(agent, *options):
    done = hud("install", *options, "--with", "guard,checks", env=agent.env, cwd=agent.project)
    assert done.returncode == 0, done.stderr


def with_claudes_alone(agent):
    install(agent, "--agent", "claude", "--scope", "project")


def with_all_at_once(agent):
    with_claudes_alone(agent)
    install(agent, "--agent", "claude", "--scope", "local")
    for scope in ("user", "project", "local"):
        install(agent, "--agent", "copilot", "--scope", scope)
    for arguments in (("marketplace", "add", str(ROOT)), ("install", "hud@hookhud")):
        agent.cli("plugin", *arguments).check_returncode()


@pytest.mark.parametrize("set_up", [with_claudes_alone, with_all_at_once])
def test_each_hook_does_its_work_once_and_as_copilots(set_up, short_path):
    good, broken = '    return "Hello " + name', '    return "Hello " + nmae'
    replies = [
        Copilot.shell("echo same") * 2,
        patch(f"FLAVOUR={SECRET}", "FLAVOUR=", ".env"),
        patch(good, broken),
        "Done, I think.",
        patch(broken, '    return f"Hello {name}"'),
        "Mended.",
    ]
    model = {"COPILOT_MODEL": "gpt-5.2-codex", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # it edits by patch
    with Copilot(CLIENTS, short_path / "w", {"break it": replies}, capture=False, env=model) as agent:
        agent.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), agent.env["PATH"]])
        write_file(agent.project / ".env", f"FLAVOUR={SECRET}\n")
        write_file(
            agent.project / "pyproject.toml", '[tool.ruff.lint]\nselect = ["F"]\n[tool.pytest.ini_options]\n'
        )
        write_file(agent.project / "test_app.py", TEST)
        set_up(agent)
        assert "Mended." in agent.run("break it", "--allow-all", timeout=500).stdout

        sent = json.dumps(agent.model.requests[-1])
        assert sent.count("Undefined name `nmae`") == 1
        assert (agent.project / ".env").read_text() == f"FLAVOUR={SECRET}\n"
        runs = Counter(entry["hook"] for entry in ask_hud(agent, "audit"))
        assert (runs["guard"], runs["lint-changed"], runs["test-project"]) == (5, 2, 2)
        assert runs["create-checkpoint"] == 4  # at the prompt, the blocked stop, its reason and the last stop

        [session] = ask_hud(agent, "sessions")
        report = scenes.report(agent)
        assert (session["agent"], report["unread"]) == ("copilot", {})
        assert [(turn["prompt"], turn["outcome"]) for turn in report["turns"]] == [("break it", "done")]
        edits = [(".env", "denied"), ("app.py", "ok"), ("app.py", "ok")]
        assert scenes.calls(agent) == [("echo same", "ok")] * 2 + edits
        assert "app.py" in hud("changes", env=agent.env, cwd=agent.project).stdout


@pytest.mark.needs("tmux")
def test_a_day_under_hud_run(short_path):
    script = {
        "first job": [Copilot.shell("touch asked"), task("child job"), "First one done."],
        "child job": [task("deep job"), "Child done."],
        "deep job": [{"reply": Copilot.shell("echo deep"), "gate": "@WORK@/go"}, "Deep one done."],
        "second job": [Copilot.shell("touch refused")],
        "third job": [{"reply": "Too late.", "gate": "@WORK@/never"}],
        "fourth job": ["Fourth one done."],
    }
    with Copilot(CLIENTS, short_path / "w", script, capture=False) as agent:
        del agent.env["COPILOT_ALLOW_ALL"]
        agent.env["PATH"] += f":{agent.binary.parent}"
        agent.start_terminal(through=scenes.hud_run(agent))
        pane = scenes.hud_pane(agent)  # before any prompt

        scenes.ask(agent, "first job", "Do you want to run")
        agent.terminal.wait_for(pane, "NEEDS YOU", "touch asked")
        agent.approve()
        agent.terminal.wait_for(pane, "WORKING", "deep job")
        (agent.work / "go").touch()
        agent.terminal.wait_for(pane, "IDLE", "1 turn")
        report = scenes.report(agent)
        assert [(call["status"], bool(call["subagent"])) for call in report["tools"]] == [
            *[("ok", False)] * 2,
            *[("ok", True)] * 2,
        ]
        assert [actor["status"] for actor in report["actors"]] == ["ok", "ok"]
        assert report["tokens"]["input"] == sum(usage.input for usage in agent.logged_usage())

        agent.submit("second job")
        agent.terminal.wait_for(pane, "NEEDS YOU", "touch refused")
        agent.wait_for("Do you want to run")
        press_escape_until(agent, pane, "INTERRUPTED")
        assert scenes.calls(agent)[-1] == ("touch refused", "denied")

        agent.submit("third job")
        agent.terminal.wait_for(pane, "WORKING", "3 turns")
        wait_until(lambda: len(agent.model.gates_reached) == 2)
        press_escape_until(agent, pane, "INTERRUPTED")  # which takes the prompt out of the transcript
        assert scenes.report(agent)["unread"] == {}

        agent.press("C-u")  # the prompt has come back
        agent.submit("/clear")
        agent.terminal.wait_for(pane, "ENDED")
        scenes.ask(agent, "fourth job", "Fourth one done.")
        agent.terminal.wait_for(pane, "IDLE", "1 turn", "fourth job")
        assert agent.terminal.beside(agent.pane) == [pane]

        agent.leave()
        wait_until(lambda: agent.terminal.panes() == [agent.pane])
        assert [session["status"] for session in ask_hud(agent, "sessions")] == ["ended", "ended"]
        assert not (agent.home / ".copilot/hooks").exists()

        first = report["session"]
        arguments = agents.client("copilot").launcher.resume(first)
        hud(
            "run", "copilot", *arguments, "-p", "fifth job", env=agent.env, cwd=agent.project
        ).check_returncode()
        assert ask_hud(agent, "report", "--session", first)["turns"][-1]["prompt"] == "fifth job"


def press_escape_until(agent, pane, status):
    """It takes two quick presses while the model works, and a dialog ignores those that come too soon."""

    def has_stopped():
        hint = agent.screen().rstrip().rpartition("❯")[2]
        if "esc esc" in hint:
            agent.press("Escape")
            time.sleep(BETWEEN_TWO_PRESSES)
        if "esc" in hint:
            agent.press("Escape")
        try:
            return agent.terminal.wait_for(pane, status, timeout=0.5)
        except TimeoutError:
            return False

    wait_until(has_stopped, timeout=90)


def test_the_hooks_that_hud_lists_are_those_that_run(short_path):
    def hook(name, matcher=None):
        return command_hook(f"echo {name} >>{short_path}/ran", matcher)

    def flat(name, **fields):
        return {"bash": hook(name)["hooks"][0]["command"], **fields}

    with every.installed("copilot", short_path, {"first job": [Copilot.shell("true"), "Done."]}) as agent:
        own = [
            flat("flat"),
            flat("own-name", matcher="bash"),
            flat("x", matcher="Bash"),
            flat("x", matcher="*"),
        ]
        claudes = [hook("claudes", "Bash"), hook("x", "mcp__.*")]
        files = {
            agent.home / ".copilot/hooks/deep/own.json": {"version": 1, "hooks": {"preToolUse": own}},
            agent.project / ".github/hooks/off.json": {
                "disableAllHooks": True,
                "hooks": {"PreToolUse": [hook("x")]},
            },
            agent.project / ".claude/settings.json": {"hooks": {"PreToolUse": claudes}},
            agent.project / ".claude/settings.local.json": {
                "hooks": {"PreToolUse": [hook("x"), hook("x", "")]}
            },
            agent.home / ".claude/settings.json": {"hooks": {"PreToolUse": [hook("x")]}},
        }
        for path, content in files.items():
            write_file(path, content)
        agent.run("first job")
        assert sorted((short_path / "ran").read_text().split()) == ["claudes", "flat", "own-name"]
        listing = hud("hooks", "--agent", "copilot", "--json", env=agent.env, cwd=agent.project)
        running = [
            hook for hook in json.loads(listing.stdout)["hooks"] if not (hook["disabled"] or hook["broken"])
        ]
        said = [hook["command"].split()[1] for hook in running if hook["command"].startswith("echo")]
        assert sorted(said) == ["claudes", "flat", "own-name"]
