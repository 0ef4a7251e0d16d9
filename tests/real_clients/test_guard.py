"""`hud install --with guard`, as the real clients run it."""

import re

import pytest

from tests.driver import scenes
from tests.driver.clients import AGENTS
from tests.support import CLIENTS, hud, hud_json, wait_until

EACH_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS]
DUMMY = "plum-and-walnut"


def guarded(name, folder, call):
    script = {"first job": [call, scenes.shell_call(name, "touch carried-on"), "First one done."]}
    agent = AGENTS[name](CLIENTS, folder / name, script, capture=False)
    (agent.project / ".env").write_text(f"FLAVOUR={DUMMY}\n")
    done = hud("install", "--agent", name, "--with", "guard", env=agent.env, cwd=agent.project)
    assert done.returncode == 0, done.stderr
    return agent


def edit_env(name):
    return scenes.shell_call(name, "sed -i.bak s/plum/pear/ .env")


def verdicts(agent):
    entries = hud_json("audit", "--hook", "guard", env=agent.env, cwd=agent.project)
    return [(entry["result"], entry["rule"]) for entry in entries]


def guard_tab(agent, pane):
    agent.terminal("resize-pane", "-Z", "-t", pane)
    agent.terminal.press(pane, "5")


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_with_nobody_to_ask_a_risky_call_is_refused(name, tmp_path):
    with guarded(name, tmp_path, edit_env(name)) as agent:
        agent.run("first job", timeout=60)
        assert DUMMY in (agent.project / ".env").read_text()
        assert (agent.project / "carried-on").exists()
        assert verdicts(agent)[0][1] == "secret-change"


@pytest.mark.needs("tmux")
@pytest.mark.parametrize("name", EACH_CLIENT[:2])
def test_the_user_sees_the_reason_and_can_override_an_ask(name, short_path):
    with guarded(name, short_path, edit_env(name)) as agent:
        agent.start_terminal()
        agent.wait_for(agent.ready)
        agent.submit("first job")
        agent.wait_for("[secret-change]")
        assert DUMMY in (agent.project / ".env").read_text()

        def agree():
            agent.press("Enter")
            return "pear" in (agent.project / ".env").read_text()

        wait_until(agree, timeout=60)
        agent.wait_for("First one done.")
        pane = scenes.hud_pane(agent)
        guard_tab(agent, pane)
        asked_and_overridden = r"secret-change +\S +1 +1"
        agent.terminal.wait_until(pane, lambda screen: re.search(asked_and_overridden, screen))
