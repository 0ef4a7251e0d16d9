"""What is said of hooks stays true when a session changes process, or the user breaks in."""

import pytest

from tests.driver import scenes
from tests.real_clients import known_hooks as known
from tests.real_clients.known_hooks import KnownHooks, edit_call, shell_call
from tests.support import hud, wait_until

pytestmark = pytest.mark.needs("claude", "tmux", "perl")

CONFIG = "[pane]\nenabled = false\n[alerts]\nslow_seconds = 120\n"
HOLD = 'touch "$0.on"; while [ -e "$0.on" ]; do sleep 0.1; done'
QUESTION = "Do you want to proceed?"


def hook_named(report, name):
    [hook] = [hook for hook in report["hooks"] if hook["name"] == name]
    return hook


def alarms(report):
    return [(alert["text"].split()[0], alert["kind"]) for alert in report["alerts"]]


def report_once(agent, **expected):
    def if_right():
        report = scenes.report(agent)
        return expected.items() <= report.items() and report

    return wait_until(if_right, timeout=90)


def client(folder, hooks, script, **options):
    agent = scenes.client("claude", folder, script=script, hooks=hooks.table, **options)
    config = agent.home / ".config" / "hud" / "config.toml"
    config.parent.mkdir(parents=True)
    config.write_text(CONFIG)
    return agent


def test_a_session_resumed_without_the_timing_log_has_its_hooks_estimated(short_path):
    hooks = KnownHooks("claude", short_path)
    hooks.add("after_tool", "silent.sh", "sleep 1.3", "Bash")
    script = {
        "go": [edit_call("claude", "new.py"), known.DONE],
        "once more": [shell_call("claude", "true"), "Over again."],
    }
    with client(short_path, hooks, script, install=False) as agent:
        user = {"env": agent.env, "cwd": agent.project}
        session = known.play(agent, "hud run")["session"]
        assert "may be missing" not in hud("report", **user).stdout
        assert hud("install", "--agent", "claude", **user).returncode == 0
        agent.start_terminal("--resume", session)
        scenes.ask(agent, "once more", "Over again.")
        report = report_once(agent, session=session, status="idle")
        assert "may be missing" in hud("report", **user).stdout
    silent = hook_named(report, "silent.sh")
    assert (silent["runs"], silent["estimated"]) == (1, True)
    assert silent["max_ms"] > 1000


@pytest.mark.parametrize("how", ["Esc at the prompt", "Esc in the call", "a deny rule"])
def test_a_call_that_is_broken_off_leaves_a_dead_hook_its_alarm(how, short_path):
    hooks = KnownHooks("claude", short_path)
    hooks.add("before_tool", "dead.sh", None)
    hooks.table["PreToolUse"][0]["hooks"][0]["command"] = str(short_path / "dead.sh")
    (short_path / "hold.sh").write_text(HOLD)
    script = {
        "go": [edit_call("claude", "new.py"), known.DONE],
        "once more": [shell_call("claude", f"sh {short_path}/hold.sh"), "Over again."],
    }
    permissions = {
        "defaultMode": "default",
        "allow": ["Write"],
        "deny": ["Bash(sh *)"] if "deny" in how else [],
    }
    with client(short_path, hooks, script, settings={"permissions": permissions}) as agent:
        agent.start_terminal()
        scenes.ask(agent, "go", known.DONE)
        assert alarms(report_once(agent, status="idle")) == [("dead.sh", "hook_cannot_start")]
        scenes.ask(agent, "once more", "Over again." if "deny" in how else QUESTION)
        if how == "Esc in the call":
            agent.approve()
            wait_until((short_path / "hold.sh.on").exists, timeout=90)
        if how != "a deny rule":
            agent.press("Escape")
            report_once(agent, status="interrupted")
        agent.submit(agent.quit)
        report = report_once(agent, status="ended")
    assert alarms(report) == [("dead.sh", "hook_cannot_start")]
    dead = hook_named(report, "dead.sh")
    assert dead["runs"] == dead["failures"]


@pytest.mark.parametrize("how", ["it ends", "Esc"])
def test_the_session_works_while_a_stop_hook_runs(how, short_path):
    hooks = KnownHooks("claude", short_path)
    hooks.add("stop", "slow.sh", HOLD)
    with client(short_path, hooks, {"go": [known.DONE]}) as agent:
        agent.start_terminal()
        scenes.ask(agent, "go", known.DONE)
        wait_until((short_path / "slow.sh.on").exists, timeout=90)
        wait_until(lambda: ours_are_over(agent), timeout=90)
        report_once(agent, status="working", phase="stop_hooks")
        if how == "Esc":
            agent.press("Escape")
        else:
            (short_path / "slow.sh.on").unlink()
        wait_until(lambda: scenes.report(agent)["status"] in ("idle", "interrupted"), timeout=90)


def ours_are_over(agent):
    return any("Stop" in hook["event"] for hook in scenes.report(agent)["hooks"])
