"""`hud install --with checks`, as the real clients run it."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.driver import scenes
from tests.driver.clients import AGENTS
from tests.install.helpers import write
from tests.support import CLIENTS, hud, hud_json, wait_until

GOOD = 'def greet(name):\n    return "Hello " + name\n'
BROKEN = GOOD.replace("+ name", "+ nmae")
FIXED = GOOD.replace('"Hello " + name', 'f"Hello {name}"')
FINDING = "app.py:2:23: Undefined name `nmae` [F821]"
COLOURS = {"failed": "\x1b[31m", "passed": "\x1b[32m"}  # the terminal's red and green
FILES = {
    "pyproject.toml": '[tool.ruff]\nlint.select = ["F"]\n[tool.pytest.ini_options]\n',
    "test_app.py": 'from app import greet\n\ndef test_greets():\n    assert greet("you") == "Hello you"\n',
}
PATCH = """*** Begin Patch
*** Update File: app.py
@@
-    return "Hello " + name
+    return "Hello " + nmae
*** End Patch
"""


def edit(tool, old, new, **more):
    fields = {"file_path": "@PROJECT@/app.py", "old_string": old, "new_string": new, **more}
    return [{"name": tool, "input": fields}]


def client(name, tmp_path, script):
    agent = AGENTS[name](CLIENTS, tmp_path / "work", script, capture=False)
    agent.env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), agent.env["PATH"]])
    agent.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for file, text in FILES.items():
        (agent.project / file).write_text(text)
    done = hud("install", "--agent", name, "--with", "guard,checks", env=agent.env, cwd=agent.project)
    assert done.returncode == 0, done.stderr
    return agent


def sent_to_model(agent):
    """The longest request, which holds the whole conversation."""
    return max((json.dumps(request["body"]) for request in agent.model.requests), key=len)


def checks_without_alarm(agent):
    report = hud_json("report", env=agent.env, cwd=agent.project)
    assert not any(hook["failures"] for hook in report["hooks"])
    # A busy machine can make any hook slow.
    assert [alert for alert in report["alerts"] if "slow" not in alert["kind"]] == []
    assert {call["status"] for call in report["tools"]} == {"ok"}
    return {check["check"]: "stale" if check["stale"] else check["status"] for check in report["checks"]}


def assert_doctor_is_content(agent):
    doctor = hud("doctor", env=agent.env, cwd=agent.project)
    assert doctor.returncode == 0, doctor.stdout


@pytest.mark.needs("claude", "tmux")
@pytest.mark.timeout(600)
def test_claude_hears_of_a_mistake_the_hud_turns_red_then_green_and_last_good_returns(short_path):
    read = [{"name": "Read", "input": {"file_path": "@PROJECT@/app.py"}}]
    script = {
        "first: break it": [read, edit("Edit", GOOD, BROKEN), "Edited."],
        "second: mend it": [read, edit("Edit", BROKEN, FIXED), "Mended."],
        "third: spoil it": [read, edit("Edit", "Hello", "Bye"), "Spoilt."],
    }
    with client("claude", short_path, script) as agent:
        write(agent.home / ".config/hud/config.toml", '[ui]\ntheme = "terminal"\n')
        agent.start_terminal()
        pane = scenes.hud_pane(agent)
        scenes.wait_for_panel(agent, pane, "Checkpoints", "session start")

        def stops():
            return sum(h["runs"] for h in scenes.report(agent)["hooks"] if h["command"] == "test-project")

        def turn(prompt, answer, mark, **shown):
            stops_after = stops() + (2 if shown["tests"] == "failed" else 1)  # it is sent back once
            scenes.ask(agent, prompt, answer)
            wait_until(lambda: stops() == stops_after, timeout=90)
            row = re.compile(f"{prompt}.*{mark}")
            agent.terminal.wait_until(pane, lambda screen: row.search(scenes.panel(screen, "Checkpoints")))
            words = [f"{check} {status}" for check, status in shown.items()]
            agent.terminal.wait_for(pane, "IDLE", *words)
            coloured = agent.terminal.screen(pane, colours=True)
            assert all(f"{check}{COLOURS[status]} {status}" in coloured for check, status in shown.items())
            assert checks_without_alarm(agent) == shown | {"types": "skipped"}

        turn("first: break it", "Edited.", "✗", lint="failed", tests="failed")
        sent = sent_to_model(agent)
        assert FINDING in sent
        assert "has been updated" in sent
        assert sent.count("The test suite failed (pytest; 1 failed)") in (1, 2)  # Claude may quote it twice

        turn("second: mend it", "Mended.", "✓", lint="passed", tests="passed")
        assert_doctor_is_content(agent)

        turn("third: spoil it", "Spoilt.", "✗", lint="passed", tests="failed")
        done = hud("checkpoint", "restore", "last-good", "--yes", env=agent.env, cwd=agent.project)
        assert done.returncode == 0, done.stderr
        assert (agent.project / "app.py").read_text() == FIXED


@pytest.mark.parametrize(
    ("name", "call", "options", "success"),
    [
        pytest.param(
            "gemini",
            edit("replace", "+ name", "+ nmae", instruction="Rename it"),
            (),
            "Successfully modified file",
            marks=pytest.mark.needs("gemini"),
            id="gemini",
        ),
        pytest.param(
            "codex",
            [{"name": "apply_patch", "input": PATCH}],
            ("-m", "gpt-5.5"),
            "Success. Updated the following files",
            marks=pytest.mark.needs("codex"),
            id="codex",
        ),
    ],
)
def test_findings_arrive_beside_the_edits_own_result(tmp_path, name, call, options, success):
    with client(name, tmp_path, {"break it": [call, "Edited."]}) as agent:
        assert agent.run("break it", *options).returncode == 0
        sent = sent_to_model(agent)
        assert FINDING in sent
        assert success in sent
        assert sent.count("The test suite failed (pytest; 1 failed)") == 1
        assert checks_without_alarm(agent) == {"lint": "failed", "types": "skipped", "tests": "failed"}
        assert_doctor_is_content(agent)
