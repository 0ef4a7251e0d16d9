import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.install import scripts, targets
from hud.install.settings_file import SettingsFile
from tests.install.helpers import EVERY_AGENT, THEIRS, USER_FILES, fire, registered, succeed, tree, write
from tests.shells import SHELLS
from tests.support import hud, hud_json, write_config

PROMPT = {"session_id": "s1", "hook_event_name": "UserPromptSubmit", "prompt": "hello", "cwd": "/"}


def names(path):
    return {name for _, name in registered(path)}


def capture_command(path):
    return registered(path)["UserPromptSubmit", "capture-event"]["command"]


def test_the_default_is_capture_and_checkpoints_for_the_agents_found(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "found no agent" in hud("install").stderr
    (home / ".gemini").mkdir()
    write(tmp_path / "codex", "").chmod(0o755)
    said = succeed("install")
    assert not (home / ".claude").exists()
    for agent in ("gemini", "codex"):
        assert names(home / USER_FILES[agent]) == {*own_hooks.SCRIPTS, "create-checkpoint"}
    assert "haven't trusted" in said
    assert "until you have reviewed them" in said
    assert os.listdir(home / ".gemini") == ["settings.json"]  # no trust was granted
    assert os.listdir(home / ".codex") == ["hooks.json"]


def test_each_client_gets_its_own_events_and_units(home):
    succeed("install", *EVERY_AGENT, "--with", "Guard, checks")
    claude, gemini, codex = (registered(home / name) for name in USER_FILES.values())
    assert {event for event, _ in gemini} == {
        "SessionStart",
        "SessionEnd",
        "BeforeAgent",
        "AfterAgent",
        "BeforeTool",
        "AfterTool",
        "Notification",
        "PreCompress",
    }
    assert gemini["AfterTool", "lint-changed"]["timeout"] == 60_000
    assert claude["PostToolUse", "lint-changed"]["timeout"] == 60
    assert codex["Stop", "test-project"]["timeout"] == 330
    assert codex["PostToolUse", "test-changed"]["matcher"] == "apply_patch"
    assert claude["PreToolUse", "guard"]["matcher"] is None


def test_parts_add_up_and_come_off_singly(home):
    file = home / USER_FILES["claude"]
    succeed("install", "--agent", "claude", "--with", "guard")
    guarded = file.read_bytes()
    succeed("install", "--agent", "claude", "--with", "lint-changed", "--with", "statusline")
    assert names(file) - {*own_hooks.SCRIPTS, "create-checkpoint"} == {"guard", "lint-changed"}
    succeed("uninstall", "--only", "checks,statusline")
    assert file.read_bytes() == guarded
    assert "unknown part 'gaurd'" in hud("install", "--with", "gaurd").stderr


def test_a_reinstall_moves_no_hook_and_follows_the_limits(home):
    file = write(home / USER_FILES["codex"], {"hooks": {"Stop": [THEIRS]}})
    succeed("install", "--agent", "codex", "--with", "test-project")
    settings = json.loads(file.read_text())
    settings["hooks"]["PreToolUse"].append(THEIRS)
    write(file, settings)
    write_config("[checks]\nproject_timeout = 900\n")
    succeed("install", "--agent", "codex", "--with", "guard")
    after = json.loads(file.read_text())
    assert "guard" in after["hooks"]["PreToolUse"].pop()["hooks"][0]["command"]
    settings["hooks"]["Stop"][-1]["hooks"][0]["timeout"] = 930
    assert after == settings


@pytest.mark.parametrize("reviewed", [True, False])
def test_uninstall_holds_the_place_of_a_hook_that_codex_trusts(home, reviewed):
    succeed("install", "--agent", "codex")
    file = home / USER_FILES["codex"]
    settings = json.loads(file.read_text())
    settings["hooks"]["PreToolUse"].append(THEIRS)
    write(file, settings)
    key = f"{file}:pre_tool_use:{int(reviewed)}:0"
    write(home / ".codex/config.toml", f'[hooks.state."{key}"]\ntrusted_hash = "x"\n')
    assert ("1 empty group" in succeed("uninstall")) == reviewed
    assert json.loads(file.read_text()) == {"hooks": {"PreToolUse": [{"hooks": []}] * reviewed + [THEIRS]}}


def test_a_dry_run_shows_the_change_and_none_of_the_users_keys(home):
    secret = "ghp_" + "a1B2c3" * 6
    write(home / USER_FILES["claude"], json.dumps({"env": {"GITHUB_TOKEN": secret}}))
    before = tree(home)
    said = succeed("install", "--agent", "claude", "--dry-run")
    assert "capture-event.sh" in said
    assert secret not in said
    assert tree(home) == before
    [file] = hud_json("install", "--agent", "claude")["files"]
    assert (file["changed"], file["scope"]) == (True, "user")
    assert not any(secret.encode() in (content or b"") for content in tree(home / ".local").values())
    before = tree(home)
    assert "would be removed" in succeed("uninstall", "--dry-run")
    assert tree(home) == before


def test_the_clients_own_variables_move_their_files(home, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "CODEX_HOME"):
        monkeypatch.setenv(variable, str(home / variable))
    succeed("install", *EVERY_AGENT)
    for name in (
        "CLAUDE_CONFIG_DIR/settings.json",
        "GEMINI_CLI_HOME/.gemini/settings.json",
        "CODEX_HOME/hooks.json",
    ):
        assert registered(home / name)
    monkeypatch.delenv("CODEX_HOME")
    assert "Still installed" in succeed("uninstall")
    assert Path(paths.installed_hooks(), "capture-event.sh").exists()
    succeed("uninstall", "--scope", "all")
    assert os.listdir(home) == [".gitconfig"]


def test_a_project_file_serves_a_teammate_with_hud_and_spares_one_without(home, project, tmp_path):
    (project / "src").mkdir()
    succeed(
        "install", "--agent", "claude", "--scope", "project", "--with", "guard,checks", cwd=project / "src"
    )
    file = project / ".claude/settings.json"
    assert str(home) not in file.read_text()
    teammate = tmp_path / "it's a $home"
    teammate.mkdir()
    env = {**os.environ, "HOME": str(teammate)}
    for hook in registered(file).values():
        done = fire(hook["command"], PROMPT, env=env)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not os.listdir(teammate)
    before = file.read_bytes()
    succeed("install", "--agent", "claude", "--scope", "project", env=env)
    assert file.read_bytes() == before
    fire(capture_command(file), PROMPT, env=env)
    assert len(os.listdir(teammate / ".local/state/hud/spool")) == 1


def test_scopes_that_do_not_exist_are_explained(home, project):
    assert "no local settings" in hud("install", "--agent", "codex", "--scope", "local").stderr
    assert "not a project" in hud("install", "--agent", "claude", "--scope", "project", cwd=home).stderr
    assert "--scope user" in hud("install", *EVERY_AGENT, "--scope", "project", "--with", "statusline").stderr
    assert "tmux" in hud("install", "--agent", "gemini", "--with", "statusline").stderr
    assert os.listdir(home) == [".gitconfig"]


def test_the_transport_goes_with_the_last_install_and_loses_nothing(home, project):
    succeed("install", "--agent", "claude")
    succeed("install", "--agent", "claude", "--scope", "local")
    command = capture_command(home / USER_FILES["claude"])
    fire(command, PROMPT)
    os.mkfifo(paths.state("fifo"))
    succeed("uninstall", cwd=home)
    assert os.listdir(paths.state("spool"))
    succeed("uninstall", "--scope", "local")
    assert not {"fifo", "spool"} & set(os.listdir(paths.state()))
    done = fire(command, PROMPT)  # an agent that is still open
    assert (done.returncode, done.stderr) == (0, "")
    assert hud_json("report", "--session", "s1")["session"] == "s1"


def test_installs_at_once_do_not_undo_each_other(home):
    command = [sys.executable, "-m", "hud", "install", "--agent", "claude", "--with"]
    running = [subprocess.Popen([*command, name], stdout=subprocess.DEVNULL) for name in own_hooks.CHECKS]
    assert [process.wait() for process in running] == [0] * 4
    assert names(home / USER_FILES["claude"]) >= set(own_hooks.CHECKS)


def test_a_file_that_changed_under_us_is_not_overwritten(tmp_path):
    path = write(tmp_path / "settings.json", "{}")
    file = SettingsFile(str(path), comments=False)
    write(path, '{"theirs": 1}')
    with pytest.raises(HudError, match="another program"):
        file.write('{"ours": 1}')
    assert path.read_text() == '{"theirs": 1}'


def test_a_newer_install_record_is_refused_and_kept(home):
    write(home / ".local/share/hud/installs.json", {"version": 2, "files": []})
    before = tree(home)
    assert "newer hud" in hud("install", "--agent", "claude").stderr
    assert tree(home) == before


def test_copies_are_refreshed_unless_another_hud_owns_them():
    folder = Path(paths.installed_hooks())
    scripts.refresh_hooks()
    assert not folder.exists()
    scripts.copy_hooks()
    current = tree(folder)
    for python, refreshed in ((sys.executable, True), ("/gone/python", True), (shutil.which("sh"), False)):
        write(folder / "capture-event.sh", "# from an older release")
        write(folder / "python", python + "\n")
        scripts.refresh_hooks()
        assert (tree(folder) == current) == refreshed


@pytest.mark.parametrize("shell", SHELLS)
def test_both_status_lines_get_the_input_and_theirs_outlives_hud(home, shell):
    theirs = "cat # it's mine"
    file = write(home / USER_FILES["claude"], {"statusLine": {"type": "command", "command": theirs}})
    succeed("install", "--agent", "claude", "--with", "statusline")
    command = [*shell, "-c", json.loads(file.read_text())["statusLine"]["command"]]
    given = json.dumps({"session_id": "s1", "cwd": "$(echo x) `y` \\ \nEND\n"}) + "\n"
    ours = hud("statusline", input=given).stdout
    assert ours.strip()
    assert subprocess.check_output(command, input=given, text=True) == ours + given
    shutil.rmtree(paths.installed_hooks())
    assert subprocess.check_output(command, input=given, text=True) == given


def test_a_subfolder_counts_as_installed_only_where_the_client_looks_upwards(project):
    (package := project / "packages/web").mkdir(parents=True)
    said = succeed("install", *EVERY_AGENT, "--scope", "project", cwd=package)
    assert said.count("started at the project's top") == 2
    assert [agent for agent in USER_FILES if targets.installed(agent, str(package))] == ["codex"]
    (package / ".claude").mkdir()
    succeed("install", "--agent", "claude", "--scope", "project", cwd=package)
    assert registered(package / ".claude/settings.json")
