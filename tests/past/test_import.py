"""Sessions that no hook told of are listed, opened and imported from the clients' logs."""

import json
import os
from pathlib import Path

import pytest
import zstandard

from hud.base import paths
from hud.base.privacy import Privacy
from hud.feed import importing
from hud.feed.ingest import ingest_pending, tidy
from hud.history import retention
from hud.history.store import History
from hud.services import past, sessions
from tests.history.test_privacy import all_we_wrote
from tests.past.logs import DAY, Log, imported, listed, opened
from tests.sessions import RECORDINGS, Claude, report_of
from tests.support import hud, hud_json, write_config


def prompts(report):
    return [turn["prompt"] for turn in report["turns"]]


def test_with_no_set_up_a_session_is_listed_and_what_is_unread_is_unknown(project):
    (project / "web").mkdir()
    log = Log(project / "web")
    log.turn("Fix the login")
    log.add({"type": "custom-title", "customTitle": "Login"})
    before = log.path.read_bytes()
    [row] = hud_json("sessions")
    assert (row["title"], row["name"], row["status"]) == ("Fix the login", "Login", "ended")
    assert (row["turns"], row["calls"], row["recorded"]) == (None, None, False)
    assert row["resume"] == f"cd {project}/web && claude --resume s1"
    assert b"Fix the login" not in all_we_wrote()
    assert prompts(hud_json("report")) == ["Fix the login"]
    [read] = hud_json("sessions")
    assert (read["turns"], read["calls"], read["resume"]) == (1, 1, row["resume"])
    assert log.path.read_bytes() == before


def test_an_import_reads_only_what_is_new_and_may_be_kept(project):
    Log(project, "old", age=40 * DAY).turn("Old")
    Log(project, "last-week", age=7 * DAY).turn("Earlier")
    log = Log(project)
    log.turn("First")
    log.write('{"type": "torn')
    counts = {"read": 1, "up_to_date": 0, "too_old": 0, "no_room": 0, "failed": {}}
    assert hud_json("import", "--since", "2d") == counts
    assert imported() == past.Imported(read=1, up_to_date=1, too_old=1)
    assert imported() == past.Imported(up_to_date=2, too_old=1)
    log.write('"}\n')
    log.turn("Second")
    assert listed()["s1"].is_unread
    log.path.write_bytes(log.path.read_bytes().replace(b"First", b"XXXXX"))
    assert imported().read == 1
    assert prompts(opened("s1")) == ["First", "Second"]


def test_an_old_session_opens_and_is_not_kept(project):
    Log(project, age=40 * DAY).turn("old-words")
    for command in ("report", "export"):
        assert "old-words" in hud(command, "--session", "s").stdout
        assert b"old-words" not in all_we_wrote()


def test_retention_leaves_a_session_while_it_is_open(project):
    Log(project, age=40 * DAY).turn("old-words")
    with History() as history:
        past.refresh(history)
        past.read_whole(history, "s1")
        tidy()
        assert history.find("s1").turns == 1
        past.let_go()
        assert history.session("s1") is None


def test_an_import_costs_no_recorded_session_its_room(claude, project):
    claude.now -= DAY
    claude.prompt()
    claude.send("SessionEnd")
    ingest_pending()
    for number in range(6):
        log = Log(project, f"s{number}", age=1000 * (number + 1))
        for _ in range(40):
            log.turn("word " * 200)
    write_config("[history]\nmax_mb = 0.8\n")
    first = imported()
    assert first.read
    assert first.no_room
    assert imported() == past.Imported(up_to_date=first.read, no_room=first.no_room)
    assert opened("s5")["turns"]
    tidy()
    with History() as history:
        assert {"session-1", "s0"} <= {row.id for row in history.sessions()}


def test_a_run_that_is_killed_shows_nothing_alive_and_changes_nothing(project, monkeypatch):
    log = Log(project)
    for number in range(4):
        log.turn(f"Prompt {number}")
    whole = opened("s1")
    monkeypatch.setenv("HUD_DIR", str(project.parent / "second"))
    monkeypatch.setattr(importing, "SLICE_EVENTS", 3)

    def die(_):
        raise KeyboardInterrupt

    kills = 0
    with History() as history:
        past.refresh(history)
        while past.is_behind(history, "s1", os.getpid()):
            try:
                past.read_whole(history, "s1", die)
            except KeyboardInterrupt:
                kills += 1
                ingest_pending()
                [row] = history.sessions()
                assert (row.status, row.is_unread) == ("ended", True)
    assert kills > 3
    assert opened("s1") == whole


def test_a_session_that_is_half_removed_is_read_from_its_start(project, monkeypatch):
    log = Log(project)
    log.turn("One")
    log.turn("Two")
    whole = opened("s1")
    monkeypatch.setitem(retention._ROWS_AT_ONCE, "calls", 1)
    with History() as history:
        assert retention.shrink_imported(history.database, Privacy(days=0))
        assert [row.is_unread for row in history.sessions()] == [True]
        assert past.read_whole(history, "s1")
    assert opened("s1") == whole


def test_two_imports_at_once_double_nothing(project, monkeypatch):
    log = Log(project)
    log.turn("One")
    log.turn("Two")
    monkeypatch.setattr(importing, "SLICE_EVENTS", 3)
    with History() as history:
        past.refresh(history)
        past.read_whole(history, "s1", lambda _: opened("s1"))
    assert prompts(opened("s1")) == ["One", "Two"]


def test_a_session_that_still_runs_without_hooks_is_read_on(project):
    log = Log(project)
    log.prompt("Build it")
    call = log.request("make")
    report = opened("s1")
    assert (report["status"], report["tools"][0]["status"]) == ("ended", "unknown")
    log.result(call, "built")
    log.reply("Shall I push?")
    report = opened("s1")
    assert (report["status"], report["phase"], report["wants"]) == ("ended", None, None)
    assert [turn["outcome"] for turn in report["turns"]] == ["done"]
    assert [tool["status"] for tool in report["tools"]] == ["ok"]


@pytest.mark.parametrize("order", ["import first", "hooks first", "moved"])
def test_a_session_that_is_resumed_with_hooks_counts_once(project, order):
    log = Log(project)
    log.turn("Without hooks")
    if order != "hooks first":
        imported()
    if order == "moved":
        log.path = log.path.rename(log.path.parent.parent / log.path.name)
    claude = Claude(project, "s1")
    claude.transcript = log.path
    claude.send("SessionStart", source="resume")
    claude.prompt("With hooks")
    log.now = claude.now - 1
    log.prompt("With hooks", promptId="turn-1")
    ingest_pending()
    imported()
    report = opened("s1")
    assert prompts(report) == ["Without hooks", "With hooks"]
    assert (report["status"], len(report["tools"]), report["tokens"]["input"]) == ("working", 1, 20)
    assert not listed()["s1"].is_imported


def test_a_recorded_session_that_is_resumed_without_hooks_is_read_on(project):
    log = Log(project, age=DAY)
    claude = Claude(project, "s1")
    claude.transcript = log.path
    claude.now = log.now
    claude.prompt("With hooks")
    claude.send("SessionEnd")
    ingest_pending()
    log.now += 3600
    log.turn("Without hooks")
    assert [row["turns"] for row in hud_json("sessions", "without")] == [1]
    report = opened("s1")
    assert (report["status"], prompts(report)) == ("ended", ["With hooks", "Without hooks"])


def test_an_imported_session_does_not_displace_the_live_one(claude, project):
    claude.prompt("Live")
    ingest_pending()
    Log(project, age=10).turn("Later")
    imported()
    assert report_of()["session"] == "session-1"
    assert hud_json("statusline")["status"] == "working"


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("SECOND prompt", ["s1"]),
        ('say "é"', ["s1"]),
        ("in-an-output", ["s1"]),
        ("by-a-subagent", ["s1"]),
        ("s2", ["s2"]),
        ("input_tokens", []),
    ],
)
def test_a_search_finds_in_unread_sessions_what_it_would_in_history(project, words, found):
    log = Log(project, age=40 * DAY)
    log.turn("First")
    log.turn("Second prompt", command='say "é"', output="in-an-output")
    Log(project, name="s1/subagents/agent-a1.jsonl").request("echo by-a-subagent", isSidechain=True)
    Log(project, "s2").turn("Other")
    with History() as history:
        past.refresh(history)
        result = sessions.search(history, words, None, None, lambda: None)
    assert [row.id for row in result.matches] == found


def test_text_follows_the_settings(project):
    key = "ghp_" + "a1B2" * 9
    Log(project).turn(f"private-words {key}")
    assert listed()["s1"].title.startswith("private-words")
    assert key not in listed()["s1"].title
    write_config("[history]\nprompts = false\n")
    assert listed()["s1"].title == ""
    assert prompts(opened("s1")) == [""]
    assert b"private-words" not in all_we_wrote()


def test_a_setting_turns_it_off(project):
    Log(project).turn("Words")
    assert listed()
    write_config("[history]\nimport_logs = false\n")
    assert not listed()
    for command in (["import"], ["report", "--session", "s1"]):
        done = hud(*command)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


@pytest.mark.parametrize("suffix", ["", ".zst"])
def test_an_archived_rollout_opens_with_its_subagents(project, suffix):
    rollouts = list((RECORDINGS / "codex/subagent").glob("rollout-*.jsonl"))
    first = json.loads((RECORDINGS / "codex/subagent/hooks.jsonl").read_text().partition("\n")[0])
    archive = Path.home() / ".codex/archived_sessions"
    archive.mkdir(parents=True)
    for rollout in rollouts:
        content = rollout.read_bytes()
        (archive / f"{rollout.name}{suffix}").write_bytes(zstandard.compress(content) if suffix else content)
    assert listed()[first["session_id"]].title
    report = opened(first["session_id"])
    assert any(tool["subagent"] for tool in report["tools"])
    with History() as history:
        assert not past.read_whole(history, first["session_id"])
    assert not [name for name in os.listdir(paths.state()) if name.startswith("tmp")]


def test_a_log_that_the_client_has_deleted_is_not_listed(project):
    log = Log(project)
    log.turn("Words")
    assert listed()
    log.path.unlink()
    assert not listed()
