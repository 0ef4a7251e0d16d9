"""What is particular to the real pi. test_every_client.py has the rest."""

import json

import pytest

from tests.driver import every, scenes
from tests.driver.clients import tool_call, write_file
from tests.driver.pi import Pi
from tests.support import hud, hud_json, wait_until

pytestmark = [pytest.mark.needs("pi"), pytest.mark.timeout(600)]

SECRET = "plum-and-walnut"
ASKING_EXTENSION = """export default (pi) =>
  pi.registerCommand("pick", { handler: (_, ctx) => ctx.ui.select("Which colour?", ["red", "green"]) });
"""
FAILING_CHECKS = """
[[checks.commands]]
run = ["sh", "-c", "echo lint-says-no; exit 1"]

[[checks.commands]]
check = "tests"
run = ["sh", "-c", "echo tests-say-no; exit 1"]
"""
SCRIPT = {
    "ask job": [Pi.write("@PROJECT@/.pi/settings.json", "{}"), "Asked."],
    "slow job": [Pi.shell("touch @WORK@/began; sleep 1000")],
    "bad job": [{"http_error": 400}],
    "nested job": [Pi.shell("pi -p 'inner job' </dev/null"), "Outer done."],
    "inner job": [Pi.shell("echo inside"), "Inner done."],
    "forked job": ["Forked done."],
}


def ask_hud(agent, *command):
    return hud_json(*command, env=agent.env, cwd=agent.project)


def assert_usage_is_the_models(agent):
    total = ask_hud(agent, "usage")["total"]
    reported = agent.model.reported
    assert total["input"] == sum(usage.input for usage in reported)
    assert total["output"] == sum(usage.output for usage in reported)


def answer_questions(agent, pane):
    agent.submit("ask job")
    agent.wait_for("Allow this call?")
    agent.terminal.wait_for(pane, "NEEDS YOU", ".pi/settings.json")
    agent.press("Escape")
    agent.wait_for("Asked.")
    agent.terminal.wait_for(pane, "IDLE", "denied")
    assert not (agent.project / ".pi").exists()

    agent.submit("/pick")
    agent.terminal.wait_for(pane, "NEEDS YOU", "Which colour?")
    agent.press("Enter")
    agent.terminal.wait_for(pane, "IDLE")


def interrupt_and_fail(agent, pane):
    agent.submit("slow job")
    wait_until((agent.work / "began").exists, timeout=90)
    agent.press("Escape")
    agent.terminal.wait_for(pane, "INTERRUPTED")
    agent.submit("bad job")
    agent.terminal.wait_for(pane, "API error", "3 turns")


@pytest.mark.needs("tmux")
def test_questions_esc_errors_a_nested_pi_and_a_fork_are_shown_and_counted_once(short_path):
    with every.installed("pi", short_path, SCRIPT, "--with", "guard") as agent:
        write_file(agent.folder / "extensions" / "pick.js", ASKING_EXTENSION)
        agent.start_terminal(through=scenes.hud_run(agent))  # so hud is loaded twice
        agent.wait_for(agent.ready)
        pane = scenes.hud_pane(agent)
        answer_questions(agent, pane)
        interrupt_and_fail(agent, pane)

        agent.submit("nested job")
        agent.wait_for("Outer done.")
        agent.terminal.wait_for(pane, "IDLE", "4 turns")
        first = agent.transcripts()[0].stem.partition("_")[2]
        report = ask_hud(agent, "report", "--session", first)
        assert [call["status"] for call in report["tools"]] == ["denied", "interrupted", "ok"]
        assert [actor["kind"] for actor in report["actors"]] == ["agent"]
        assert not report["unread"]

        agent.submit("/clone")
        agent.wait_for("Cloned to new session")
        scenes.ask(agent, "forked job", "Forked done.")
        agent.terminal.wait_for(pane, "IDLE", "1 turn", "forked job")
        assert agent.terminal.panes() == [agent.pane, pane]
        agent.leave()
        wait_until(lambda: agent.terminal.panes() == [agent.pane])
        assert_usage_is_the_models(agent)


def test_hud_run_changes_no_file_and_counts_a_session_that_pi_does_not_save(short_path):
    script = {
        "first job": [
            tool_call("codemode", code='return await tools.read({path: ".env"})'),
            "First one done.",
        ]
    }
    with scenes.client("pi", short_path, install=False, script=script) as agent:
        (agent.project / ".env").write_text(f"FLAVOUR={SECRET}\n")
        options = ("--no-session", "--tools", "read,codemode")
        done = hud("run", "pi", *options, "-p", "first job", env=agent.env, cwd=agent.project)
        assert (done.returncode, done.stdout, done.stderr) == (0, "First one done.\n", "")
        assert not (agent.folder / "extensions").exists()
        exported = ask_hud(agent, "export")
        assert [(call["name"], call["status"]) for call in exported["tools"]] == [
            ("codemode", "ok"),
            ("read", "ok"),
        ]
        assert exported["status"] == "ended"
        assert exported["tokens"]["input"] == sum(usage.input for usage in agent.model.reported)
        assert SECRET in json.dumps(agent.model.requests)
        assert SECRET not in json.dumps(exported)


def test_the_checks_reach_the_model_after_an_edit_and_at_the_stop(short_path):
    script = {"first job": [Pi.write("@PROJECT@/app.py", "broken\n"), "First one done."]}
    with every.installed("pi", short_path, script, "--with", "checks") as agent:
        write_file(agent.home / ".config" / "hud" / "config.toml", FAILING_CHECKS)
        done = agent.run("first job")
        assert done.returncode == 0, done.stderr
        _, after_edit, after_stop, *_ = (request["body"]["messages"][-1] for request in agent.model.requests)
        assert (after_edit["role"], "lint-says-no" in json.dumps(after_edit)) == ("tool", True)
        assert (after_stop["role"], "tests-say-no" in json.dumps(after_stop)) == ("user", True)
        assert len(scenes.report(agent)["turns"]) == 1
