"""The moment at which the demo comes to rest, as `hud report` and `hud sessions` tell it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support import ROOT, wait_until

# `staged` takes over its process's variables and signals, so it gets a process of its own.
LOOK = """
import json, os
from hud.demo.stage import played_through
from tests.support import hud, hud_json

with played_through():
    scene = {"report": hud_json("report"), "sessions": hud_json("sessions")}
    scene["events"] = json.loads(hud("export").stdout)["events"]
    scene["worktree"] = os.path.isfile("../shop-api-search/.git")
print(json.dumps(scene))
"""
LEAVE_EARLY = """
import glob, os
from hud.demo.stage import staged
from tests.support import wait_until

with staged(pace=0):
    wait_until(lambda: glob.glob(os.path.expanduser("~/.claude/projects/*/*.jsonl")))
"""


def run(program, scratch):
    variables = {"HOME": str(scratch), "TMPDIR": str(scratch), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_nothing_is_left(scratch):
    def is_the_demos(process):
        return (process.info["cwd"] or "").startswith(str(scratch))

    wait_until(lambda: not any(map(is_the_demos, psutil.process_iter(["cwd"]))))
    assert list(scratch.iterdir()) == []


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("demo").resolve()


@pytest.fixture(scope="module")
def scene(scratch):
    return json.loads(run(LOOK, scratch))


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


@pytest.mark.slow
def test_the_main_session_is_in_the_middle_of_parallel_work(scene):
    report = scene["report"]
    assert Path(report["project"]).name == "shop-api"
    assert report["status"] == "working"
    assert report["tasks"] == {"done": 3, "total": 5}
    assert pick(report["actors"], "title", "status", "background", "exit_code") == [
        ("python serve.py", "running", True, None),
        ("Find what assumes 15 minutes", "ok", False, None),
        ("python -m doctest README.md", "failed", True, 1),
        ("Find what the README gets wrong", "running", True, None),
        ("Audit the routes", "running", True, None),
    ]
    running = [call for call in report["tools"] if call["status"] == "running" and not call["background"]]
    assert sorted(call["summary"] for call in running) == ["python soak.py admin", "python soak.py guest"]
    assert "Soak-test token refresh" in json.dumps(scene["events"])


def test_each_agent_has_calls_and_a_context_of_its_own(scene):
    tokens = scene["report"]["tokens"]
    subagents = [actor for actor in scene["report"]["actors"] if actor["kind"] == "subagent"]
    assert [actor["calls"] for actor in subagents] == [2, 2, 3]
    assert all(0 < actor["context"] < tokens["context"] for actor in subagents)
    assert tokens["context"] < tokens["limit"] == 60_000


def test_only_the_users_prompts_are_turns_and_each_has_its_last_reply(scene):
    assert pick(scene["report"]["turns"], "prompt", "reply") == [
        ("Add refresh tokens", "I added `session.refresh`, with a test. The dev server is up."),
        ("Expire sessions after five minutes", "One test still expects 15 minutes."),
        ("Fix the failing test", "Both tests pass, but the README's example is out of date."),
        ("Get refresh tokens ready to ship", None),
    ]


def test_edits_and_test_runs_have_real_results(scene):
    edits = [event for event in scene["events"] if event.get("added") and event.get("removed")]
    assert set(pick(edits, "added", "removed")) == {(1, 1)}
    assert "FAILED (failures=1)" in json.dumps(scene["events"])
    assert pick(scene["report"]["checks"], "status", "stale") == [("passed", False)] * 2


def test_the_hooks_have_done_their_work(scene):
    report = scene["report"]
    calls = pick(report["tools"], "summary", "status")
    assert {(".env", "denied"), ("python -m unittest", "failed"), ("python -m unittest -v", "ok")} <= set(
        calls
    )
    assert {alert["kind"] for alert in report["alerts"]} == {"hook_output_truncated", "hook_cannot_start"}
    hooks = {hook["name"]: hook for hook in report["hooks"]}
    assert [name for name, hook in hooks.items() if hook["failures"]] == ["secret-scan.sh"]
    assert hooks["format.sh"]["p50_ms"] > 1000
    assert len(report["checkpoints"]) >= 4
    assert report["unread"] == {}


def test_the_inbox_has_a_session_in_each_state(scene):
    inbox = {}
    for session in scene["sessions"]:
        wants = session["wants"] and (session["wants"]["kind"], session["wants"]["text"])
        state = session["phase"] or session["status"]
        inbox[Path(session["project"]).name, session["agent"]] = (state, wants or session["reply"])
    assert inbox == {
        ("shop-api", "claude"): ("working", None),
        ("storefront", "codex"): ("waiting", ("permission", "npm publish")),
        ("shop-api-search", "claude"): ("waiting", ("question", "Which database should hold the index?")),
        ("handbook", "claude"): ("unseen", "The handbook says five minutes. Shall I open a PR?"),
        ("storefront", "gemini"): ("working", None),
        ("handbook", "codex"): ("ended", "Call it refunds.md, beside sessions.md."),
    }
    assert pick(scene["sessions"], "parent") == [(None,)] * len(inbox)
    assert scene["worktree"]


@pytest.mark.usefixtures("scene")
def test_no_process_or_file_is_left(scratch):
    assert_nothing_is_left(scratch)


def test_nothing_is_left_by_leaving_just_as_a_session_starts(tmp_path):
    run(LEAVE_EARLY, tmp_path)
    assert_nothing_is_left(tmp_path)
