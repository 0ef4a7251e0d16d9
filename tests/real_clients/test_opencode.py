"""What is particular to the real OpenCode. test_every_client.py has what holds for all."""

import json
import os
import sys
import time
from pathlib import Path

import pytest

from tests.driver import every, scenes
from tests.driver.clients import DIALOG_WINDOW, tool_call
from tests.driver.mock_model import side
from tests.driver.opencode import GPT, OpenCode
from tests.support import CLIENTS, hud_json, wait_until

pytestmark = [pytest.mark.needs("opencode"), pytest.mark.needs("tmux"), pytest.mark.timeout(600)]

shell = OpenCode.shell
CHOICES = [{"label": "Blue", "description": "Cool"}, {"label": "Red", "description": "Warm"}]
SUMMARY_TOKENS = 900
UNRECORDED_TOKENS = 9000  # OpenCode counts a request once its calls are over, so never after Esc
DAY = {
    "look around": [
        [*OpenCode.read("@PROJECT@/missing.txt"), *shell("exit 3"), *tool_call("demo_echo", text="hi")],
        tool_call("task", description="Make a file", prompt="child job", subagent_type="general"),
        tool_call(
            "question", questions=[{"question": "Which colour?", "header": "Pick", "options": CHOICES}]
        ),
        shell("touch refused"),
    ],
    "child job": [shell("touch by-child"), "Child done."],
    "go slowly": [{"reply": shell("sleep 300"), "tokens": UNRECORDED_TOKENS}],
    side("[User]: look around"): [{"reply": "A summary.", "tokens": SUMMARY_TOKENS}],
    "break down": [{"http_error": 400}],
    "start over": [{"reply": shell("echo first"), "gate": "@WORK@/go"}],
    "and then": ["Queue done."],
}
USERS_SETTINGS = '{"permission": {"bash": {"touch *": "ask"}}} // as a wrapper script may set it'


def press_escape(agent, times=1):
    """It interrupts at the second."""
    for _ in range(times):
        time.sleep(DIALOG_WINDOW)
        agent.press("Escape")


def answer_three_questions(agent, pane):
    agent.submit("look around")
    agent.terminal.wait_for(pane, "NEEDS YOU", "touch by-child")
    agent.approve()
    agent.terminal.wait_for(pane, "NEEDS YOU", "Which colour?")
    agent.approve()
    agent.terminal.wait_for(pane, "NEEDS YOU", "touch refused")
    press_escape(agent)
    agent.terminal.wait_for(pane, "INTERRUPTED", "1 turn")


def interrupt_fail_and_compact(agent, pane):
    agent.submit("go slowly")
    agent.terminal.wait_for(pane, "WORKING", "sleep 300")
    press_escape(agent, times=2)
    agent.terminal.wait_for(pane, "INTERRUPTED", "2 turns")
    agent.submit("break down")
    agent.terminal.wait_for(pane, "scripted error", "3 turns")
    agent.submit("/compact")
    agent.wait_for("Compaction ·")


def queue_a_prompt_in_a_new_session(agent, pane):
    agent.submit("/new")
    agent.submit("start over")
    agent.terminal.wait_for(pane, "WORKING", "1 turn", "start over")
    agent.submit("and then")
    agent.wait_for("QUEUED")
    (agent.work / "go").touch()
    agent.terminal.wait_for(pane, "IDLE", "2 turns")


def play_day(agent):
    agent.start_terminal(through=scenes.hud_run(agent))
    pane = scenes.hud_pane(agent)  # before there is a session
    agent.wait_for(agent.ready)
    answer_three_questions(agent, pane)
    interrupt_fail_and_compact(agent, pane)
    first = scenes.report(agent)["session"]
    queue_a_prompt_in_a_new_session(agent, pane)
    assert agent.terminal.beside(agent.pane) == [pane]
    agent.leave()
    wait_until(lambda: agent.terminal.panes() == [agent.pane])
    return first


def day_client(folder):
    variables = {"OPENCODE_CONFIG_CONTENT": USERS_SETTINGS}
    agent = OpenCode(CLIENTS, folder / "opencode", DAY, mcp=True, env=variables)
    agent.env["PATH"] += f":{agent.binary.parent}"
    return agent


def outcomes(report):
    return [(turn["prompt"], turn["outcome"]) for turn in report["turns"]]


def test_a_day_under_hud_run_is_shown_as_it_went_and_counted_once(short_path):
    with day_client(short_path) as agent:
        here = {"env": agent.env, "cwd": agent.project}
        first = hud_json("report", "--session", play_day(agent), **here)
        second = scenes.report(agent)

        assert outcomes(first) == [
            ("look around", "refused"),
            ("go slowly", "interrupted"),
            ("break down", "error"),
        ]
        assert {call["summary"]: call["status"] for call in first["tools"]} == {
            "missing.txt": "failed",
            "exit 3": "failed",
            "echo text=hi": "ok",
            "general: Make a file": "ok",
            "touch by-child": "ok",
            "Which colour?": "ok",
            "touch refused": "denied",
            "sleep 300": "interrupted",
        }
        assert outcomes(second) == [("start over", "done"), ("and then", "done")]
        assert [(each["status"], each["unread"]) for each in (first, second)] == [("ended", {})] * 2
        assert len(hud_json("sessions", **here)) == 2

        sent = sum(usage.input for usage in agent.logged_usage()) + SUMMARY_TOKENS - UNRECORDED_TOKENS
        assert first["tokens"]["input"] + second["tokens"]["input"] == sent
        assert hud_json("usage", **here)["total"]["input"] == sent
        assert f"{sent / 1000:.1f}K" in agent.cli("stats").stdout
        assert not (agent.home / ".config/opencode/plugins").exists()


PROJECT = {
    "pyproject.toml": '[tool.ruff]\nlint.select = ["F"]\n[tool.pytest.ini_options]\n',
    "test_app.py": 'from app import greet\n\ndef test_greets():\n    assert greet("you") == "Hello you"\n',
}


def patch(old, new):
    lines = [
        "*** Update File: app.py",
        "@@",
        f'-    return "Hello " + {old}',
        f'+    return "Hello " + {new}',
    ]
    return tool_call("apply_patch", patchText="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def test_the_checks_reach_the_model_and_send_it_back_once(short_path):
    replies = [patch("name", "nmae"), "First try.", patch("nmae", "name + name"), "Second try."]
    with every.installed("opencode", short_path, {"first job": replies}, "--with", "guard,checks") as agent:
        agent.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), agent.env["PATH"]])
        agent.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        for name, text in PROJECT.items():
            (agent.project / name).write_text(text)
        agent.start_terminal("--model", GPT)
        scenes.ask(agent, "first job", "Second try.")

        def checks_at_stop():
            return hud_json("audit", "--hook", "test-project", env=agent.env, cwd=agent.project)

        wait_until(lambda: len(checks_at_stop()) == 2, timeout=90)
        agent.leave()
        requests = [each["body"] for each in agent.model.requests if each["body"].get("tools")]
        assert [request["model"] for request in requests] == ["gpt-5"] * len(replies)
        assert "Undefined name `nmae`" in requests[1]["messages"][-1]["content"]
        assert "test_greets" in json.dumps(requests[2]["messages"][-1])
        report = scenes.report(agent)
        assert outcomes(report) == [("first job", "done")]
        assert scenes.calls(agent) == [("app.py", "ok")] * 2
