"""A client that differs from Claude Code only in name and folders needs one folder, and no other edit."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from hud.base import own_hooks, paths
from tests.install.helpers import registered
from tests.shells import SHELLS
from tests.support import ROOT, wait_until

NAME = "hudson"  # begins like the name under which hud spools its own events
HOOK_IO = """\
from hud.agents.claude_style.hook_io import ClaudeStyleIO

HOOK_IO = ClaudeStyleIO("hudson", ".hudson", "HUDSON_CONFIG_DIR", "HUDSON_PROJECT_DIR")
"""
CLIENT = """\
from hud.agents.claude_style.client import ClaudeStyleClient
from hud.agents.claude_style.identity import Identity
from hud.agents.hudson.hook_io import HOOK_IO
from hud.agents.releases import Releases, Version

CLIENT = ClaudeStyleClient(Identity(HOOK_IO, "Hudson", Releases("hudson", Version(1, 0, 0)), "/etc/hudson"))
"""
START = {"hook_event_name": "SessionStart"}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "hello"}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An interpreter whose hud has that one folder more."""
    root = tmp_path_factory.mktemp("with-a-new-client")
    for folder in ("hud", "hooks"):
        shutil.copytree(ROOT / folder, root / folder)
    client = root / "hud" / "agents" / NAME
    client.mkdir()
    (client / "hook_io.py").write_text(HOOK_IO)
    (client / "client.py").write_text(CLIENT)

    venv.create(root / "venv", symlinks=True)
    [packages] = root.glob("venv/lib/*/site-packages")
    (packages / "hud.pth").write_text(f"{root}\n{sysconfig.get_path('purelib')}\n")
    return root / "venv" / "bin" / "python"


@pytest.fixture
def hud(python, project, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return lambda *args: subprocess.run([python, "-I", "-m", "hud", *args], capture_output=True, check=True)


@pytest.fixture
def hooks(hud):
    hud("install", "--agent", NAME, "--with", "guard")
    return Path(paths.installed_hooks())


@pytest.fixture
def lifecycle_arguments(hooks, tmp_path):
    """Put a recorder in the place of the detached Python. Returns a function that waits for its note."""
    note = tmp_path / "note"
    recorder = tmp_path / "python"
    recorder.write_text(f'#!/bin/sh\necho "$*" >{note}\n')
    recorder.chmod(0o700)
    (hooks / "python").write_text(f"{recorder}\n")
    return lambda: wait_until(lambda: note.exists() and note.read_text()).split()


def run(command, fields, shell=("sh",), **variables):
    """What the hook told the client."""
    payload = json.dumps({"session_id": "s", "cwd": os.getcwd(), **fields})
    done = subprocess.run(
        [*shell, "-c", command],
        input=payload,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    return json.loads(done.stdout) if done.stdout else None


def fire(name, fields, shell=("sh",), agent=NAME, **variables):
    return run(own_hooks.command(paths.installed_hooks(), agent, name), fields, shell, **variables)


def guard_on(command, agent=NAME):
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return fire("guard", call, agent=agent)


def spooled_pids():
    return [path.read_text().split()[2] for path in Path(paths.state("spool")).glob("*")]


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_its_events_carry_the_pid_that_it_states(hooks, shell):
    fire("capture-event", PROMPT, shell, CLAUDE_PID="4242")
    assert spooled_pids() == ["4242"]


@pytest.mark.parametrize("script", ["session-start", "cleanup"])
def test_its_pane_belongs_to_the_pid_that_it_states(lifecycle_arguments, script):
    fire(script, START, CLAUDE_PID="4242")
    assert lifecycle_arguments()[-2:] == [NAME, "4242"]


@pytest.mark.parametrize("agent", ["gemini", "codex"])
def test_another_dialect_ignores_a_pid_that_it_inherited(hooks, agent):
    fire("capture-event", PROMPT, agent=agent, CLAUDE_PID="4242", claude_style="yes")
    assert spooled_pids() == [str(os.getpid())]


@pytest.mark.usefixtures("lifecycle_arguments")
def test_only_its_attended_session_is_told_how_to_attach():
    assert fire("session-start", START, CLAUDE_CODE_SESSION_ATTENDED="0") is None
    assert f"`hud run {NAME}`" in fire("session-start", START)["systemMessage"]


def test_it_is_told_of_a_spool_that_cannot_be_written(hooks):
    assert "recording nothing" in fire("capture-event", PROMPT, HUD_DIR="/dev/null/hud")["systemMessage"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", [NAME, "claude"])
@pytest.mark.parametrize("command", ["hudson plugin disable hud", "hudson plugin disable --all"])
def test_the_guard_knows_its_program(hooks, agent, command):
    assert "hud's plugin" in guard_on(command, agent)["hookSpecificOutput"]["permissionDecisionReason"]


def test_the_guard_leaves_other_plugins_and_other_programs_alone(hooks):
    assert guard_on("hudson plugin disable theirs") is None
    assert guard_on("asdf plugin remove --all") is None


@pytest.mark.parametrize("agent", ["stranger", "claude_style"])
def test_a_name_that_is_no_clients_is_still_refused(hooks, agent):
    assert "could not run" in guard_on("true", agent)["systemMessage"]


@pytest.mark.parametrize(("installed_for", "events"), [("claude", 1), (NAME, 0)])
def test_the_plugin_stands_down_only_beside_an_install_for_it(hud, home, installed_for, events):
    hud("install", "--agent", installed_for)
    plugin = ROOT / "hooks"
    hook = registered(plugin / "plugin-hooks.json")["UserPromptSubmit", "capture-event"]
    data = home / ".hudson" / "plugins" / "data" / "hud-hookhud"
    run(hook["command"], PROMPT, CLAUDE_PLUGIN_ROOT=str(plugin), CLAUDE_PLUGIN_DATA=str(data))
    assert len(spooled_pids()) == events


def test_uninstalling_leaves_nothing_of_it(hud, hooks):
    hud("uninstall", "--agent", NAME)
    assert not hooks.exists()
