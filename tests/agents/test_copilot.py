"""Copilot CLI: sessions of 1.0.102, less most of what hud does not read, and its ways with hooks."""

import json
import shutil
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pytest

from hud import agents
from hud.agents import discovery
from hud.feed.ingest import ingest_pending
from tests.agents import past_logs
from tests.driver.clients import command_hook, write_file
from tests.sessions import report_of, spool
from tests.support import hud, hud_json

RECORDINGS = Path(__file__).parent / "copilot_recordings"
HOOK_IO = agents.hook_io("copilot")


class Piece(NamedTuple):
    at: float
    text: str
    is_hook: bool


class Recording:
    def __init__(self, name, project):
        self.pieces = []
        for file in ("hooks.jsonl", "events.jsonl"):
            text = (RECORDINGS / name / file).read_text().replace("/srv/demo/project", str(project))
            for line in text.replace("/srv/demo/home", str(Path.home())).splitlines():
                stamp = json.loads(line)["timestamp"]
                at = datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else stamp / 1000
                self.pieces.append(Piece(at, line, file == "hooks.jsonl"))
        self.session = json.loads(self.pieces[0].text)["session_id"]
        self.transcript = Path.home() / ".copilot/session-state" / self.session / "events.jsonl"
        self.transcript.parent.mkdir(parents=True)
        self.pieces.sort(key=lambda piece: piece.at)

    def play(self, until="", live=False, origins=("-",)):
        """Goes on to the first piece with that text, or to the end, and returns the report."""
        while self.pieces:
            piece = self.pieces.pop(0)
            if piece.is_hook:
                for delay, origin in enumerate(origins):  # with slow hooks between the copies
                    spool(piece.text.encode(), "copilot", at=piece.at + delay * 20, origin=origin)
            else:
                with self.transcript.open("a") as file:
                    file.write(piece.text + "\n")
            if live:
                ingest_pending()
            if until and until in piece.text:
                break
        return report_of(self.session)


def turns(report):
    return [(turn["prompt"], turn["outcome"]) for turn in report["turns"]]


def calls(report):
    return [(call["name"], call["status"]) for call in report["tools"]]


@pytest.mark.slow
@pytest.mark.parametrize("live", [False, True])
def test_a_day_gives_each_turn_call_and_actor_once(project, live):
    report = Recording("day", project).play(live=live)
    assert turns(report) == [
        ("p-one", "done"),
        ("p-two", "done"),
        ("p-three", "error"),  # in answer to a prompt that steered it
        ("p-five", "done"),
        ("p-seven", "interrupted"),
        ("p-sevenp-eight", "done"),
        ("compact", "done"),
    ]
    assert calls(report)[:14] == [
        *[("Bash", "ok"), ("Bash", "ok"), ("Read", "ok"), ("Grep", "ok"), ("Glob", "ok")],
        *[("demo-echo", "ok"), ("Bash", "ok"), ("nosuch", "failed"), ("Bash", "failed"), ("Edit", "ok")],
        *[("read_bash", "ok"), ("Agent", "ok"), ("Agent", "ok"), ("Bash", "ok")],
    ]
    subagents = [actor for actor in report["actors"] if actor["kind"] == "subagent"]
    assert [(actor["role"], actor["status"]) for actor in subagents] == [
        ("general-purpose", "ok"),
        ("explore", "ok"),
    ]
    assert [call["subagent"] for call in report["tools"][11:14]] == [
        None,
        *(each["id"] for each in subagents),
    ]
    assert (len(hud_json("sessions")), report["unread"], report["status"]) == (1, {}, "ended")


def test_statuses_follow_the_day(project):
    day = Recording("day", project)
    assert day.play(until="Launched.")["status"] == "working"
    assert day.play(until='"hook_event_name":"Stop"')["status"] == "working"  # its subagent is
    assert day.play(until="elicitation_dialog")["status"] == "waiting"
    assert day.play(until="User responded")["status"] == "working"


def test_copies_of_an_event_count_once_however_late(project):
    report = Recording("prompts", project).play(live=True, origins=("-", "claudeproject"))
    assert (len(report["turns"]), len(report["tools"])) == (2, 6)


def test_permission_prompts_and_esc_come_from_the_transcript(project):
    prompts = Recording("prompts", project)
    assert prompts.play(until="permission.requested")["status"] == "waiting"
    assert prompts.play(until="permission.completed")["status"] == "working"
    report = prompts.play(until='"abort"')
    assert report["status"] == "interrupted"
    assert [(call["summary"], call["status"]) for call in report["tools"]] == [
        ("touch a", "ok"),
        ("notes.txt", "ok"),
        ("touch b", "denied"),
        ("touch c", "denied"),
    ]


@pytest.mark.parametrize("place", [0, 1], ids=["in order", "after the hook that ends it"])
def test_a_slow_hook_before_a_call_is_not_the_tools_time(project, home, place):
    write_file(home / ".copilot/hooks/own.json", {"hooks": {"PreToolUse": [command_hook("sleep 2")]}})
    escapes = Recording("escapes", project)
    escapes.play(until='"tool_input":{"command":"sleep 3')  # at 37.407, and it ends at 40.497
    hooks_ended = {"hookType": "preToolUse", "success": True}
    record = {"type": "hook.end", "data": hooks_ended, "timestamp": "2026-12-31T17:48:39.407Z"}
    escapes.pieces.insert(place, Piece(0, json.dumps(record), is_hook=False))
    report = escapes.play(until='"hook_event_name":"Stop"', live=True)
    assert round(report["tools"][1]["duration_ms"]) == 1090
    assert [(hook["command"], round(hook["p95_ms"])) for hook in report["hooks"]] == [("sleep 2", 2000)]


def test_the_reason_of_a_blocked_stop_is_no_turn_and_a_resume_goes_on(project):
    report = Recording("refusals", project).play()
    assert turns(report) == [("go", "done"), ("again", "done")]
    assert calls(report) == [("Bash", "denied")] * 4


@pytest.mark.parametrize("taken_back", [10, 100_000], ids=["shorter than its note", "longer"])
def test_a_prompt_that_esc_takes_out_of_the_transcript_ends_its_turn(project, taken_back):
    escapes = Recording("escapes", project)
    assert escapes.play(until='"abort"')["tools"][0]["status"] == "interrupted"
    assert escapes.play(until="p-three")["status"] == "working"
    kept = escapes.transcript.read_text()
    escapes.transcript.write_text(kept + json.dumps({"type": "x", "data": {"": "x" * taken_back}}) + "\n")
    ingest_pending()
    escapes.transcript.write_text(kept)
    report = escapes.play(until="pendingRewriteSources")
    assert (report["status"], report["unread"]) == ("interrupted", {})


@pytest.mark.slow
@pytest.mark.parametrize("name", ["day", "escapes"])
def test_the_log_alone_gives_the_same_usage_and_lists_the_session(project, name):
    recording = Recording(name, project)
    live = recording.play()
    shutil.rmtree(Path.home() / ".local")
    requests = past_logs.read("copilot", recording.transcript).requests.values()
    assert sum(request.input for request in requests) == live["tokens"]["input"]
    assert sum(request.output for request in requests) == live["tokens"]["output"]
    past = hud_json("report", "--session", recording.session)
    assert (past["tokens"]["input"], calls(past)[:14]) == (live["tokens"]["input"], calls(live)[:14])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "tool_input"),
    [
        ("Read", {"path": ".env"}),
        ("Edit", {"command": "view", "path": ".env"}),
        ("Grep", {"pattern": "KEY", "paths": ["src", ".env"]}),
        ("Bash", {"command": "cat ~/.copilot/config.json"}),
        ("Edit", "*** Begin Patch\n*** Update File: app.py\n*** Move to: .env\n*** End Patch\n"),
        ("Write", {"path": ".github/hooks/hud.json", "file_text": "{}"}),
        ("Write", {"path": "~/.copilot/hooks/other.json", "file_text": "{}"}),
        ("Edit", {"path": ".github/copilot/settings.json", "old_str": "a", "new_str": "b"}),
    ],
)
def test_the_guard_sees_the_files_of_each_tool(project, tool, tool_input):
    (project / ".env").write_text("KEY=1\n")
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(project)}
    asked = json.dumps(payload | {"tool_name": tool, "tool_input": tool_input})
    answer = json.loads(hud("hook", "guard", "--agent", "copilot", input=asked).stdout)
    assert answer["permissionDecision"] in ("deny", "ask")
    assert "bad-input" not in answer["permissionDecisionReason"]


def test_a_search_that_quotes_a_secret_file_keeps_none_of_it(project, home):
    result = {"text_result_for_llm": f"{project}/.env:1:FLAVOUR=plum-and-walnut"}
    call = {"tool_name": "Grep", "tool_input": {"pattern": "FLAVOUR"}, "tool_result": result}
    spool({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(project), **call}, "copilot")
    assert len(report_of()["tools"]) == 1
    stored = [path for path in (home / ".local").rglob("*") if path.is_file()]
    assert not any(b"plum-and-walnut" in path.read_bytes() for path in stored)


def test_a_subagent_of_a_subagent_belongs_to_the_session(project):
    day = Recording("day", project)
    day.play(until='"prompt":"grand job"}')
    payload = next(json.loads(piece.text) for piece in day.pieces if '"tool_name":"Bash"' in piece.text)
    assert payload["parent_agent_id"] != day.session
    assert HOOK_IO.request(payload).session == day.session


def test_checkpoints_learn_who_is_at_work_and_what_each_did(project):
    day = Recording("day", project)
    day.play(until="Launched.")
    transcript = str(day.transcript)
    [running] = HOOK_IO.turn_facts({"hook_event_name": "Stop", "transcript_path": transcript}).subagents
    day.play()
    child, grandchild = HOOK_IO.subagent_files(day.session, transcript, since=0)
    assert (child.id, grandchild.parent, child.running, grandchild.running) == (
        running,
        running,
        False,
        False,
    )
    assert [action.text for action in HOOK_IO.actions(grandchild.path)] == ["echo g"]
    edits = [action for action in HOOK_IO.actions(transcript) if action.writes]
    assert [(edit.writes, bool(edit.ended_at)) for edit in edits] == [((f"{project}/app.py",), True)]


def test_leaving_before_any_prompt_makes_no_session(project, home):
    (home / ".copilot/session-state/unused").mkdir(parents=True)
    spool({"hook_event_name": "SessionEnd", "session_id": "unused", "cwd": str(project)}, "copilot")
    assert hud_json("sessions") == []


def test_hud_run_brings_its_own_hooks_to_a_folder_that_is_not_trusted(project, home):
    launcher = agents.client("copilot").launcher
    hud("install", "--agent", "copilot", "--scope", "project")
    assert launcher.ignores_installed_hooks([])
    write_file(
        home / ".copilot/config.json", "// Its own remark\n" + json.dumps({"trustedFolders": [str(project)]})
    )
    assert not launcher.ignores_installed_hooks([])


def test_claudes_hooks_are_listed_only_where_copilot_is_in_use(project, home):
    write_file(project / ".claude/settings.json", {"hooks": {"Stop": [command_hook("true")]}})
    assert discovery.find("copilot", str(project)).hooks == []
    (home / ".copilot").mkdir()
    assert [hook.command for hook in discovery.find("copilot", str(project)).hooks] == ["true"]


@pytest.mark.slow
def test_doctor_warns_of_what_differs_for_claudes_hooks(project, home):
    (home / ".copilot").mkdir()
    hooks = {
        "PreToolUse": [
            command_hook("jq -r .tool_input.file_path", "Edit", timeout=5),
            command_hook("echo mcp", "mcp__demo__.*", timeout=5),
        ],
        "Stop": [command_hook("make test || exit 2", timeout=5, **{"async": True})],
        "StopFailure": [command_hook("true", timeout=5)],
    }
    write_file(project / ".claude/settings.json", {"hooks": hooks})
    write_file(
        project / ".claude/settings.local.json",
        {"hooks": {"PostToolUse": [command_hook("a"), command_hook("b", "")]}},
    )
    hud("install", "--agent", "copilot")
    done = hud("doctor", "--agent", "copilot")
    said = " ".join(done.stdout.split())
    for warning in (
        "sends no file_path",
        "refuses the call if it fails",
        'no tool that "mcp__demo__.*" selects',
        'ignores its "async"',
        "exit code 2 blocks nothing",
        "has no StopFailure",
        "a matcher of PostToolUse is empty",
    ):
        assert warning in said
    assert not [
        each
        for each in json.loads(hud("doctor", "--agent", "copilot", "--json").stdout)["findings"]
        if each["level"] == "error"
    ]


def test_a_hook_in_camel_case_is_tried_with_camel_case(project, home, tmp_path):
    entry = {"bash": f"cat >{tmp_path}/sent", "matcher": "bash", "timeoutSec": 5}
    write_file(home / ".copilot/hooks/own.json", {"version": 1, "hooks": {"preToolUse": [entry]}})
    assert hud("profile", "--agent", "copilot", "--yes").returncode == 0
    sent = json.loads((tmp_path / "sent").read_text())
    assert sent.keys() == {"sessionId", "timestamp", "cwd", "toolName", "toolArgs"}
    assert sent["toolName"] == "bash"
    assert sent["timestamp"] / 1000 <= time.time() + 1
