import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from hud.agents import client, discovery
from hud.base import paths
from hud.hookconfig.sampling import SampleContext
from tests.diagnose.helpers import configure, group, write
from tests.support import capture, git, hud, hud_json, write_config

NAMES = discovery.with_command_hooks()


def profile(*args, **options):
    return hud_json("profile", "--yes", *args, **options)["hooks"]


def printing(size):
    return f"printf %{size}s | tr ' ' x"


def test_with_no_hooks_it_says_so(project):
    done = hud("profile")
    assert (done.returncode, "No hooks are configured" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["-i", "0"], "from 1 to"),
        (["nothing"], "no command hook is named"),
        (["--event", "gone"], "gone: No such"),
    ],
)
def test_bad_arguments(args, words, project):
    done = hud("profile", "--yes", *args)
    assert (done.returncode, words in done.stderr) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize("answer", [None, "n", "y"])
def test_it_lists_the_hooks_and_asks_first(answer, project):
    configure(PostToolUse=group("touch ran"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    stdin = terminal if answer else subprocess.DEVNULL
    done = subprocess.run(
        [sys.executable, "-m", "hud", "profile"], stdin=stdin, capture_output=True, check=False
    )
    os.close(keyboard), os.close(terminal)
    assert b"PostToolUse Edit app.py: touch ran" in done.stdout
    assert ((project / "ran").exists(), done.returncode) == (answer == "y", answer != "y")


def test_session_end_and_disabled_hooks_run_only_when_named(project):
    hooks = {"SessionEnd": group("touch ended"), "AfterAgent": [group("touch off"), group("touch on")]}
    configure("gemini", others={"hooksConfig": {"disabled": ["touch off"]}}, **hooks)
    assert [hook["command"] for hook in profile()] == ["touch on"]
    assert not (project / "ended").exists()
    profile("ended")
    assert (project / "ended").exists()


def test_the_table(project):
    long = f"{printing(400)} # and a comment that makes it long"
    configure(UserPromptSubmit=[group(long), group("echo oops >&2; exit 3")])
    done = hud("profile", "--yes", "--iterations", "2")
    header, good, bad, *rest = done.stdout.split("\n\n", 1)[1].splitlines()
    assert header.split()[:4] == ["Command", "Time", "Characters", "Tokens"]
    assert good[:41] == f"{long[:20]}…{long[-19:]} "
    assert "400 (400–400)  ~100 (100–100)" in good
    assert bad.split()[-6:] == ["-", "-", "-", "claude", "UserPromptSubmit", "failed"]
    assert "failed (exit 3): oops (2 of 2 runs)" in rest[-1]
    assert "[2/2]" in done.stderr


@pytest.mark.slow
def test_failed_runs_are_left_out_of_the_statistics(project):
    count = "echo >>count; n=$(($(wc -l <count)))"
    configure(Stop=group(f"{count}; printf %${{n}}00s; [ $n != 4 ]"))
    [hook] = profile("-i", "4")
    assert (hook["characters"], hook["failures"]) == ({"mean": 200, "min": 100, "max": 300}, 1)
    assert [run["outcome"] for run in hook["runs"]] == ["ok", "ok", "ok", "failed"]


@pytest.mark.slow
def test_warnings_and_outcomes(project):
    write_config("[alerts]\nslow_seconds = 1.5\n")
    cases = {
        printing(9000): ("ok", []),
        printing(9001): ("ok", ["hook_output_near_limit"]),
        printing(10_000): ("ok", ["hook_output_near_limit"]),
        printing(10_001): ("ok", ["hook_output_truncated"]),
        "sleep 1.6": ("ok", ["hook_slow"]),
        "echo hi; echo '{\"continue\": false}'": ("ok", ["hook_json_voided"]),
        "sleep 1 &": ("ok", ["hook_holds_output"]),
        "echo no >&2; exit 2": ("blocked", []),
        "/gone.sh": ("cannot_start", []),
    }
    configure(UserPromptSubmit=[*map(group, cases), group("sleep 30", timeout=0.2)])
    found = {h["command"]: (h["runs"][0]["outcome"], [w["kind"] for w in h["warnings"]]) for h in profile()}
    assert found == {**cases, "sleep 30": ("timed_out", [])}


def test_each_client_has_its_own_shell_variables_and_input(project, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "kept")
    record = 'cat >{0}.in; echo "$0|$CLAUDE_PROJECT_DIR|$GEMINI_CWD|$MINE|$(printenv SOME_TOKEN)" >{0}.env'
    redaction = {"security": {"environmentVariableRedaction": {"enabled": True}}}
    configure(others={"env": {"MINE": "set"}}, PreToolUse=group(record.format("claude"), "Write"))
    configure("gemini", others=redaction, BeforeTool=group(record.format("gemini"), "^read_"))
    configure("codex", PostToolUse=group(record.format("codex"), "mcp__db__.*"))
    profile()
    configured = ("claude", "gemini", "codex")
    seen = {agent: (project / f"{agent}.env").read_text().strip().split("|") for agent in configured}
    assert seen["claude"] == ["/bin/sh", str(project), "", "set", "kept"]
    assert seen["gemini"] == ["bash", str(project), str(project), "", ""]
    assert seen["codex"][1:] == ["", "", "", "kept"]
    inputs = [(project / f"{agent}.in").read_text() for agent in configured]
    assert [text.endswith("\n") for text in inputs] == [True, False, False]
    claude, gemini, codex = map(json.loads, inputs)
    assert claude["tool_input"] == {"file_path": str(project / "app.py"), "content": "print('hello')\n"}
    assert (gemini["tool_name"], codex["tool_name"]) == ("read_file", "mcp__db__example")


@pytest.mark.slow
def test_the_event_comes_from_recent_history_and_never_from_a_secret(project):
    write(project / "notes.md", "# Notes\n")
    write(project / ".env", "A=1\n")
    common = {"session_id": "s", "cwd": str(project)}
    capture({**common, "hook_event_name": "UserPromptSubmit", "prompt": "Tidy the notes"})
    calls = [("Bash", {"command": "make check"}), ("Edit", {"file_path": str(project / "notes.md")})]
    for number, (tool, tool_input) in enumerate([*calls, ("Edit", {"file_path": str(project / ".env")})]):
        for event in ("PreToolUse", "PostToolUse"):
            call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": str(number)}
            capture({**common, "hook_event_name": event, **call})
    hud_json("report")
    configure(**{event: group("cat >>seen") for event in ("UserPromptSubmit", "PreToolUse", "PostToolUse")})
    profile()
    prompt, before, after = map(json.loads, (project / "seen").read_text().splitlines())
    assert (prompt["prompt"], before["tool_input"]["command"]) == ("Tidy the notes", "make check")
    assert after["tool_input"]["file_path"] == str(project / "notes.md")


@pytest.mark.parametrize("agent", NAMES)
def test_every_event_has_a_sample_with_the_field_that_is_matched(agent):
    for event, matched in client(agent).rules.events.items():
        payload = client(agent).sampler.payload(event, "Bash", SampleContext("/p", file="/p/a.py"))
        assert payload["hook_event_name"] == event
        assert not (matched and matched.values) or payload[matched.field] in matched.values


@pytest.mark.slow
def test_our_own_hooks_touch_neither_state_nor_terminal(project, tmp_path, monkeypatch):
    assert hud("install", "--agent", "claude", "--with", "guard,checks").returncode == 0
    write(tmp_path / "bin/tmux", f"#!/bin/sh\ntouch {tmp_path}/split\n", 0o755)
    (tmp_path / "tmp").mkdir()
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    for name, value in {
        "PATH": path,
        "TMUX": "x,1,0",
        "TMUX_PANE": "%0",
        "TMPDIR": str(tmp_path / "tmp"),
    }.items():
        monkeypatch.setenv(name, value)
    before = sorted(Path(paths.state()).rglob("*"))
    hooks = profile() + profile("cleanup")
    assert len(hooks) == 9
    assert not any(hook["failures"] or hook["warnings"] for hook in hooks)
    assert sorted(Path(paths.state()).rglob("*")) == before
    assert not (tmp_path / "split").exists()
    assert (git(project, "status", "--short"), os.listdir(tmp_path / "tmp")) == ("", [])


def test_a_bundled_hook_runs_on_a_saved_event_without_being_configured(project):
    event = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": "Read"}
    text = json.dumps({**event, "tool_input": {"file_path": ".env"}}, indent=2).replace("\n", "\r\n")
    done = hud("profile", "guard", "--yes", "--event", write(project / "event.json", "\ufeff" + text))
    assert "Claude Code would block the tool call" in done.stdout
    assert "[secret-read]" in done.stdout
    assert not os.path.exists(paths.state())


def test_a_saved_event_runs_the_hooks_that_match_and_explains_each(project):
    quiet = {"hookSpecificOutput": {"additionalContext": "unseen"}, "suppressOutput": True}
    write(project / "quiet.json", quiet)
    noisy = 'echo checking; echo \'{"decision": "deny"}\''
    hooks = [group(noisy), group("/gone.sh"), group("cat quiet.json"), group("touch wrong", "glob")]
    configure("gemini", AfterTool=hooks)
    event = write(project / "event.json", {"hook_event_name": "AfterTool", "tool_name": "replace"})
    voided, dead, hidden = (" ".join(hook["explanation"]) for hook in profile("--event", event))
    assert "voids its JSON" in voided
    assert "because of this failure" in dead
    assert "6 characters" in hidden
    assert "unseen" not in hidden
    assert "no client would run" in hud("profile", "wrong", "--yes", "--event", event).stderr
    assert not (project / "wrong").exists()


def test_a_saved_event_that_no_hook_matches_is_refused_with_the_cause(project):
    configure(Stop=group("true"))
    done = hud("profile", "--yes", "--event", write(project / "event.json", {"hook_event_name": "stop"}))
    assert done.returncode == 1
    assert "no configured hook matches this 'stop' event" in done.stderr
