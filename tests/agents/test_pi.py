"""pi's events and session files, from a real session that ends in a fork."""

from pathlib import Path

import pytest

from hud import agents
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from hud.runner.jobs import guard
from tests.feed.test_two_sources import all_lines
from tests.sessions import report_of, spool
from tests.support import hud_json, write_config
from tests.timed import TimedRecording

PI = agents.client("pi")
SECRET = "plum-and-walnut"
KEEP_PAYLOADS = "[history]\npayloads = true\n"
REPORTED = {"input": 33_701, "output": 630}  # by the model, in all of the recording


@pytest.fixture
def recording(tmp_path, monkeypatch):
    recording = TimedRecording("pi/interactive", tmp_path)
    monkeypatch.setenv("HOME", str(recording.folder / "home"))
    return recording


def send(name, project, **fields):
    spool({"session_id": "one", "cwd": str(project), "hook_event_name": name, **fields}, "pi")


def stored_bytes():
    state = Path.home() / ".local" / "state"
    return b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())


def usage():
    total = hud_json("usage")["total"]
    return {kind: total[kind] for kind in REPORTED}


@pytest.mark.parametrize("source", ["hooks", "openings"])
def test_the_session_and_its_fork_are_as_they_happened(recording, source):
    write_config(KEEP_PAYLOADS)
    sessions = recording.read([getattr(recording, source) + all_lines(recording)])
    first, fork = (sessions[id] for id in sorted(sessions))
    assert [(turn["prompt"], turn["outcome"]) for turn in first["turns"]] == [
        ("first job", "done"),
        ("slow job", "interrupted"),
        ("bad job", "error"),
        ("steer job", "done"),
        ("turn left", "done"),
        ("script job", "done"),
        ("/skill:brief please", "done"),
    ]
    assert [(call["summary"], call["status"]) for call in first["tools"][:8]] == [
        ("echo one", "ok"),
        ("app.py", "ok"),
        ("exit 3", "failed"),
        ("app.py", "ok"),
        ("a=1", "failed"),
        ("sudo true", "denied"),
        (".env", "ok"),
        ("touch began; sleep 100", "interrupted"),
    ]
    assert '+    return "Hi " + name' in first["tools"][3]["diff"]
    assert first["context"] is None  # it was compacted
    assert [turn["prompt"] for turn in fork["turns"]] == ["after fork"]
    assert first["input_tokens"] + fork["input_tokens"] == REPORTED["input"]
    assert not (first["unread"] or fork["unread"])
    assert SECRET.encode() not in stored_bytes()


@pytest.mark.slow
def test_its_logs_count_each_request_once_though_the_fork_repeats_them(recording):
    recording.deliver(all_lines(recording))
    assert usage() == REPORTED
    assert hud_json("usage")["unpriced_models"] == ["mock"]  # the summary's too
    recording.deliver(recording.hooks)
    ingest_pending()
    assert usage() == REPORTED


def test_a_fork_whose_parent_is_deleted_still_tells_what_was_spent(recording):
    recording.deliver(recording.transcripts[-1])
    assert usage() == REPORTED


def test_sessions_are_found_in_the_folder_that_the_user_chose(recording, monkeypatch):
    recording.deliver(all_lines(recording))
    moved = recording.transcripts[0][0].path.parent.rename(Path.home() / "elsewhere")
    assert not list(PI.past_logs.files())
    (Path.home() / ".pi" / "agent" / "settings.json").write_text('{"sessionDir": "~/elsewhere"}')
    assert {Path(file.path) for file in PI.past_logs.files()} == set(moved.iterdir())


def test_a_search_that_quotes_a_secret_file_keeps_no_text(project):
    write_config(KEEP_PAYLOADS)
    call = {"tool_name": "grep", "tool_input": {"pattern": "FLAVOUR"}, "tool_use_id": "a"}
    result = {"content": [{"type": "text", "text": f".env:1: FLAVOUR={SECRET}"}]}
    send("PostToolUse", project, **call, event={"result": result, "durationMs": 1})
    assert [call["status"] for call in report_of()["tools"]] == ["ok"]
    assert SECRET.encode() not in stored_bytes()


@pytest.mark.parametrize(
    ("compaction", "expected"),
    [
        ({}, 100_000 - 16_384),
        ({"reserveTokens": 0}, 100_000),
        ({"reserveTokens": 1, "modelOverrides": {"some/model": {"reserveTokens": 40_000}}}, 60_000),
        ({"enabled": False}, None),
        (None, None),
    ],
)
def test_where_it_compacts_follows_its_settings(project, compaction, expected):
    model = {"id": "model", "provider": "some", "contextWindow": 100_000}
    send("SessionStart", project, model=model, compaction=compaction)
    ingest_pending()
    with History() as history:
        session = history.session("one")
    assert (session.limit, session.compacts_at or None) == (100_000, expected)


@pytest.mark.parametrize(
    ("tool", "fields", "rule"),
    [
        ("read", {"path": "@.env"}, "secret-read"),
        ("read", {"path": "file:///srv/%2Eenv?x"}, "secret-read"),
        ("read", {"path": "~/.pi/agent/auth.json"}, "secret-read"),
        ("grep", {"pattern": "x", "path": "@.env"}, "secret-read"),
        ("mcp__files__read_file", {"path": ".env"}, "secret-read"),
        ("write", {"path": "~/.pi/agent/extensions/hud.js", "content": ""}, "guard-settings"),
        ("edit", {"path": "@.pi/settings.json", "edits": []}, "guard-settings"),
        ("bash", {"command": "rm ~/.pi/agent/extensions/hud.js"}, "guard-settings"),
        ("bash", {"command": "rm ~/.local/share/hud/hooks/pi.js"}, "guard-settings"),
    ],
)
def test_the_guard_reads_paths_as_its_tools_do(project, tool, fields, rule):
    call = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": tool, "tool_input": fields}
    request = PI.hook_io.request(call)
    assert rule in [finding.rule for finding in guard.findings(request, request.tool)]


def test_no_pane_opens_for_a_run_that_draws_no_screen(monkeypatch):
    monkeypatch.setenv("HUD_ATTENDED", "0")
    assert not PI.hook_io.is_attended([], on_terminal=True)


def test_its_short_options_are_whole_words():
    assert not PI.launcher.is_headless(["-np"])
    assert PI.launcher.is_headless(["--mode", "rpc"])
    assert PI.launcher.starts_session(["--", "--help"])
    assert PI.launcher.resume("../other.jsonl") is None
