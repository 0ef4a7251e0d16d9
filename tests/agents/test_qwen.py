"""Qwen Code's own ways, on a recorded day and on made-up files."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from hud import agents
from hud.agents import discovery
from hud.agents.launch import Launch
from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.history.store import History
from hud.install import plan, scripts
from tests.agents.past_logs import column, read, write_lines
from tests.diagnose.helpers import group, write
from tests.feed.test_two_sources import all_lines
from tests.sessions import report_of, spool
from tests.timed import Hook, TimedRecording

QWEN = agents.client("qwen")
PROMPT = {"session_id": "one", "hook_event_name": "UserPromptSubmit", "prompt_id": "one########0"}


@pytest.fixture(autouse=True)
def managed(tmp_path, monkeypatch):
    monkeypatch.setattr(QWEN.settings, "managed_folder", str(tmp_path / "etc"))
    return tmp_path / "etc"


@pytest.fixture
def day(tmp_path):
    return TimedRecording("qwen/day", tmp_path)


def response(uuid, tokens, **more):
    event = {"event.name": "qwen-code.api_response", "prompt_id": "one########0", **tokens}
    return {
        "uuid": uuid,
        "timestamp": "2026-01-01T00:00:00.000Z",
        "systemPayload": {"uiEvent": event},
        **more,
    }


def test_a_day_is_told_as_its_screen_told_it(day):
    [session] = day.read([day.hooks + all_lines(day)]).values()
    assert [(turn["prompt"], turn["outcome"]) for turn in session["turns"]] == [
        ("par job", "interrupted"),  # a second prompt joined it, and a call of that one was refused
        ("esc job", "interrupted"),
        ("think job", "interrupted"),
        ("err job", "error"),
        ("sub job", "done"),
        ("question job", "done"),
        ("stop job", "done"),
    ]
    unwell = [(call["summary"], call["status"]) for call in session["tools"] if call["status"] != "ok"]
    assert unwell == [
        ("", "failed"),
        ("touch refused", "denied"),
        ("echo begun && sleep 50", "interrupted"),
    ]
    assert [call["summary"] for call in session["tools"] if call["diff"]] == ["app.py"]
    assert session["unread"] == {}
    actors = [(actor["kind"], actor["status"], actor["background"]) for actor in report_of()["actors"]]
    assert actors == [("subagent", "ok", False), ("subagent", "ok", True), ("command", "ok", True)]


def test_it_needs_you_from_a_question_until_the_call_begins(day):
    wants = []
    for piece in day.as_it_happened():
        day.deliver([piece])
        if isinstance(piece, Hook) and piece.payload["hook_event_name"] in (
            "PermissionRequest",
            "PreToolUse",
        ):
            wanted = report_of()["wants"]
            assert bool(wanted) == (piece.payload["hook_event_name"] == "PermissionRequest")
            wants += [(wanted["kind"], wanted["text"])] if wanted else []
    assert wants == [
        ("permission", "touch asked; sleep 2"),
        ("permission", "touch refused"),
        ("question", "Which?"),
    ]


def test_a_subagents_calls_neither_take_nor_end_the_main_agents_question(project):
    def fire(event, command, **more):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}, "tool_call_id": command}
        spool({**PROMPT, **call, "cwd": str(project), "hook_event_name": event, **more}, "qwen")

    spool({**PROMPT, "cwd": str(project), "prompt": "go", "submitted_prompt": "go"}, "qwen")
    fire("PreToolUse", "make", agent_id="helper")
    fire("PermissionRequest", "git push")
    assert report_of()["wants"]["text"] == "git push"
    fire("PostToolUse", "make", agent_id="helper")
    fire("PreToolUse", "make test", agent_id="helper")
    assert report_of()["wants"]["text"] == "git push"
    fire("PreToolUse", "git push")
    assert report_of()["status"] == "working"


def test_a_result_tells_of_a_cut_and_of_the_tasks(project):
    def finish(tool, tool_input, result):
        call = {"tool_name": tool, "tool_input": tool_input, "tool_call_id": tool, "cwd": str(project)}
        more = {"hook_event_name": "PostToolUse", "tool_response": {"llmContent": result}}
        spool({**PROMPT, **call, **more}, "qwen")

    finish("run_shell_command", {"command": "seq 30000"}, "Tool output was too large and has been truncated.")
    finish("todo_write", {"todos": [{"status": "completed"}, {"status": "pending"}]}, "Done")
    report = report_of()
    assert [call["cut"] for call in report["tools"]] == [True, False]
    assert (report["tasks"]["done"], report["tasks"]["total"]) == (1, 2)


def test_the_ledger_and_the_events_count_the_same_requests(day, monkeypatch):
    [session] = day.read([day.hooks + all_lines(day)]).values()
    monkeypatch.setenv("QWEN_HOME", str(day.folder / "home/.qwen"))
    found = read("qwen", day.hooks[0].payload["transcript_path"])
    assert list(found.requests) == [request.key for request in session["requests"]]
    assert (sum(column(found, "input")), sum(column(found, "output"))) == (
        session["input_tokens"],
        session["output_tokens"],
    )
    assert column(found, "tools")[0] == "run_shell_command read_file grep_search"
    assert column(found, "context")[-1] is None  # the request for a summary


@pytest.mark.parametrize("output", [30, 10], ids=["thoughts in the output", "thoughts apart"])
def test_cached_tokens_and_thoughts_count_once(output, home):
    tokens = {"input_token_count": 100, "cached_content_token_count": 60, "total_token_count": 130}
    rows = [response("a", {**tokens, "output_token_count": output}, forkedFrom={"sessionId": "parent"})]
    found = read("qwen", write_lines(home / ".qwen/projects/p/chats/archive/one.jsonl", rows))
    [request] = found.requests.values()
    assert (request.fresh, request.cache_read, request.output, found.copies) == (40, 60, 30, {"a"})


@pytest.mark.parametrize(("prompt_id", "is_persons"), [("one########0", False), ("one########1", True)])
def test_a_prompt_from_the_history_is_told_from_a_stop_hooks_reason(prompt_id, is_persons, project, tmp_path):
    spool({**PROMPT, "cwd": str(project), "prompt": "go", "submitted_prompt": "go"}, "qwen")
    spool({**PROMPT, "hook_event_name": "Stop"}, "qwen")
    spool({**PROMPT, "prompt_id": prompt_id, "prompt": "again"}, "qwen")
    report = report_of()
    assert [turn["prompt"] for turn in report["turns"]] == (["go", "again"] if is_persons else ["go"])
    assert report["status"] == "working"

    transcript = tmp_path / "one.jsonl"
    transcript.write_text(json.dumps(response("a", {}), separators=(",", ":")) + "\n")
    more = {
        "prompt_id": prompt_id,
        "transcript_path": str(transcript),
        "timestamp": "2026-01-01T00:00:05.000Z",
    }
    assert QWEN.hook_io.request({**PROMPT, **more, "prompt": "again"}).turn.by_machine != is_persons


@pytest.mark.parametrize(("prompt", "starts"), [("", False), ('it has "prompt":""}', True)])
def test_an_empty_prompt_starts_no_python(prompt, starts, tmp_path):
    folder = Path(scripts.copy_hooks())
    python = write(tmp_path / "python", f"#!/bin/sh\ncat > {tmp_path}/got\n")
    python.chmod(0o755)
    write(folder / "python", f"{python}\n")
    payload = json.dumps({**PROMPT, "prompt": prompt}, separators=(",", ":"))
    command = own_hooks.command(paths.installed_hooks(), "qwen", "create-checkpoint")
    subprocess.run(["bash", "-c", command], input=payload, text=True, check=True)
    assert [file.read_text() for file in tmp_path.glob("got")] == ([payload] if starts else [])


def test_the_helper_that_runs_a_failures_hooks_is_not_taken_for_the_client(project):
    common = {**PROMPT, "cwd": str(project)}
    spool({**common, "prompt": "go", "submitted_prompt": "go"}, "qwen", pid=os.getpid())
    spool({**common, "hook_event_name": "StopFailure", "error": "rate_limit"}, "qwen", pid=2**22 + 1)
    assert report_of()["phase"] == "api_error"
    with History() as history:
        assert history.session("one").pid == os.getpid()


@pytest.mark.parametrize(
    ("matcher", "selected"),
    [
        ("Bash", ["run_shell_command"]),
        ("Write | Edit", ["edit", "write_file"]),
        ("edit", ["edit", "notebook_edit"]),
        ("^Bash$", []),
        ("read_(file|edit)|", ["read_file"]),
        ("|", []),
    ],
)
def test_matchers_select_what_its_manual_says(matcher, selected):
    assert [tool for tool in QWEN.rules.tools if QWEN.rules.matches(matcher, tool)] == selected


@pytest.mark.parametrize(
    ("event", "exit_code", "stdout", "stderr", "decision"),
    [
        ("PreToolUse", 2, "", "no", "deny"),
        ("PreToolUse", 2, '{"decision": "block"}', "", ""),
        ("PreToolUse", 1, "", "no", ""),
        ("PreToolUse", 0, '{"decision": "deny"}', "", "deny"),
        ("PreToolUse", 0, '{"permissionDecision": "deny"}', "", ""),
        ("PostToolUse", 0, '{"decision": "block", "reason": "no"}', "", ""),
    ],
)
def test_what_refuses(event, exit_code, stdout, stderr, decision):
    assert QWEN.rules.read_reply(event, exit_code, stdout, stderr).decision == decision


def test_it_reads_every_scope_and_both_units_of_time(home, project, managed):
    def table(command, **options):
        return {"hooks": {"Stop": [group(command, **options)]}}

    write(managed / "system-defaults.json", table("managed", timeout=999))
    write(home / ".qwen/settings.json", table("user", timeout=1000))
    write(project / ".qwen/settings.json", table("project"))
    extension = home / ".qwen/extensions/tidy"
    write(extension / "qwen-extension.json", {"name": "tidy"})
    write(extension / "hooks/hooks.json", table("${CLAUDE_PLUGIN_ROOT}/run")["hooks"])
    assert [(hook.command, hook.timeout_ms) for hook in discovery.find("qwen", str(project)).hooks] == [
        ("managed", 999_000),
        ("user", 1000),
        ("project", None),
        (f"{extension}/run", None),
    ]


@pytest.mark.parametrize(("enabled", "waiting"), [(False, []), (True, ["project"])])
def test_trust_counts_once_turned_on_and_for_the_project_alone(enabled, waiting, home, project):
    hooks = {"hooks": {"Stop": [group("true")]}}
    write(home / ".qwen/settings.json", {**hooks, "security": {"folderTrust": {"enabled": enabled}}})
    write(home / ".qwen/trustedFolders.json", {str(project): "DO_NOT_TRUST"})
    write(project / ".qwen/settings.json", hooks)
    assert [hook.scope for hook in discovery.find("qwen", str(project)).hooks if hook.untrusted] == waiting


def test_unreadable_defaults_are_not_hidden_by_a_launch(managed):
    write(managed / "system-defaults.json", "{")
    with pytest.raises(HudError, match=r"system-defaults\.json"):
        QWEN.launch_hooks([], plan.launch_table("qwen", None))


@pytest.mark.parametrize(
    ("window", "share", "limit"),
    [(200_000, None, 167_000), (1_000_000, None, 850_000), (200_000, 0.5, 100_000), (32_000, "x", 27_200)],
)
def test_the_limit_is_where_it_compacts(window, share, limit, home, project):
    write(home / ".qwen/settings.json", {"context": {"autoCompactThreshold": share}})
    assert QWEN.configured_limit(Launch({}, [], str(project), None, window)).size == limit


@pytest.mark.parametrize(
    ("line", "attended"),
    [("", True), ("-m big -y", True), ("-r", True), ("-i go", True), ("go", False), ("-y go", False)],
)
def test_a_bare_prompt_is_headless(line, attended):
    arguments = ["--expose-gc", "/lib/qwen-code/cli.js", *line.split()]
    assert QWEN.hook_io.is_attended(arguments, on_terminal=True) == attended
