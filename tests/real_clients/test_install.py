"""What `hud install` and the plugin register, run by the real clients."""

import json
import os
import sys

import pytest

from tests.driver import scenes
from tests.driver.clients import AGENTS, command_hook
from tests.install.helpers import succeed, write
from tests.support import CLIENTS, ROOT, hud_json

MODEL = {"codex": ("-m", "gpt-5.5")}
EACH_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS]


def client(name, tmp_path, **options):
    script = {"say seen": [scenes.shell_call(name, "echo seen"), "Finished."] * 2}
    return AGENTS[name](CLIENTS, tmp_path / "work", script, capture=False, **options)


def hud(agent, *args):
    return succeed(*args, env=agent.env, cwd=agent.project)


def run_once(agent):
    done = agent.run("say seen", *MODEL.get(agent.name, ()))
    assert "Finished." in done.stdout, done.stderr
    return done


def assert_seen_once(agent):
    run_once(agent)
    report = hud_json("report", env=agent.env, cwd=agent.project)
    assert report["agent"] == agent.name
    assert [(call["summary"], call["status"]) for call in report["tools"]] == [("echo seen", "ok")]
    assert not any(hook["failures"] for hook in report["hooks"])
    assert any("create-checkpoint" in hook["command"] for hook in report["hooks"])


@pytest.mark.parametrize("name", EACH_CLIENT)
@pytest.mark.parametrize("scopes", [["project"], ["user", "project"]], ids="+".join)
def test_a_call_shows_once(name, scopes, tmp_path):
    with client(name, tmp_path) as agent:
        for scope in scopes:
            hud(agent, "install", "--agent", name, "--scope", scope, "--with", "guard,checks")
        assert_seen_once(agent)


@pytest.mark.needs("tmux")
@pytest.mark.parametrize(
    ("name", "step"),
    [
        pytest.param("gemini", "/permissions", marks=pytest.mark.needs("gemini")),
        pytest.param("codex", "/hooks", marks=pytest.mark.needs("codex")),
    ],
)
def test_hooks_that_are_not_trusted_are_explained_and_stay_so(name, step, short_path):
    with client(name, short_path) as agent:
        agent.trust_args = ()
        if name == "gemini":
            write(agent.home / ".gemini/trustedFolders.json", {str(agent.project): "DO_NOT_TRUST"})
        assert step in hud(agent, "install", "--agent", name)
        agent.run("say seen", *MODEL.get(name, ()))
        assert not any(row["recorded"] for row in hud_json("sessions", env=agent.env, cwd=agent.project))
        agent.start_terminal(through=[sys.executable, "-m", "hud"])
        agent.wait_for(step)


@pytest.mark.needs("codex", "tmux")
def test_codex_keeps_trusting_every_hook_through_reinstall_and_uninstall(tmp_path):
    with client("codex", tmp_path) as agent:
        agent.trust_args = ()
        hud(agent, "install", "--agent", "codex")
        file, mark = agent.home / ".codex/hooks.json", agent.work / "their-hook-ran"
        settings = json.loads(file.read_text())
        settings["hooks"]["PreToolUse"].append(command_hook(f"echo >> {mark}"))
        write(file, settings)
        agent.start_terminal()
        agent.trust_hooks()
        agent.wait_for("Ask Codex")
        agent.tmux("kill-server")

        hud(agent, "install", "--agent", "codex", "--with", "guard")
        assert_seen_once(agent)
        assert "empty group" in hud(agent, "uninstall")
        run_once(agent)
        assert mark.read_text() == "\n\n"


@pytest.mark.needs("claude", "tmux")
def test_claude_shows_both_status_lines(tmp_path):
    theirs = {"type": "command", "command": "grep -q session_id && echo my own line"}
    with client("claude", tmp_path, settings={"statusLine": theirs}) as agent:
        write(agent.home / ".config/hud/config.toml", "[pane]\nenabled = false\n")
        hud(agent, "install", "--agent", "claude", "--with", "statusline")
        agent.start_terminal()
        agent.wait_for("my own line")
        lines = agent.screen().splitlines()
        above = next(lines[number - 1] for number, line in enumerate(lines) if "my own line" in line)
        assert above.strip().startswith(("idle", "no session"))


@pytest.mark.needs("claude")
@pytest.mark.parametrize("folder", [ROOT, ROOT / "hooks"], ids=["marketplace", "plugin"])
def test_claude_validates_the_plugin(folder, tmp_path):
    with client("claude", tmp_path) as agent:
        done = agent.cli("plugin", "validate", "--strict", str(folder))
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", [EACH_CLIENT[0], EACH_CLIENT[2]])
@pytest.mark.parametrize("scope", [None, "user", "project"])
def test_the_plugin_shows_a_call_once(name, scope, tmp_path):
    with client(name, tmp_path) as agent:
        agent.env["PATH"] += os.pathsep + os.path.dirname(sys.executable)
        scenes.add_plugin(agent)
        if scope:
            hud(agent, "install", "--agent", name, "--scope", scope)
        assert_seen_once(agent)


@pytest.mark.needs("claude")
def test_the_plugin_without_hud_tells_the_user_once_and_never_the_model(tmp_path):
    with client("claude", tmp_path) as agent:
        scenes.add_plugin(agent)
        run_once(agent)
        run_once(agent)
        assert sum("pipx install" in path.read_text() for path in agent.transcripts()) == 1
        assert "pipx install" not in json.dumps(agent.model.requests)
