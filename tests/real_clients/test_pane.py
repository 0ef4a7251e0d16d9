"""The pane beside each real client, in tmux."""

import json
import os
import signal
from contextlib import ExitStack

import psutil
import pytest

from hud.pane import processes
from tests.driver import scenes
from tests.driver.clients import AGENTS, command_hook
from tests.support import hud, wait_until

pytestmark = [pytest.mark.needs("tmux"), pytest.mark.timeout(600)]

EACH_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS]


def watched_pid(agent, pane):
    return int(psutil.Process(int(agent.terminal.value(pane, "pane_pid"))).cmdline()[-1])


def assert_only_the_agents_pane_is_left(agent):
    agent.wait_for("client exited")
    wait_until(lambda: agent.terminal.panes() == [agent.pane])
    assert agent.terminal.value(agent.pane, "pane_dead") == "0"
    assert not (agent.home / ".local/state/hud/lifecycle.log").exists()


def start_afresh(agent, pane):
    """After /clear, the same pane shows the new session alone."""
    first = scenes.report(agent)["session"]
    agent.submit("/clear")
    agent.terminal.wait_until(agent.pane, lambda screen: "First one done." not in screen)
    scenes.ask(agent, "second job", "Second one done.")
    scenes.wait_for_panel(agent, pane, "Tools", "echo afresh")
    assert scenes.commands(agent.name)[1] not in agent.terminal.screen(pane)
    assert scenes.report(agent)["session"] != first
    assert agent.terminal.beside(agent.pane) == [pane]
    return first


@pytest.mark.needs("claude")
def test_claude_fills_all_four_panels_through_compact_clear_and_resume_until_exit(short_path):
    hooks = {"PostToolUse": [command_hook("echo tidy")]}
    with scenes.client("claude", short_path, hooks=hooks) as agent:
        agent.start_terminal()
        pane = scenes.hud_pane(agent)
        assert agent.terminal.value(agent.pane, "pane_active") == "1"
        scenes.first_job(agent)
        scenes.assert_shows_first_job(agent, pane)
        scenes.wait_for_panel(agent, pane, "Hook timings", "tidy")

        agent.submit("/compact")
        agent.wait_for("Compacted")
        first = start_afresh(agent, pane)
        agent.submit(f"/resume {first}")
        scenes.wait_for_panel(agent, pane, "Tools", *scenes.commands("claude"))
        assert agent.terminal.beside(agent.pane) == [pane]

        agent.terminal.wait_for(pane, "IDLE")
        agent.submit("/exit")
        assert_only_the_agents_pane_is_left(agent)
        assert scenes.report(agent)["status"] == "ended"


@pytest.mark.parametrize("name", EACH_CLIENT[1:])
def test_shows_the_calls_follows_clear_and_closes_without_harm(name, short_path):
    with scenes.client(name, short_path) as agent:
        agent.start_terminal()
        scenes.first_job(agent)
        scenes.assert_shows_first_job(agent, pane := scenes.hud_pane(agent))
        assert agent.terminal.value(agent.pane, "pane_active") == "1"
        start_afresh(agent, pane)
        agent.terminal.wait_for(pane, "IDLE")
        agent.submit(agent.quit)
        assert_only_the_agents_pane_is_left(agent)


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_the_pane_goes_when_the_agent_is_killed_and_the_history_stays(name, short_path):
    with scenes.client(name, short_path) as agent:
        agent.start_terminal()
        agent.tmux("set-option", "-g", "remain-on-exit", "on")
        scenes.first_job(agent)
        scenes.assert_shows_first_job(agent, pane := scenes.hud_pane(agent))
        os.kill(pid := watched_pid(agent, pane), signal.SIGKILL)
        assert_only_the_agents_pane_is_left(agent)
        assert not processes.huds_of(pid)
        assert [status for _, status in scenes.calls(agent)] == ["ok", "failed"]


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_the_hud_goes_with_the_agents_pane(name, short_path):
    with scenes.client(name, short_path) as agent:
        bystander = agent.terminal.open(["cat"], agent.project)
        agent.tmux("set-option", "-g", "remain-on-exit", "on")
        agent.start_terminal()
        scenes.first_job(agent)
        agent.terminal.wait_for(scenes.hud_pane(agent), *scenes.PANELS)
        agent.tmux("kill-pane", "-t", agent.pane)
        wait_until(lambda: agent.terminal.panes() == [bystander])


@pytest.mark.needs("codex")
def test_codex_under_its_daemon_opens_no_pane_and_hud_attaches(short_path):
    with scenes.client("codex", short_path) as agent:
        agent.start_terminal(through=[str(agent.binary)])
        agent.trust_hooks()
        scenes.first_job(agent)
        agent.wait_for("shared daemon")
        second = agent.terminal.open(scenes.hud_run(agent)[:3], agent.project)
        agent.terminal.wait_for(second, *scenes.PANELS, *scenes.commands("codex"))
        assert scenes.calls(agent) == list(zip(scenes.commands("codex"), ("ok", "failed"), strict=True))
        assert agent.terminal.panes() == [agent.pane, second]


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_a_headless_run_in_a_pane_is_not_split(name, short_path):
    with scenes.client(name, short_path) as agent:
        agent.start_terminal(*agent.headless_args("first job", ()), through=[str(agent.binary)])
        agent.wait_for("client exited: 0")
        assert len(scenes.calls(agent)) == 2
        assert agent.terminal.open(["cat"], agent.project) == "%1"  # so no other pane was ever made


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_outside_a_multiplexer_the_user_is_told_and_the_model_is_not(name, short_path):
    with scenes.client(name, short_path) as agent:
        plain = ["env", "-u", "TMUX", "-u", "TMUX_PANE", str(agent.binary), *agent.terminal_args(())]
        agent.start_terminal(through=plain)
        scenes.first_job(agent)
        assert "can't open a pane" in agent.tmux("capture-pane", "-p", "-J", "-S", "-")
        assert "open a pane" not in json.dumps(agent.model.requests)
        assert agent.terminal.panes() == [agent.pane]


@pytest.mark.needs(*AGENTS)
def test_three_agents_at_once_give_three_right_huds(short_path):
    with ExitStack() as stack:
        three = [stack.enter_context(scenes.client(name, short_path, install=False)) for name in AGENTS]
        for agent in three:
            agent.terminal = three[0].terminal
            agent.env["HUD_DIR"] = str(short_path / "state")
            assert hud("install", "--agent", agent.name, env=agent.env, cwd=agent.project).returncode == 0
            agent.start_terminal()
        for agent in three:
            agent.wait_for(agent.ready)
        for agent in three:
            agent.submit("first job")
        for agent in three:
            agent.wait_for("First one done.")
            pane, others = scenes.hud_pane(agent), [each for each in AGENTS if each != agent.name]
            screen = scenes.assert_shows_first_job(agent, pane)
            assert not any(command in screen for other in others for command in scenes.commands(other))
        assert len(three[0].terminal.panes()) == 6


@pytest.mark.needs("claude")
def test_a_hud_shows_that_another_agent_needs_you_and_jumps_to_it(short_path):
    asking = {"permissions": {"defaultMode": "default"}}
    with (
        scenes.client("claude", short_path / "a") as watched,
        scenes.client("claude", short_path / "b", settings=asking) as waiting,
    ):
        terminal = waiting.terminal = watched.terminal
        for agent in (watched, waiting):
            agent.env["HUD_DIR"] = str(short_path / "state")
            agent.start_terminal()
        pane, other = scenes.hud_pane(watched), scenes.hud_pane(waiting)
        scenes.ask(waiting, "first job", "Do you want to proceed?")
        terminal.wait_for(other, "NEEDS YOU")
        terminal.wait_for(pane, "NEEDS YOU", scenes.commands("claude")[0])
        terminal("select-pane", "-t", other)
        terminal.press(pane, "a")
        wait_until(lambda: terminal.value(waiting.pane, "pane_active") == "1")
        waiting.press("Escape")
        terminal.wait_for(other, "INTERRUPTED")
        terminal.wait_until(pane, lambda screen: "NEEDS YOU" not in screen)
