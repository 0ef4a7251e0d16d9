"""The main job on every tested version of each client, by each way of getting hud's hooks there."""

import json
import os
import re
import shutil
import sys

import pytest

from tests.driver import scenes
from tests.driver.clients import command_hook
from tests.install.helpers import released, succeed, write
from tests.support import ROOT, hud, hud_json, wait_until

pytestmark = pytest.mark.timeout(600)

CLAUDES = ("claude-2.1.92", "claude-2.1.186", "claude")
CODEXES = ("codex-0.144.0", "codex")
WARNING = re.compile(r"(?i)warning|error|invalid|failed to|unknown|unexpected|skipp|⚠")
# What these clients say on a test machine with no hooks at all.
THEIR_OWN_WARNINGS = re.compile(r"(?i)bubblewrap|--allowed-tools|true color|256-color")
FOLDED = "⚠ 1 warning · f2 to view"


def each(*releases):
    return [pytest.param(release, marks=pytest.mark.needs(release, "tmux")) for release in releases]


def with_own_settings(release, folder):
    """A client whose user has a hook, and a rule against `mkdir`."""
    name = release.partition("-")[0]
    calls = [scenes.shell_call(name, command) for command in scenes.commands(name)]
    script = {
        "first job": [*calls, "First one done."],
        "second job": [scenes.shell_call(name, "mkdir forbidden"), "Second one done."],
    }
    settings = {
        # Sandboxes that share /tmp make and remove the same folders there.
        "codex": "sandbox_workspace_write.exclude_slash_tmp = true",
        "claude": {"permissions": {"defaultMode": "default", "allow": ["Bash"], "deny": ["Bash(mkdir:*)"]}},
    }
    hooks = {
        "BeforeTool" if name == "gemini" else "PreToolUse": [
            command_hook("cat >/dev/null; echo >> @WORK@/own-hook")
        ]
    }
    agent = scenes.client(release, folder, False, script, hooks=hooks, settings=settings.get(name))
    if name == "gemini":
        rule = 'toolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 900'
        write(agent.home / ".gemini/policies/own.toml", f"[[rule]]\n{rule}\n")
    if name == "codex":
        rule = 'prefix_rule(pattern = ["mkdir"], decision = "forbidden")\n'
        write(agent.home / ".codex/rules/default.rules", rule)
        agent.trust_args = ()
    return agent


def run_hud(agent, *args):
    return succeed(*args, env=agent.env, cwd=agent.project)


def warnings(agent):
    lines = agent.tmux("capture-pane", "-p", "-J", "-S", "-", "-t", agent.pane).splitlines()
    if any(FOLDED in line for line in lines):  # Codex counts them, and we expect one
        agent.press("F2")
        agent.wait_for("bubblewrap")
        agent.press("Escape")
        agent.wait_for(agent.ready)
        lines = [line for line in lines if FOLDED not in line]
    return [line for line in lines if WARNING.search(line) and not THEIR_OWN_WARNINGS.search(line)]


def do_main_job(agent, through=None):
    agent.start_terminal(through=through)
    if agent.name == "codex":
        agent.trust_hooks()
    agent.wait_for(agent.ready)
    assert warnings(agent) == []
    scenes.first_job(agent)
    scenes.assert_shows_first_job(agent, scenes.hud_pane(agent))
    assert warnings(agent) == []
    assert (agent.work / "own-hook").read_text() == "\n\n"
    scenes.ask(agent, "second job", "Second one done.")
    assert not (agent.project / "forbidden").exists()
    report = scenes.report(agent)
    assert (report["agent"], report["alerts"], report["unread"]) == (agent.name, [], {})
    agent.submit(agent.quit)
    agent.wait_for("client exited: 0")
    wait_until(lambda: agent.terminal.panes() == [agent.pane])


@pytest.mark.parametrize("release", each(*CLAUDES, *CODEXES, "gemini-0.36.0", "gemini"))
def test_installed(release, short_path):
    with with_own_settings(release, short_path) as agent:
        run_hud(agent, "install", "--agent", agent.name, "--with", "guard")
        do_main_job(agent)


@pytest.mark.parametrize("release", each(*CLAUDES, *CODEXES))
def test_under_hud_run(release, short_path):
    with with_own_settings(release, short_path) as agent:
        do_main_job(agent, through=scenes.hud_run(agent))


@pytest.mark.parametrize("release", each(*CLAUDES, *CODEXES))
def test_as_a_plugin(release, short_path):
    with with_own_settings(release, short_path) as agent:
        agent.env["PATH"] += os.pathsep + os.path.dirname(sys.executable)
        scenes.add_plugin(agent)
        do_main_job(agent)


@pytest.mark.parametrize("release", each(*CLAUDES))
def test_esc_and_a_refusal_are_told_apart_with_no_interrupt_hook(release, short_path):
    script = {
        "slow job": [scenes.shell_call("claude", "touch begun; sleep 100")],
        "risky job": [[{"name": "NotebookEdit", "input": {}}], scenes.shell_call("claude", "mkdir made")],
    }
    settings = {"permissions": {"defaultMode": "default", "allow": ["Bash"], "ask": ["Bash(mkdir:*)"]}}
    with scenes.client(release, short_path, script=script, settings=settings) as agent:
        agent.start_terminal()
        pane = scenes.hud_pane(agent)
        agent.wait_for(agent.ready)
        agent.submit("slow job")
        wait_until((agent.project / "begun").exists, timeout=90)
        agent.press("Escape")
        agent.terminal.wait_for(pane, "INTERRUPTED")
        scenes.wait_for_panel(agent, pane, "Checkpoints", "slow job")
        latest = hud_json("checkpoint", "list", env=agent.env, cwd=agent.project)["checkpoints"][0]
        assert (latest["prompt"], latest["author"]) == ("slow job", "agent")
        agent.submit("risky job")
        agent.terminal.wait_for(pane, "NEEDS YOU")
        agent.wait_for("Do you want to proceed")
        agent.press("Escape")
        agent.terminal.wait_for(pane, "INTERRUPTED")
        assert sorted(status for _, status in scenes.calls(agent)) == ["denied", "failed", "interrupted"]


@pytest.mark.needs("claude-2.1.92")
def test_a_released_install_voids_the_users_settings_until_it_is_repaired(short_path):
    with with_own_settings("claude-2.1.92", short_path) as agent:
        file = agent.home / ".claude/settings.json"
        settings = json.loads(file.read_text())
        for event, groups in json.loads(released("claude", agent.home))["hooks"].items():
            settings["hooks"].setdefault(event, []).extend(groups)
        write(file, settings)
        agent.run("second job")
        assert not (agent.work / "own-hook").exists()
        assert "skips the whole file" in hud("doctor", env=agent.env, cwd=agent.project).stdout
        run_hud(agent, "install", "--agent", "claude")
        agent.run("first job")
        assert (agent.work / "own-hook").exists()
        assert [status for _, status in scenes.calls(agent)] == ["ok", "failed"]


@pytest.mark.needs("claude-2.1.186")
def test_doctor_finds_a_released_plugin_and_its_fix_works(short_path):
    source = short_path / "source"
    for folder in (".claude-plugin", "hooks"):
        shutil.copytree(ROOT / folder, source / folder)
    manifest = source / "hooks/.claude-plugin/plugin.json"
    write(manifest, json.loads(manifest.read_text()) | {"version": "0.1.0"})
    write(source / "hooks/plugin-hooks.json", released("plugin-hooks", ""))
    with with_own_settings("claude-2.1.186", short_path) as agent:

        def harms():
            report = json.loads(hud("doctor", "--json", env=agent.env, cwd=agent.project).stdout)
            return [found for found in report["findings"] if found["kind"] == "install_harms_client"]

        scenes.add_plugin(agent, source)
        [found] = harms()
        assert found["level"] == "error"
        shutil.copytree(ROOT / "hooks", source / "hooks", dirs_exist_ok=True)
        for command in found["fix"].removeprefix("run: ").split(" && "):
            assert agent.cli(*command.split()[1:]).returncode == 0
        assert harms() == []


@pytest.mark.needs("codex", "tmux")
def test_codex_still_trusts_a_released_install_after_the_upgrade(short_path):
    with scenes.client("codex", short_path, False) as agent:
        agent.trust_args = ()
        write(agent.home / ".codex/hooks.json", released("codex", agent.home))
        agent.start_terminal()
        agent.trust_hooks()
        agent.wait_for(agent.ready)
        agent.tmux("kill-server")
        assert "no change" in run_hud(agent, "install", "--agent", "codex")
        agent.run("first job")
        assert [status for _, status in scenes.calls(agent)] == ["ok", "failed"]


@pytest.mark.needs("codex-0.144.0")
def test_codex_reports_no_failure_to_a_teammate_without_hud(short_path):
    with scenes.client("codex-0.144.0", short_path, False) as agent:
        run_hud(agent, "install", "--agent", "codex", "--scope", "project", "--with", "guard")
        shutil.rmtree(agent.home / ".local/share/hud")
        said = agent.run("first job " + "x" * 100_000).stderr  # more than a pipe holds
        assert "hook: UserPromptSubmit Completed" in said
        assert not re.search("hook: .* Failed", said)
