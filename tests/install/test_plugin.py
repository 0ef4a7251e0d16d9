import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import hud
from hud.base import own_hooks, paths
from hud.install import plan
from tests.install.helpers import fire, registered, succeed
from tests.support import ROOT

PLUGIN = ROOT / "hooks"
HOOKS = registered(PLUGIN / "plugin-hooks.json")
PROMPT = {"session_id": "s1", "hook_event_name": "UserPromptSubmit", "prompt": "hello", "cwd": "/"}


@pytest.fixture(autouse=True)
def _plugin(home, monkeypatch):
    root = shutil.copytree(PLUGIN, home / "plugin cache")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(root))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(home / "plugin data"))


def capture_headers():
    fire(HOOKS["UserPromptSubmit", "capture-event"]["command"], PROMPT)
    return [path.read_text().split() for path in Path(paths.state("spool")).glob("*")]


def test_it_registers_what_a_default_install_does():
    table = plan.hooks_table("claude")
    assert set(HOOKS) == {
        (event, own_hooks.name_of(group["hooks"][0]["command"])) for event in table for group in table[event]
    }
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == hud.__version__


@pytest.mark.parametrize(
    ("plugin_root", "agent"), [("", "claude"), ("/a/users/own", "claude"), ("~/plugin cache", "codex")]
)
def test_it_finds_out_which_agent_runs_it(monkeypatch, plugin_root, agent):
    monkeypatch.setenv("PLUGIN_ROOT", os.path.expanduser(plugin_root))
    [header] = capture_headers()
    assert (header[1], header[3]) == (agent, "plugin")


def test_without_hud_it_says_so_once_and_records_nothing(monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    runs = [fire(hook["command"], PROMPT) for hook in [*HOOKS.values()] * 2]
    assert {(done.returncode, done.stderr) for done in runs} == {(0, "")}
    [said] = [json.loads(done.stdout) for done in runs if done.stdout]
    assert "pipx install" in said["systemMessage"]
    assert not os.path.exists(paths.state())


def test_a_moved_plugin_folder_does_not_hide_an_install(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_PLUGIN_CACHE_DIR", str(home / "moved/plugins"))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(home / "moved/plugins/data/hud-hookhud"))
    succeed("install", "--agent", "claude")
    assert capture_headers() == []


def test_it_stands_down_beside_an_install_for_the_same_agent(monkeypatch):
    succeed("install", "--agent", "codex")
    monkeypatch.setenv("PATH", os.defpath)  # the install has noted where hud is
    assert not shutil.which("hud")
    assert len(capture_headers()) == 1
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.defpath)
    succeed("install", "--agent", "claude")
    assert len(capture_headers()) == 1
