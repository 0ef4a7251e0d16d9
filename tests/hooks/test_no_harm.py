"""What the installed hooks say and do, in every shell, when something around them is not as it should be."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from hud.base import own_hooks, paths
from hud.install.scripts import copy_hooks
from tests.sessions import RECORDINGS, report_of, spool
from tests.shells import SHELLS
from tests.support import hud, hud_json

READ_ENV = {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "/app/.env"}}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "hello"}
START = {"hook_event_name": "SessionStart"}
PATCH = "*** Begin Patch\n*** Update File: app.py\n@@\n-a\n+b\n*** End Patch\n"
FOREIGN = {
    "copilot in an editor": {
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "timestamp": "2026-12-26T09:05:09.399Z",
        "tool_name": "Edit",
        "tool_input": PATCH,
    },
    "copilot in camel case": {"hookName": "permissionRequest", "sessionId": "s", "toolName": "edit"},
    "cursor": {
        "hook_event_name": "preToolUse",
        "session_id": "s",
        "tool_name": "Shell",
        "cursor_version": "3",
    },
}


@pytest.fixture(autouse=True)
def hooks(project, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("TMUX", "/nonexistent,1,0")  # or the session's start says how to attach
    return Path(copy_hooks())


def fire(name, fields, shell=("sh",), agent="claude", before=""):
    """What the hook told the client."""
    payload = json.dumps({"session_id": "s", "cwd": os.getcwd(), **fields})
    command = [*shell, "-c", before + own_hooks.portable_command(agent, name)]
    done = subprocess.run(command, input=payload, capture_output=True, text=True, timeout=60, check=True)
    return json.loads(done.stdout) if done.stdout else None


def without_python(hooks):
    (hooks / "python").write_text("/bin/false\n")


@pytest.mark.parametrize("shell", SHELLS)
def test_a_broken_guard_says_so_to_the_user_and_the_hud(hooks, shell):
    assert fire("guard", READ_ENV, shell)["hookSpecificOutput"]["permissionDecision"] == "deny"
    without_python(hooks)
    assert "could not run (exit 1)" in fire("guard", READ_ENV, shell)["systemMessage"]
    assert [alert["kind"] for alert in report_of()["alerts"]] == ["hook_cannot_start"]


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_options_from_the_users_start_up_files_change_nothing(hooks, home, shell):
    (home / ".zshenv").write_text("setopt noclobber nounset errexit\nalias dd=false cat=false\n")
    without_python(hooks)
    assert fire("capture-event", PROMPT, shell, before="set -eu; ") is None
    assert "could not run" in fire("guard", READ_ENV, shell, before="set -eu; ")["systemMessage"]
    assert hud_json("sessions")[0]["turns"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "trouble", ["HUD_DIR=/dev/null/hud; ", "ulimit -f 0; ", "HUD_DIR='/dev/null/\"\n'; "]
)
@pytest.mark.parametrize(("name", "fields"), [("session-start", START), ("capture-event", PROMPT)])
def test_a_spool_that_cannot_be_written_is_told_of_once(hooks, shell, trouble, name, fields):
    without_python(hooks)
    assert fire("capture-event", READ_ENV, shell, before=trouble) is None
    [(key, text)] = fire(name, fields, shell, before=trouble).items()
    assert key == "systemMessage"
    assert "recording nothing" in text
    assert "HUD_DIR" in text
    assert fire("session-start", START, shell, before=trouble) is None
    assert fire("capture-event", PROMPT, shell, before=trouble) is None


def test_with_nowhere_to_remember_it_only_a_start_tells(hooks):
    without_python(hooks)
    sandbox = "HUD_DIR=/dev/null/hud TMPDIR=/dev/null SANDBOX=sandbox-exec; "
    assert "~/.cache/hud" in fire("session-start", START, agent="gemini", before=sandbox)["systemMessage"]
    assert fire("capture-event", {"hook_event_name": "BeforeAgent"}, agent="gemini", before=sandbox) is None


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("variable", ["CURSOR_PROJECT_DIR", "GROK_HOOK_EVENT"])
def test_every_hook_stands_down_in_another_clients_environment(shell, variable, monkeypatch):
    monkeypatch.setenv(variable, "x")
    for name in (*own_hooks.SCRIPTS, *own_hooks.BUNDLED):
        assert fire(name, READ_ENV, shell) is None
    assert not os.path.exists(paths.state())


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_under_copilot_claudes_hooks_are_copilots_and_no_copy_works_twice(shell, monkeypatch):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", "x")
    monkeypatch.setenv("CLAUDE_PID", "1")  # of a Claude Code that started it
    read = READ_ENV | {"tool_input": {"path": "/app/.env"}, "timestamp": "2026-12-26T09:05:09.399Z"}
    for _ in range(2):  # equal calls, side by side
        assert fire("guard", read, shell)["permissionDecision"] == "deny"
        assert fire("guard", read, shell, agent="copilot") is None
    assert [entry["agent"] for entry in hud_json("audit")] == ["copilot"] * 2


def test_a_claude_that_only_inherited_that_environment_is_guarded(monkeypatch):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", "x")
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    assert fire("guard", READ_ENV)["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.slow
@pytest.mark.parametrize("fields", FOREIGN.values(), ids=FOREIGN)
def test_another_clients_payload_is_neither_judged_nor_recorded(fields):
    for name in ("capture-event", "guard", "create-checkpoint"):
        assert fire(name, fields) is None
    assert hud_json("sessions") == []
    fire("capture-event", PROMPT)
    assert report_of()["unread"] == {}
    assert "guard" not in hud("audit").stdout


def test_a_claude_that_dates_its_payloads_is_still_guarded():
    dated = READ_ENV | {"timestamp": "2027-01-01T00:00:00Z", "transcript_path": "/c/projects/-app/s.jsonl"}
    assert fire("guard", dated)["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("agent", ["claude", "gemini", "codex"])
def test_a_known_client_that_runs_claudes_hooks_goes_by_its_own_name(agent):
    for line in (RECORDINGS / agent / "basic" / "hooks.jsonl").read_bytes().splitlines():
        spool(line, "claude")
    report = report_of()
    assert (report["agent"], report["unread"]) == (agent, {})
    assert report["tools"]
