"""`hud run` with each real client."""

import json
import subprocess

import pytest

from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.support import wait_until

pytestmark = pytest.mark.timeout(600)

PLAIN = ["env", "-u", "TMUX", "-u", "TMUX_PANE"]


def headless(agent, *args):
    command = [*scenes.hud_run(agent), *agent.headless_args("first job", args)]
    done = subprocess.run(
        command, cwd=agent.project, env=agent.env, input="", capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert [status for _, status in scenes.calls(agent)] == ["ok", "failed"]
    assert not logs(agent)
    return done


def logs(agent):
    return list(agent.home.glob(".local/state/hud/logs/*"))


def assert_silent_hook_was_timed(agent):
    [hook] = [hook for hook in scenes.report(agent)["hooks"] if "sleep" in hook["command"]]
    assert (hook["runs"], hook["estimated"]) == (2, False)
    assert hook["max_ms"] >= 300


@pytest.mark.needs("claude", "tmux")
def test_claude_with_nothing_installed_gets_a_live_hud_in_a_plain_terminal(short_path):
    with scenes.client(
        "claude", short_path, False, hooks={"PreToolUse": [command_hook("sleep 0.3")]}
    ) as agent:
        settings = (agent.home / ".claude/settings.json").read_bytes()
        agent.start_terminal(through=[*PLAIN, "COLORTERM=truecolor", *scenes.hud_run(agent)])
        agent.wait_for("Hook timings")
        scenes.first_job(agent)
        shown = {"Tools": "by-claude", "Hook timings": "sleep", "Output sizes": "no-claude"}
        shown["Checkpoints"] = "first job"

        def is_live(screen):
            right = "\n".join(row.rpartition("│")[2] for row in screen.splitlines())
            return all(text in scenes.panel(right, title) for title, text in shown.items())

        agent.terminal.wait_until(agent.pane, is_live)
        rows = agent.terminal.screen(agent.pane, colours=True).splitlines()
        assert any("38;2;" in row.rpartition("│")[0] for row in rows)  # Claude keeps its colours
        agent.submit("/exit")
        agent.wait_for("client exited: 0")
        assert "--resume" in agent.tmux("capture-pane", "-p", "-S", "-")
        assert not logs(agent)
        assert (agent.home / ".claude/settings.json").read_bytes() == settings
        assert_silent_hook_was_timed(agent)


@pytest.mark.needs("claude")
@pytest.mark.parametrize("installed", [False, True], ids=["not installed", "installed"])
def test_claude_keeps_the_users_own_settings_flag_and_shows_each_call_once(short_path, installed):
    with scenes.client("claude", short_path, installed) as agent:
        own = json.dumps({"hooks": {"PreToolUse": [command_hook("sleep 0.3")]}})
        done = headless(agent, "--settings", own, "--output-format", "json")
        assert json.loads(done.stdout)["result"] == "First one done."
        assert_silent_hook_was_timed(agent)


@pytest.mark.needs("gemini")
def test_gemini_times_silent_hooks_and_its_output_stays_clean(short_path):
    with scenes.client("gemini", short_path, hooks={"BeforeTool": [command_hook("sleep 0.3")]}) as agent:
        assert "First one done." in json.loads(headless(agent, "-o", "json").stdout)["response"]
        assert_silent_hook_was_timed(agent)


@pytest.mark.needs("codex", "tmux")
def test_codex_with_nothing_installed_asks_for_review_and_keeps_the_users_hooks(short_path):
    own = 'hooks.PreToolUse = [{hooks = [{type = "command", command = "touch @WORK@/ran"}]}]'
    with scenes.client("codex", short_path, False, settings=own) as agent:
        agent.start_terminal(through=scenes.hud_run(agent))
        agent.wait_for("Trust all and continue")
        assert "trusted_hash" not in (agent.home / ".codex/config.toml").read_text()
        agent.trust_hooks()
        scenes.first_job(agent)
        scenes.assert_shows_first_job(agent, scenes.hud_pane(agent))
        assert (agent.work / "ran").exists()
        agent.submit(agent.quit)
        agent.wait_for("client exited: 0")
        wait_until(lambda: agent.terminal.panes() == [agent.pane])
