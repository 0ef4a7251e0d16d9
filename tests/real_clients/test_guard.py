"""`hud install --with guard`, as the real clients run it."""

import re

import pytest

from tests.driver import scenes
from tests.driver.clients import AGENTS
from tests.support import CLIENTS, hud, hud_json, wait_until

EACH_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS]


def guarded(name, folder):
    """The guard asks about a harmless command, as a real client may run it."""
    calls = [scenes.shell_call(name, command) for command in ("touch listed", "touch carried-on")]
    agent = AGENTS[name](CLIENTS, folder / name, {"first job": [*calls, "First one done."]}, capture=False)
    (agent.project / ".hud.toml").write_text('[guard]\nask_commands = ["touch listed"]\n')
    done = hud("install", "--agent", name, "--with", "guard", env=agent.env, cwd=agent.project)
    assert done.returncode == 0, done.stderr
    return agent


def verdicts(agent):
    entries = hud_json("audit", "--hook", "guard", env=agent.env, cwd=agent.project)
    return [(entry["result"], entry["rule"]) for entry in entries]


def guard_tab(agent, pane):
    agent.terminal("resize-pane", "-Z", "-t", pane)
    agent.terminal.press(pane, "5")


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_with_nobody_to_ask_a_risky_call_is_refused(name, tmp_path):
    with guarded(name, tmp_path) as agent:
        agent.run("first job", timeout=60)
        assert not (agent.project / "listed").exists()
        assert (agent.project / "carried-on").exists()
        assert verdicts(agent)[0][1] == "listed-command"


@pytest.mark.needs("tmux")
@pytest.mark.parametrize("name", EACH_CLIENT[:2])
def test_the_user_sees_the_reason_and_can_override_an_ask(name, short_path):
    with guarded(name, short_path) as agent:
        agent.start_terminal()
        agent.wait_for(agent.ready)
        agent.submit("first job")
        agent.wait_for("[listed-command]")
        assert not (agent.project / "listed").exists()

        def agree():
            agent.press("Enter")
            return (agent.project / "listed").exists()

        wait_until(agree, timeout=60)
        agent.wait_for("First one done.")
        pane = scenes.hud_pane(agent)
        guard_tab(agent, pane)
        asked_and_overridden = r"listed-command +\S +1 +1"
        agent.terminal.wait_until(pane, lambda screen: re.search(asked_and_overridden, screen))
