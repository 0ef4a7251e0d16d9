"""Settings outlive the client's version, the machine and the hud that wrote them."""

import json
import os
import shutil
import subprocess

import pytest

from hud.agents import versions
from hud.agents.releases import Version
from hud.base import paths
from tests.install.helpers import (
    EVERY_AGENT,
    THEIRS,
    USER_FILES,
    fire,
    registered,
    released,
    stand_in,
    succeed,
    tree,
    write,
)
from tests.support import ROOT, hud

# From the list in that version's own program.
KNOWN_TO_CLAUDE_2_1_92 = set(
    """PreToolUse PostToolUse PostToolUseFailure Notification UserPromptSubmit SessionStart SessionEnd Stop
    StopFailure SubagentStart SubagentStop PreCompact PostCompact PermissionRequest PermissionDenied Setup
    TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate
    WorktreeRemove InstructionsLoaded CwdChanged FileChanged""".split()
)
READ_ENV = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Read", "cwd": "/"}
READ_ENV["tool_input"] = {"file_path": "/app/.env"}


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    monkeypatch.setenv("PATH", f"{folder}:{os.defpath}")
    return folder


def events_of(path):
    return set(json.loads(path.read_text())["hooks"])


def findings(*kinds):
    report = json.loads(hud("doctor", "--json").stdout)
    return [found for found in report["findings"] + report["notes"] if found["kind"] in kinds]


def install_released(home):
    for agent, name in USER_FILES.items():
        write(home / name, released(agent, home))
    write(home / ".local/share/hud/installs.json", released("installs", home))


def test_the_newest_client_gets_only_what_the_oldest_accepts(home, project, programs):
    stand_in(programs, "claude", "9.0.0")
    for scope in ("user", "project", "local"):
        succeed("install", "--agent", "claude", "--scope", scope, "--with", "guard,checks")
    written = [home / USER_FILES["claude"], *project.glob(".claude/*.json"), ROOT / "hooks/plugin-hooks.json"]
    assert len(written) == 4
    for path in written:
        assert events_of(path) <= KNOWN_TO_CLAUDE_2_1_92


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "too_old", "oldest"),
    [("claude", "2.1.91", "2.1.92"), ("codex", "0.99.0", "0.144.0"), ("gemini", "0.35.3", "0.36.0")],
)
def test_an_older_client_is_named_and_nothing_changes(home, programs, agent, too_old, oldest):
    stand_in(programs, agent, too_old)
    before = tree(home)
    done = hud("install")
    assert done.returncode == 1
    assert f"{too_old} is older than {oldest}" in done.stderr
    assert tree(home) == before
    stand_in(programs, agent, oldest)
    succeed("install")
    stand_in(programs, agent, too_old)
    assert [found["level"] for found in findings("client_too_old")] == ["error"]
    succeed("uninstall")
    assert not (home / USER_FILES[agent]).exists()


def test_an_older_client_does_not_cost_the_others(home, programs):
    stand_in(programs, "claude", "2.0.77")
    stand_in(programs, "codex", "0.177.3")
    assert hud("install").returncode == 1
    assert not (home / ".claude").exists()
    assert registered(home / USER_FILES["codex"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo 'Now using node v22.1.0'; echo '2.1.186 (Claude Code)'", Version(2, 1, 186)),
        ("printf 'codex-cli 0.156.0-alpha.3\\r\\n\\n'", Version(0, 156, 0)),
        ('touch "$CLAUDE_CONFIG_DIR/litter"; cat; echo 2.1.92', Version(2, 1, 92)),
        ("echo 'needs node 22.0.0'; exit 1", None),
        ("echo nightly", None),
        ("sleep 600", None),
    ],
)
def test_the_version_is_what_the_program_answers(home, programs, monkeypatch, script, expected):
    monkeypatch.setattr(versions, "ANSWER_SECONDS", 0.2 if "sleep" in script else 60)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home))
    write(programs / "claude", f"#!/bin/sh\n{script}\n").chmod(0o755)
    assert versions.installed("claude") == expected
    assert not (home / "litter").exists()


def test_a_file_synced_between_two_homes_guards_both(home, tmp_path):
    other = tmp_path / "it's another $home"
    there = os.environ | {"HOME": str(other), "XDG_DATA_HOME": str(other / "data")}
    succeed("install", *EVERY_AGENT, "--with", "guard,statusline")
    for name in USER_FILES.values():
        assert str(home) not in (home / name).read_text()
        write(other / name, (home / name).read_bytes())
    succeed("install", *EVERY_AGENT, env=there)
    for name in USER_FILES.values():
        assert (other / name).read_bytes() == (home / name).read_bytes()
    guard = registered(home / USER_FILES["claude"])["PreToolUse", "guard"]["command"]
    assert "deny" in fire(guard, READ_ENV).stdout
    shutil.rmtree(paths.installed_hooks())
    assert "deny" in fire(guard, READ_ENV, env=there).stdout
    status_line = json.loads((other / USER_FILES["claude"]).read_text())["statusLine"]["command"]
    assert subprocess.check_output(["sh", "-c", status_line], input=b"{}", env=there).strip()


def test_an_agent_whose_data_folder_was_moved_is_still_guarded(home):
    succeed("install", "--agent", "claude", "--with", "guard")
    guard = registered(home / USER_FILES["claude"])["PreToolUse", "guard"]["command"]
    assert "deny" in fire(guard, READ_ENV, env=os.environ | {"XDG_DATA_HOME": str(home / "snap")}).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "level", "named"),
    [
        ("2.1.92", "error", "Interrupt or PostToolBatch"),
        ("2.1.186", "error", "know Interrupt,"),
        ("2.1.358", "warning", "before 2.1.335"),
    ],
)
def test_doctor_finds_a_released_install_and_install_repairs_it(home, programs, version, level, named):
    stand_in(programs, "claude", version)
    install_released(home)
    [found] = findings("install_harms_client")
    assert (found["level"], found["file"]) == (level, str(home / USER_FILES["claude"]))
    assert named in found["text"]
    succeed(*found["fix"].split()[2:])
    file = home / USER_FILES["claude"]
    assert events_of(file) <= KNOWN_TO_CLAUDE_2_1_92
    assert str(home) not in file.read_text()
    assert ("PreToolUse", "guard") in registered(file)
    for incomplete in findings("install_incomplete"):  # another client's install lacks an event
        assert "claude" not in incomplete["fix"]
        succeed(*incomplete["fix"].split()[2:])
    assert json.loads(hud("doctor", "--json").stdout)["findings"] == []
    succeed("uninstall")
    assert os.listdir(home / ".local/state") == ["hud"]
    assert not (home / ".claude").exists()


def test_a_released_install_keeps_working_unrepaired(home):
    succeed("install", *EVERY_AGENT)
    install_released(home)
    assert (
        "deny"
        in fire(registered(home / USER_FILES["claude"])["PreToolUse", "guard"]["command"], READ_ENV).stdout
    )


def test_a_repair_keeps_the_users_own_hook_on_a_newer_event_and_doctor_names_it(home, programs):
    stand_in(programs, "claude", "2.1.186")
    settings = json.loads(released("claude", home))
    settings["hooks"]["Interrupt"].append(THEIRS)
    file = write(home / USER_FILES["claude"], settings)
    succeed("install")
    hooks = json.loads(file.read_text())["hooks"]
    assert hooks["Interrupt"] == [THEIRS]
    assert "PostToolBatch" not in hooks
    [found] = findings("event_too_new", "install_harms_client")
    assert (found["kind"], found["hook"]) == ("event_too_new", "theirs.sh")


def test_install_repairs_the_files_of_other_scopes_too(home, project):
    settings = {"hooks": json.loads(released("claude", home))["hooks"]}
    local = write(project / ".claude/settings.local.json", settings)
    before = tree(project)
    assert "needed repair" in succeed("install", "--agent", "claude", "--dry-run")
    assert tree(project) == before
    succeed("install", "--agent", "claude")
    assert events_of(local) <= KNOWN_TO_CLAUDE_2_1_92
    assert "needed repair" not in succeed("install", "--agent", "claude")


@pytest.mark.parametrize("written_in", ["this home", "another"])
def test_codex_is_asked_for_a_new_review_only_if_the_commands_fail_here(home, written_in):
    file = write(
        home / USER_FILES["codex"], released("codex", home if written_in == "this home" else "/else")
    )
    reviews = [
        f'[hooks.state."{file}:{event.lower()}:{index}:0"]\ntrusted_hash = "x"\n'
        for event, groups in json.loads(file.read_text())["hooks"].items()
        for index in range(len(groups))
    ]
    write(home / ".codex/config.toml", "".join(reviews))
    before = file.read_bytes()
    succeed("install", "--agent", "codex")
    assert (file.read_bytes() == before) == (written_in == "this home")
    assert "/else" not in file.read_text()
