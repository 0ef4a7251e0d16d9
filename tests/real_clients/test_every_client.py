"""What holds for every real client: one session beside the HUD, and work with hud removed or broken."""

import json
import re
import shutil

import pytest

from tests.checkpoints.support import picture
from tests.driver import every, scenes
from tests.driver.every import EVERY
from tests.support import hud_json, wait_until

pytestmark = pytest.mark.timeout(600)

EACH_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in EVERY]
SECRET = "plum-and-walnut"
LAST_CONTEXT = 23_000


def script_of(client):
    return {
        "first job": [
            {"reply": client.shell("ls no-such-file"), "gate": "@WORK@/go"},
            client.read_secret("@PROJECT@/.env"),
            client.shell("echo carried-on"),
            "First one done.",
        ],
        "second job": [
            client.write("@PROJECT@/junk.txt", "junk\n"),
            client.shell("rm app.py"),
            {"reply": "Second one done.", "tokens": LAST_CONTEXT},
        ],
    }


def open_pane_and_start_work(agent):
    agent.start_terminal()
    agent.wait_for(agent.ready)
    if not agent.starts_at_first_prompt:
        agent.terminal.wait_for(scenes.hud_pane(agent), "IDLE")
    agent.submit("first job")
    pane = scenes.hud_pane(agent)
    agent.terminal.wait_for(pane, "WORKING", agent.name, "1 turn", "first job", *scenes.PANELS)
    assert agent.terminal.value(agent.pane, "pane_active") == "1"
    (agent.work / "go").touch()
    return pane


def assert_read_was_refused(agent, pane):
    sent = json.dumps(agent.model.requests)
    assert "hud guard [secret-read]" in sent
    assert SECRET not in sent
    audited = hud_json("audit", "--hook", "guard", env=agent.env, cwd=agent.project)
    assert [entry["rule"] for entry in audited if entry["result"] != "pass"] == ["secret-read"]

    def shows_each_call(screen):
        rows = scenes.panel(screen, "Tools").splitlines()
        wanted = [("✗", "no-such-file"), ("⊘", "denied"), ("✓", "carried-on")]
        return all(any(mark in row and text in row for row in rows) for mark, text in wanted)

    agent.terminal.wait_until(pane, shows_each_call)


def assert_counts_are_the_models(agent, pane):
    agent.terminal.wait_until(pane, re.compile(r"IDLE.*\n *context .*\b23k\b.* 2 turns").search)
    report = scenes.report(agent)
    assert report["agent"] == agent.name
    assert [turn["prompt"] for turn in report["turns"]] == ["first job", "second job"]
    assert [call["status"] for call in report["tools"]] == ["failed", "denied", "ok", "ok", "ok"]
    assert not any(hook["failures"] for hook in report["hooks"])
    counted = agent.logged_usage()
    assert report["tokens"]["input"] == sum(usage.input for usage in counted)
    assert report["tokens"]["output"] == sum(usage.output for usage in counted)


def undo_last_turn(agent, pane):
    scenes.wait_for_panel(agent, pane, "Checkpoints", "second job")
    agent.terminal.press(pane, "4")
    agent.terminal.wait_for(pane, "changed by the agent", "junk.txt")
    agent.terminal.press(pane, "u")
    agent.terminal.wait_for(pane, "y/n", "remove     junk.txt", "create     app.py")
    agent.terminal.press(pane, "y")
    agent.terminal.wait_for(pane, "Restored checkpoint")


@pytest.mark.needs("tmux")
@pytest.mark.parametrize("name", EACH_CLIENT)
def test_a_session_is_shown_guarded_and_undone_and_its_pane_closes(name, short_path):
    with every.installed(name, short_path, script_of(EVERY[name]), "--with", "guard") as agent:
        (agent.project / ".env").write_text(f"FLAVOUR={SECRET}\n")
        before = picture(agent.project)

        pane = open_pane_and_start_work(agent)
        agent.wait_for("First one done.")
        agent.terminal.wait_for(pane, "IDLE", "1 turn")
        assert_read_was_refused(agent, pane)

        agent.submit("second job")
        agent.wait_for("Second one done.")
        assert_counts_are_the_models(agent, pane)
        assert picture(agent.project) != before
        undo_last_turn(agent, pane)
        assert picture(agent.project) == before

        agent.leave()
        wait_until(lambda: agent.terminal.panes() == [agent.pane])
        assert scenes.report(agent)["status"] == "ended"
        assert not (agent.home / ".local/state/hud/lifecycle.log").exists()


def remove_hud(agent, scripts):
    """The client's settings still name the scripts, and nothing else tells where hud's Python is."""
    shutil.rmtree(scripts)


def break_hud(agent, scripts):
    python = agent.work / "crashing-python"
    python.write_text(f"#!/bin/sh\ntouch {agent.work}/crashed\necho Traceback >&2\nexit 1\n")
    python.chmod(0o755)
    (scripts / "python").write_text(f"{python}\n")


@pytest.mark.parametrize("name", EACH_CLIENT)
@pytest.mark.parametrize("damage", [remove_hud, break_hud], ids=["removed", "broken"])
def test_the_client_works_without_hud(name, damage, short_path):
    shell = EVERY[name].shell
    script = {"first job": [shell("mkdir sub && cd sub"), shell("touch @WORK@/ran"), "First one done."]}
    with every.installed(name, short_path, script, "--with", "guard,checks") as agent:
        damage(agent, agent.home / ".local/share/hud/hooks")
        done = agent.run("first job")
        assert done.returncode == 0, done.stderr
        assert "First one done." in done.stdout
        assert (agent.work / "ran").exists()
        if damage is break_hud:
            assert (agent.work / "crashed").exists()
            report = scenes.report(agent)
            assert [call["status"] for call in report["tools"]] == ["ok", "ok"]
            assert [hook["command"] for hook in report["hooks"] if hook["failures"]] == ["guard"]
            assert any("guard" in alert["text"] for alert in report["alerts"])
