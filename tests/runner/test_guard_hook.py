"""The guard as a client runs it: the installed command, a payload on stdin, JSON or nothing on stdout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hud import agents
from hud.base import audit, own_hooks, paths
from hud.base.request import Request, ToolRequest
from hud.guard import deadline
from hud.runner import stdin
from hud.runner.jobs import guard
from tests.guard.labelled import fake, payload, verdict
from tests.support import capture, hud, hud_json, write_config


@pytest.fixture(autouse=True)
def installed(shop):
    assert hud("install", "--agent", "claude", "--with", "guard", cwd=shop).returncode == 0


def command(agent="claude", name="guard"):
    return ["sh", "-c", own_hooks.command(paths.installed_hooks(), agent, name)]


def run(data, agent="claude", name="guard", **options):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    return subprocess.run(command(agent, name), input=data, capture_output=True, check=True, **options).stdout


def permission(decision, reason):
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


@pytest.mark.slow
@pytest.mark.parametrize("agent", agents.NAMES)
def test_each_client_is_answered_in_its_own_words(agent, shop):
    passed, denied, asked = (
        run(payload(line, agent, shop), agent) for line in ("ls", "@Read .env", "git reset --hard")
    )
    _, denial, question = (entry.reason for entry in audit.read())
    assert passed == b""  # "allow" would skip the client's own permission check
    assert denial.startswith("hud guard [secret-read]: .env holds secrets")
    assert "git stash -u" in question
    assert [json.loads(denied), json.loads(asked)] == {
        "claude": [permission("deny", denial), permission("ask", question)],
        "codex": [permission("deny", denial), permission("deny", question)],
        "copilot": [
            {"permissionDecision": "deny", "permissionDecisionReason": denial},
            {"permissionDecision": "ask", "permissionDecisionReason": question},
        ],
        "gemini": [
            {"decision": "deny", "reason": denial},
            {"decision": "ask", "reason": question, "systemMessage": question},
        ],
        "opencode": [{"decision": "deny", "reason": denial}, {"decision": "deny", "reason": question}],
        "pi": [{"decision": "deny", "reason": denial}, {"decision": "ask", "reason": question}],
        "qwen": [permission("deny", denial), permission("ask", question)],
    }[agent]


def test_a_gemini_with_no_terminal_is_denied_not_asked(shop):
    env = os.environ | {"GEMINI_PROJECT_DIR": str(shop)}
    client = [
        sys.executable,
        "-c",
        "import subprocess, sys; subprocess.run(sys.argv[1:])",
        *command("gemini"),
    ]
    data = json.dumps(payload("git reset --hard", "gemini", shop)).encode()
    assert verdict(subprocess.check_output(client, input=data, env=env)) == "deny"


def test_codex_running_claudes_plugin_is_denied_not_asked(shop):
    assert verdict(run(payload("git reset --hard", "codex", shop) | {"turn_id": "1"}, "claude")) == "deny"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "tool", "fields", "expected"),
    [
        ("codex", "shell", {"command": ["bash", "-lc", "cat .env"]}, "deny"),
        ("codex", "exec_command", {"cmd": "cat .env.local", "workdir": "web"}, "deny"),
        ("codex", "apply_patch", {"command": "*** Update File: a\r\n*** Move to: .env\r\n"}, "deny"),
        ("gemini", "run_shell_command", {"command": "rm -rf *", "dir_path": "build"}, "pass"),
        ("gemini", "read_many_files", {"include": ["README.md", "**/.env*"]}, "deny"),
        ("claude", "MultiEdit", {"file_path": "a", "edits": [{"new_string": fake("github")}]}, "ask"),
        ("claude", "NotebookEdit", {"notebook_path": "a.ipynb", "new_source": fake("aws")}, "ask"),
        ("claude", "mcp__files__read_file", {"path": ".env"}, "deny"),
        ("claude", "mcp__chat__post", {"text": "rm -rf /"}, "pass"),
        ("claude", "Agent", {"prompt": "cat .env"}, "pass"),
    ],
)
def test_the_other_shapes_of_a_call(agent, tool, fields, expected, shop):
    data = payload("ls", agent, shop) | {"tool_name": tool, "tool_input": fields}
    assert verdict(run(data, agent)) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no payload arrived"),
        (b'{"tool_name": "Bash", "tool_inp', "not valid JSON"),
        (b"\xff\xfe\0", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "names no tool"),
        ({"hook_event_name": "PreToolUse", "tool_name": 7}, "names no tool"),
        ({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": "ls"}, "names no command"),
        (
            {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": 1}},
            "names no file",
        ),
    ],
    ids=range(9),
)
def test_malformed_input_asks_and_says_why(data, cause):
    answer = run(data)
    assert verdict(answer) == "ask"
    assert "[bad-input]" in answer.decode()
    assert cause in answer.decode()


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "expected"), [("gemini", "ask"), ("codex", "deny")])
def test_malformed_input_is_not_let_through_by_the_other_clients(agent, expected):
    assert verdict(run(b"{", agent)) == expected


def test_a_payload_past_the_limit_asks():
    assert b"larger than 64 MB" in run(b" " * stdin.MAX_BYTES + b"{}")


def test_a_byte_order_mark_and_half_an_emoji_change_nothing(shop):
    data = json.dumps(payload("echo \ud83d; cat .env", "claude", shop)).encode()
    assert b"[secret-read]" in run(b"\xef\xbb\xbf" + data + b"\r\n")


@pytest.mark.slow
def test_a_stdin_that_never_closes_still_gets_an_answer():
    with subprocess.Popen(command(), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert verdict(hook.stdout.read()) == "ask"


def test_a_broken_config_asks_and_names_the_file(shop):
    path = write_config("[guard")
    answer = run(payload("ls", "claude", shop))
    assert verdict(answer) == "ask"
    assert path.name in answer.decode()


def test_a_state_folder_that_cannot_be_made_costs_no_verdict(shop):
    env = os.environ | {"HUD_DIR": str(shop / "README.md/state")}
    assert verdict(run(payload("cat .env", "claude", shop), env=env)) == "deny"


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "expected"), [("claude", "ask"), ("codex", "deny")])
def test_past_its_deadline_the_guard_says_so(agent, expected, shop, monkeypatch):
    monkeypatch.setattr(deadline, "SECONDS", 0.2)
    each = "{" + ",".join(map(str, range(900))) + "}"
    endless = ToolRequest("Bash", "shell", f"for a in {each}; do " * 3 + ":; done;" * 3)
    reply = guard.run(Request(agent, "before_tool", str(shop), str(shop), tool=endless))
    assert (reply.decision, reply.rule) == (expected, "deadline")


def test_a_file_call_has_the_same_deadline(shop, monkeypatch):
    monkeypatch.setattr(deadline, "SECONDS", 0.2)
    endless = ToolRequest("Read", "read", paths=("{a,b}" * 9,) * 100_000)
    assert guard.run(Request("claude", "before_tool", str(shop), str(shop), tool=endless)).rule == "deadline"


def test_a_crash_of_the_parser_asks(shop):
    crashing = (
        "import os, hud.runner.jobs.guard as job; job.judge = lambda *_: os.kill(os.getpid(), 9); "
        "import hud.runner.__main__"
    )
    data = json.dumps(payload("ls", "claude", shop)).encode()
    answer = subprocess.check_output(
        [sys.executable, "-c", crashing, "guard", "--agent", "claude"], input=data
    )
    assert verdict(answer) == "ask"
    assert b"the guard crashed" in answer


def test_nothing_of_the_projects_is_run(shop):
    trap = f"open({str(shop / 'ran')!r}, 'w')\n"
    for name in ("json.py", "sitecustomize.py", "tree_sitter.py", "hud/__init__.py"):
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text(trap)
    (shop / "git").write_text(f"#!/bin/sh\n: > {shop}/ran\n")
    (shop / "git").chmod(0o755)
    env = os.environ | {"PYTHONPATH": str(shop), "PATH": f"{shop}:{os.environ['PATH']}"}
    line = "echo $(touch ran) > ran; git checkout README.md"
    assert verdict(run(payload(line, "claude", shop), cwd=shop, env=env)) == "ask"
    assert not (shop / "ran").exists()


@pytest.mark.parametrize(("line", "parses"), [("ls", True), ("@Write a.py :: x = 1", False)])
def test_the_hook_loads_little(line, parses, shop):
    done = subprocess.run(
        [sys.executable, "-I", "-X", "importtime", "-m", "hud.runner", "guard", "--agent", "claude"],
        input=json.dumps(payload(line, "claude", shop) | {"transcript_path": "/.claude/projects/a.jsonl"}),
        capture_output=True,
        text=True,
        check=True,
    )
    # Unlike sys.modules at exit, this also shows what the child that does the work loaded.
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.partition("| hud\n")[2].splitlines()}
    heavy = (
        "textual rich msgspec argparse sqlite3 subprocess tomllib pathspec dataclasses importlib.resources"
    )
    assert "hud.guard.judge" in loaded
    assert loaded.isdisjoint(heavy.split())
    assert "hud.agents.codex.hook_io" not in loaded
    assert ("tree_sitter" in loaded) == parses


def test_every_run_is_logged_without_its_secrets(shop):
    secret = fake("github")
    run(payload(f"echo {secret} > a.txt", "claude", shop))
    run(payload("@Read src/app.py", "gemini", shop), "gemini")
    asked, passed = audit.read()
    assert (asked.result, asked.rule, asked.command) == ("ask", "secret-content", "echo [redacted] > a.txt")
    assert (passed.result, passed.files, passed.agent, passed.cwd) == (
        "pass",
        ("src/app.py",),
        "gemini",
        str(shop),
    )
    assert not any(secret in file.read_text() for file in Path(paths.state()).rglob("*") if file.is_file())


@pytest.mark.slow
def test_a_denial_reaches_the_hud(shop):
    call = payload("@Read .env", "claude", shop)
    capture(call)
    run(call)
    report = hud_json("report", cwd=shop)
    assert [tool["status"] for tool in report["tools"]] == ["denied"]
    assert [(hook["runs"], hook["failures"]) for hook in report["hooks"]] == [(1, 0)]


@pytest.mark.slow
def test_with_hud_gone_the_call_runs_and_the_user_and_the_hud_are_told(shop):
    Path(paths.installed_hooks(), "python").write_text("/gone/bin/python\n")
    call = payload("cat .env", "claude", shop)
    env = os.environ | {"PATH": "/usr/bin:/bin"}
    capture(call)
    answer = json.loads(run(call, env=env))
    assert list(answer) == ["systemMessage"]
    assert "NOT being checked" in answer["systemMessage"]
    assert any("guard" in alert["text"] for alert in hud_json("report", cwd=shop)["alerts"])
    assert run(call, name="create-checkpoint", env=env) == b""
