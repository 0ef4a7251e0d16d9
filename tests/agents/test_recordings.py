"""What the real clients sent gives the right report, however its reading is interleaved."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hud.base import files, paths
from hud.feed.ingest import ingest_pending
from tests.sessions import RECORDINGS, recording, report_of, spool
from tests.support import capture, hud, hud_json

STATUSES = {
    "claude/api-error": "",
    "claude/basic": "ok ok ok ok ok failed failed",
    "claude/denied": "denied denied ok",
    "claude/interactive": "ok denied interrupted",
    "claude/mcp": "ok ok failed",
    "claude/misc": "ok ok ok failed failed ok failed",
    "claude/subagent": "ok ok ok ok ok",
    "codex/basic": "ok ok ok ok ok failed failed",
    "codex/code-mode": "ok failed ok",
    "codex/denied": "denied denied ok",
    "codex/interactive": "ok denied interrupted",
    "codex/long-command": "ok ok",
    "codex/mcp": "ok failed",
    "codex/subagent": "ok ok ok ok",
    "gemini/basic": "ok ok ok ok ok failed failed",
    "gemini/denied": "denied denied ok",
    "gemini/interactive": "ok denied interrupted",
    "gemini/mcp": "ok failed",
    "gemini/parallel": "ok ok ok ok ok",
    "gemini/subagent": "ok ok ok ok",
}


def play(name, folder, until=None, eagerly=False, **header):
    payloads = recording(name, folder)[:until]
    for payload in payloads:
        spool(payload, name.split("/")[0], **header)
        if eagerly:
            ingest_pending()
    return report_of(payloads[0]["session_id"])


def column(report, key):
    return [tool[key] for tool in report["tools"]]


@pytest.mark.slow
@pytest.mark.parametrize("eagerly", [False, True], ids=["backlog", "transcript first"])
@pytest.mark.parametrize("name", STATUSES)
def test_statuses(name, eagerly, tmp_path):
    report = play(name, tmp_path, eagerly=eagerly)
    assert column(report, "status") == STATUSES[name].split()
    assert (report["status"], report["unread"]) == ("ended", {})


def test_through_the_real_hook_and_command(tmp_path):
    for payload in recording("claude/basic", tmp_path):
        capture(payload)
    report = hud_json("report")
    assert column(report, "summary")[:5] == ["README.md", "app.py", "app.py", "café.py", "git status --short"]
    assert column(report, "duration_ms") == [6, 7, 5, 7, 61, 20, 4]
    assert report["tools"][0]["output_chars"] == len("1\t# Demo\n2\t\n3\tGrüße, 世界 🌍\n4\t")
    assert "Fix the greeting, bitte: Grüße 世界 🌍" in hud("report").stdout


@pytest.mark.parametrize(
    ("agent", "tokens", "limit", "percent"),
    [
        ("claude", {"input": 103001, "output": 336, "context": 13198, "window": 1000000}, None, None),
        ("gemini", {"input": 85039, "output": 336, "context": 11015, "window": 1048576}, 524288, 2),
        ("codex", {"input": 76487, "output": 336, "context": 9923, "window": 258400}, 244800, 4),
    ],
)
def test_tokens(agent, tokens, limit, percent, tmp_path):
    assert play(f"{agent}/basic", tmp_path)["tokens"] == tokens | {"limit": limit, "percent": percent}


@pytest.mark.parametrize("agent", ["claude", "gemini", "codex"])
def test_a_failed_request_is_pinned_and_counts_no_tokens(agent, tmp_path):
    report = play(f"{agent}/api-error", tmp_path, until=-1)
    assert (report["status"], report["tokens"]["input"]) == ("idle", None)
    assert [alert["kind"] for alert in report["alerts"]] == ["api_error"]


@pytest.mark.parametrize(
    ("agent", "nested"), [("claude", [0, 1, 1, 0, 1]), ("gemini", [0, 1, 1, 1]), ("codex", [0, 0, 1, 1])]
)
def test_subagents_calls_are_theirs(agent, nested, tmp_path):
    assert [bool(id) for id in column(play(f"{agent}/subagent", tmp_path), "subagent")] == nested


@pytest.mark.parametrize(("name", "tasks"), [("claude/tasks", (1, 1)), ("codex/todos", (0, 1))])
def test_tasks(name, tasks, tmp_path):
    assert tuple(play(name, tmp_path)["tasks"].values()) == tasks


def test_codex_exit_codes_are_unknown_without_its_rollout(tmp_path):
    for payload in recording("codex/basic", tmp_path):
        spool(payload | {"transcript_path": None}, "codex")
    assert column(report_of(), "status") == [
        "unknown",
        "unknown",
        "ok",
        "ok",
        "unknown",
        "unknown",
        "unknown",
    ]


def test_geminis_time_is_an_estimate_and_unknown_across_a_permission_wait(tmp_path):
    assert column(play("gemini/interactive", tmp_path), "duration_ms") == [None, None, None]
    slow = play("gemini/parallel", tmp_path)["tools"][2]
    assert (slow["duration_ms"], slow["estimated"]) == (1208, True)


@pytest.mark.parametrize(
    ("result", "status"),
    [
        ("Output: Exit Code: 3\nand more\nProcess Group PGID: 7", "ok"),
        ("Output: x\nExit Code: 3\nand more\nProcess Group PGID: 7", "ok"),
        ("Output: x\nExit Code: 3\nProcess Group PGID: 7", "failed"),
        ("Output: x\nSignal: 9\nProcess Group PGID: 7", "failed"),
    ],
)
def test_only_geminis_own_exit_line_counts(result, status):
    call = {"session_id": "s", "tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    spool(call | {"hook_event_name": "AfterTool", "tool_response": {"llmContent": result}}, "gemini")
    assert column(report_of(), "status") == [status]


def test_a_codex_fork_and_a_repeat_are_not_counted_again(tmp_path):
    def rollout(name, *totals):
        rows = (
            {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
            for total, last in totals
        )
        records = ({"type": "event_msg", "payload": {"type": "token_count", "info": info}} for info in rows)
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return {"session_id": "s", "transcript_path": str(tmp_path / name)}

    spool(rollout("parent", (100, 100)) | {"hook_event_name": "SessionStart"}, "codex")
    ingest_pending()
    fork = rollout("fork", (100, 100), (150, 50), (150, 50))
    spool(fork | {"hook_event_name": "SubagentStart", "agent_id": "fork"}, "codex")
    assert report_of()["tokens"]["input"] == 150


def test_the_transcript_names_noisy_hooks(tmp_path):
    report = play("claude/user-hooks", tmp_path)
    hooks = {hook["command"][:20]: hook for hook in report["hooks"]}
    figures = {name: (hook["runs"], hook["failures"], hook["max_ms"]) for name, hook in hooks.items()}
    assert figures["if grep -q case-warn"] == (1, 1, 6)
    assert figures["if grep -q case-time"] == (1, 1, 1009)
    assert figures["if grep -q case-bloc"] == (1, 0, None)
    assert figures["sleep 0.3"] == (1, 0, 306)
    assert hooks["if grep -q case-larg"]["output_chars"] == 18973
    assert [a["kind"] for a in report["alerts"]] == [
        "hook_failing",
        "hook_timed_out",
        "hook_output_truncated",
    ]
    assert "wrote 19k chars; model got 2." in report["alerts"][2]["text"]  # the preview holds a path


def test_the_log_adds_silent_hooks_counts_a_run_once_and_is_erased(tmp_path):
    log = Path(files.private_dir(paths.state("logs")), "run1.log")
    shutil.copy(RECORDINGS / "claude/user-hooks/debug.log", log)
    hooks = {hook["command"][:20]: hook for hook in play("claude/user-hooks", tmp_path, run="run1")["hooks"]}
    figures = {name: (hook["runs"], hook["failures"], hook["max_ms"]) for name, hook in hooks.items()}
    assert figures["if grep -q case-sile"] == (6, 0, 513)
    assert figures["if grep -q case-time"] == (6, 1, 1009)
    assert figures["if grep -q case-bloc"][:2] == (6, 0)
    assert figures["sleep 0.3"] == (1, 0, 306)
    assert not log.read_bytes().strip(b"\0")


class Speaker:
    """The main session of Gemini or Codex, made up event by event."""

    def __init__(self, agent, folder):
        self.agent, self.transcript = agent, folder / "transcript.jsonl"

    def send(self, event, **fields):
        common = {"session_id": "s", "transcript_path": str(self.transcript), "turn_id": "turn"}
        spool(common | {"hook_event_name": event, **fields}, self.agent)

    def record(self, *rows):
        stamp = {"timestamp": datetime.now(UTC).isoformat()}
        self.transcript.write_text("".join(json.dumps(stamp | row) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("agent", "prompt", "before", "row"),
    [
        ("gemini", "BeforeAgent", "BeforeTool", {"type": "info", "content": "Request cancelled."}),
        (
            "codex",
            "UserPromptSubmit",
            "PreToolUse",
            {"type": "event_msg", "payload": {"type": "turn_aborted", "turn_id": "turn"}},
        ),
    ],
)
def test_esc_known_only_from_the_transcript_stops_the_timer(agent, prompt, before, row, tmp_path):
    speaker = Speaker(agent, tmp_path)
    speaker.send(prompt)
    speaker.send(before, tool_name="slow_tool")
    assert column(report_of(), "status") == ["running"]
    speaker.record(row)
    report = report_of()
    assert (report["status"], column(report, "status")) == ("interrupted", ["interrupted"])


def test_only_the_stopped_codex_subagent_stops(tmp_path):
    speaker = Speaker("codex", tmp_path)
    for name in "AB":
        speaker.send("SubagentStart", agent_id=name)
        speaker.send("PreToolUse", agent_id=name, tool_name="Bash", tool_use_id=name)
    speaker.send("SubagentStop", agent_id="B")
    assert column(report_of(), "status") == ["running", "unknown"]


def test_a_rewritten_gemini_message_counts_once_and_its_window_stays_unknown(tmp_path):
    speaker = Speaker("gemini", tmp_path)
    speaker.send("BeforeAgent")
    speaker.record(*[{"id": "message", "type": "gemini", "tokens": {"input": 671_000}}] * 3)
    assert report_of()["tokens"] == {"input": 671_000, "output": 0, "context": 671_000} | dict.fromkeys(
        ("window", "limit", "percent")
    )
    assert hud("statusline").stdout.endswith(" · context 671k\n")


def test_a_gemini_subagents_tokens_come_from_its_own_transcript(tmp_path):
    payloads = recording("gemini/subagent", tmp_path)
    folder = Path(payloads[0]["transcript_path"]).with_name(payloads[0]["session_id"])
    folder.mkdir()
    shutil.copy(RECORDINGS / "gemini/subagent/1b36181a-806a-47b0-9a2d-1e7a8af6cc44.jsonl", folder)
    tokens = play("gemini/subagent", tmp_path)["tokens"]
    assert (tokens["output"], tokens["context"]) == (5 * 42, 10158)
