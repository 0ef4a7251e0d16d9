"""What is particular to the real Qwen Code."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hud import agents
from hud.agents.allow_protocol import Files
from hud.shell.simple import split
from tests.driver import every, scenes
from tests.driver.clients import DIALOG_WINDOW, command_hook, tool_call, write_file
from tests.driver.day import gate, until_open
from tests.driver.qwen import Qwen
from tests.support import hud, hud_json, wait_until

pytestmark = [pytest.mark.needs("qwen"), pytest.mark.timeout(600)]

BROKEN = "print(nmae)\n"
DAY = {
    "ask job": [Qwen.shell("touch agreed"), Qwen.shell("touch refused")],
    "slow job": [Qwen.shell("touch begun; " + until_open("never"))],
    "think job": [{"reply": "Never said.", "gate": gate("never")}],
    "failing job": [{"http_error": 400}],
    "risky job": [Qwen.shell("truncate -s 0 .env")],
    "split job": [
        tool_call("agent", description="look", prompt="inner job", run_in_background=True),
        "Left to it.",
        "Heard back.",
    ],
    "inner job": [{"reply": Qwen.write("@PROJECT@/inner.txt", "x\n"), "gate": gate("inner")}, "Inner done."],
}


def here(agent):
    return {"env": agent.env, "cwd": agent.project}


def assert_usage_is_the_models(agent):
    reported = agent.model.reported
    [row] = hud_json("usage", "--by", "agent", **here(agent))["rows"]
    assert (row["input"], row["output"]) == (sum(u.input for u in reported), sum(u.output for u in reported))


def answer(agent, pane, command, key):
    agent.terminal.wait_for(pane, "NEEDS YOU", command)
    dialog = re.compile(rf"\? Shell {command}.*Yes, allow once", re.DOTALL)
    agent.terminal.wait_until(agent.pane, dialog.search)
    time.sleep(DIALOG_WINDOW)
    agent.press(key)


def ask_agree_and_refuse(agent, pane):
    agent.submit("ask job")
    answer(agent, pane, "touch agreed", "Enter")
    answer(agent, pane, "touch refused", "Escape")
    agent.terminal.wait_for(pane, "INTERRUPTED", "1 turn")


def interrupt_a_call_and_a_request(agent, pane):
    agent.submit("slow job")
    answer(agent, pane, "touch begun", "Enter")
    wait_until((agent.project / "begun").exists, timeout=90)
    agent.terminal.wait_for(pane, "WORKING")
    agent.press("Escape")
    agent.terminal.wait_for(pane, "INTERRUPTED", "2 turns")
    agent.submit("think job")
    wait_until(lambda: agent.model.gates_reached, timeout=90)
    agent.terminal.wait_for(pane, "WORKING", "3 turns")
    agent.press("Escape")
    agent.terminal.wait_for(pane, "INTERRUPTED", "3 turns")
    agent.press("C-u")  # it has put the prompt back


def refuse_what_the_guard_asks(agent, pane):
    agent.submit("risky job")
    agent.wait_for("[secret-change]")
    answer(agent, pane, "truncate", "Escape")
    agent.terminal.wait_for(pane, "INTERRUPTED", "5 turns")
    assert "plum" in (agent.project / ".env").read_text()


def leave_work_to_a_subagent(agent, pane):
    agent.submit("split job")
    agent.wait_for("Left to it.")
    agent.terminal.wait_for(pane, "WORKING", "Left to it.")
    (agent.work / "gate-inner").touch()
    agent.wait_for("Heard back.")
    agent.terminal.wait_for(pane, "IDLE", "Heard back.")


@pytest.mark.needs("tmux")
def test_questions_interrupts_an_error_and_a_subagent_are_told_as_on_its_screen(short_path):
    settings = {"permissions": {"allow": ["agent", "write_file", "Bash(truncate *)"]}}
    with scenes.client("qwen", short_path, install=False, script=DAY, settings=settings) as agent:
        assert hud("install", "--agent", "qwen", "--with", "guard", **here(agent)).returncode == 0
        (agent.project / ".env").write_text("FLAVOUR=plum\n")
        agent.env["CLAUDE_PID"] = "1"  # as when Claude Code has started it
        agent.start_terminal()
        agent.wait_for(agent.ready)
        pane = scenes.hud_pane(agent)
        ask_agree_and_refuse(agent, pane)
        interrupt_a_call_and_a_request(agent, pane)
        agent.submit("failing job")
        agent.terminal.wait_for(pane, "API error", "400 scripted")
        refuse_what_the_guard_asks(agent, pane)
        leave_work_to_a_subagent(agent, pane)

        report = scenes.report(agent)
        outcomes = ["interrupted", "interrupted", "interrupted", "error", "interrupted", "done"]
        assert [turn["outcome"] for turn in report["turns"]] == outcomes
        statuses = ["ok", "denied", "interrupted", "denied", "ok", "ok"]
        assert [call["status"] for call in report["tools"]] == statuses
        assert [(actor["status"], actor["turn"]) for actor in report["actors"]] == [("ok", 6)]
        assert (report["tokens"]["window"], report["tokens"]["limit"]) == (200_000, 167_000)
        assert report["unread"] == {}
        [line] = hud_json("blame", "inner.txt", **here(agent))["lines"]
        assert line["prompt"] == "split job"

        agent.submit("/compress")
        agent.wait_for("compressed")
        wait_until(lambda: scenes.report(agent)["tokens"]["context"] is None)
        agent.leave()
        wait_until(lambda: agent.terminal.panes() == [agent.pane])
        assert_usage_is_the_models(agent)


def test_checks_reach_the_model_and_neither_they_nor_its_empty_prompts_make_a_turn(short_path):
    script = {"first job": [Qwen.write("@PROJECT@/new.py", BROKEN), "First one done.", "Cannot fix it."]}
    with every.installed("qwen", short_path, script, "--with", "checks") as agent:
        agent.env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + agent.env["PATH"]
        agent.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        write_file(
            agent.project / "pyproject.toml", '[tool.ruff]\nlint.select = ["F"]\n[tool.pytest.ini_options]\n'
        )
        write_file(
            agent.project / "test_app.py",
            "import os\n\ndef test_tidy():\n    assert not os.path.exists('new.py')\n",
        )
        assert "Cannot fix it." in agent.run("first job").stdout
        after_edit, after_stop = (
            json.dumps(each["body"]["messages"][-1]) for each in agent.model.requests[1:3]
        )
        assert "Undefined name `nmae`" in after_edit
        assert "test_tidy" in after_stop

        report = scenes.report(agent)
        assert [(turn["prompt"], turn["outcome"]) for turn in report["turns"]] == [("first job", "done")]
        audited = hud_json("audit", "--hook", "create-checkpoint", **here(agent))
        assert [entry["event"] for entry in audited].count(
            "UserPromptSubmit"
        ) == 2  # the person's and the check's
        listed = hud_json("checkpoint", "list", **here(agent))["checkpoints"]
        assert {checkpoint["prompt"] for checkpoint in listed if checkpoint["files"]} == {"first job"}
        assert hud("doctor", "--agent", "qwen", **here(agent)).returncode == 0


def test_hud_run_keeps_the_machines_defaults_and_a_fork_is_billed_once(short_path):
    echo = [{"name": "tool_call", "input": {"name": "mcp__demo__echo", "arguments": {"text": "hi"}}}]
    script = {
        "first job": [tool_call("tool_search", query="select:mcp__demo__echo"), echo, "First one done."],
        "second job": [Qwen.shell("echo afresh"), "Second one done."],
    }
    with scenes.client("qwen", short_path, install=False, script=script, mcp=True) as agent:
        defaults = agent.work / "defaults.json"
        write_file(defaults, {"hooks": {"Stop": [command_hook(f"touch {agent.work}/theirs-ran")]}})
        agent.env["QWEN_CODE_SYSTEM_DEFAULTS_PATH"] = str(defaults)

        def run(*arguments):
            command = [*scenes.hud_run(agent), *arguments]
            subprocess.run(command, input=b"", capture_output=True, check=True, **here(agent))
            return scenes.report(agent)

        first = run("first job")
        assert [(call["name"], call["status"]) for call in first["tools"]][1:] == [("mcp__demo__echo", "ok")]
        assert (agent.work / "theirs-ran").exists()
        assert "hud" not in json.dumps(json.loads((agent.home / ".qwen/settings.json").read_text())["hooks"])

        fork = run("--resume", first["session"], "--fork-session", "second job")
        assert fork["session"] != first["session"]
        assert fork["turns"][-1]["prompt"] == "second job"
        assert_usage_is_the_models(agent)


@pytest.mark.needs("tmux")
def test_each_kind_of_allow_rule_lets_its_call_through_and_not_a_neighbours(short_path):
    calls = [
        Qwen.shell("touch 'a b'"),
        Qwen.shell("mkdir -p made && echo a | head | tail | grep a | sort | uniq | cat | wc"),
        Qwen.write("@PROJECT@/src/a.py", "x\n"),
        Qwen.write("@PROJECT@/src/a.txt", "x\n"),
    ]
    script = {"first job": calls}
    with scenes.client(
        "qwen", short_path, install=False, script=script, settings={"permissions": {}}
    ) as agent:
        project = str(agent.project)
        allow = agents.client("qwen").allow_rules
        rules = [
            allow.for_command(project, split("touch 'a b'").commands[0], open_ended=False),
            allow.for_command(project, split("mkdir -p").commands[0], open_ended=True),
            allow.for_files(project, Files(f"{project}/src", suffix=".py"), writes=True),
        ]
        [file] = {rule.file for rule in rules}
        write_file(Path(file), {"permissions": {"allow": [json.loads(rule.text) for rule in rules]}})
        agent.start_terminal()
        scenes.ask(agent, "first job", "Yes, allow once")
        names = ("a b", "made", "src/a.py", "src/a.txt")
        assert [name for name in names if (agent.project / name).exists()] == ["a b", "made", "src/a.py"]
