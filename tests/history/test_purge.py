"""What was purged stays gone, and a purge works when little else does."""

import json
import os
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from hud.base import audit, paths
from hud.feed.ingest import ingest_pending, tidy
from hud.history import relocation
from hud.history.store import History
from tests.disks import fill
from tests.history.test_privacy import all_we_wrote
from tests.sessions import Claude, recording, report_of, spool
from tests.support import hud, hud_json, write_config

SCOPES = pytest.mark.parametrize("scope", [["--session", "session-1"], ["--project"], []], ids=str)
BROKEN = ["[history]\nday = 3\n", "[guard]\nsecret_path = []\n", "not TOML"]


def purge(*scope):
    done = hud("purge", *scope, "--yes")
    assert done.returncode == 0, done.stderr


def work(claude, words):
    claude.prompt(words)
    claude.call(f"echo {words}", output=words)
    claude.hook_ran("rules.sh", event="SessionStart", stdout=words)
    claude.used(f"{claude.session} {claude.turn}", 1000)


@pytest.mark.slow
@SCOPES
@pytest.mark.parametrize("stored", [True, False], ids=["stored", "pending"])
def test_a_session_that_goes_on_brings_back_nothing(claude, scope, stored):
    work(claude, "old-words")
    if not stored:
        write_config(BROKEN[0])
    purge(*scope)
    write_config("")
    work(claude, "new-words")
    assert report_of()["tokens"]["input"] == 1000
    assert b"old-words" not in all_we_wrote()
    assert [run["command"] for run in hud_json("export")["hook_runs"]] == ["rules.sh"]


@pytest.mark.slow
@SCOPES
def test_nor_does_a_transcript_that_was_not_known_at_the_time(claude, scope):
    claude.prompt()
    main = claude.transcript
    claude.transcript = main.with_suffix("") / "subagents/agent-a1.jsonl"
    claude.transcript.parent.mkdir(parents=True)
    claude.hook_ran("rules.sh", event="SessionStart", stdout="old-words")
    purge(*scope)
    claude.now = time.time()
    claude.hook_ran("rules.sh", event="SessionStart", stdout="new-words")
    claude.transcript = main
    claude.send("SubagentStop", agent_id="a1", agent_type="helper")
    ingest_pending()
    assert (b"old-words" in all_we_wrote(), b"new-words" in all_we_wrote()) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["claude/subagent", "claude/user-hooks", "gemini/subagent", "codex/subagent"]
)
def test_a_recorded_session_is_not_read_again(name, tmp_path):
    agent, payloads = name.partition("/")[0], recording(name, tmp_path)
    for payload in payloads:
        spool(payload, agent)
    session = report_of()["session"]
    purge("--session", session)
    if agent == "gemini":  # it writes a message again whenever it adds to it
        path = Path(payloads[0]["transcript_path"])
        path.write_bytes(path.read_bytes() * 2)
    for payload in payloads:
        if payload["hook_event_name"] in ("SessionStart", "SubagentStart"):
            spool(payload, agent)
    exported = hud_json("export", "--session", session)
    assert (exported["tokens"]["input"], exported["tools"], exported["hook_runs"]) == (None, [], [])


def test_the_unread_part_of_a_runs_log_goes_too(claude):
    def log_hook(command):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 1))
        with log.open("a") as file:
            file.write(f"{stamp} [DEBUG] Hooks: Stop [{command}] finished with status 0 (5ms)\n")
        spool(claude.payload("Stop"), run=log.stem)

    log = Path(paths.state("logs", f"{os.getpid()}xa.log"))
    log.parent.mkdir(parents=True)
    log_hook("old-words")
    write_config(BROKEN[0])
    purge("--session", claude.session)
    write_config("")
    log_hook("new-words")
    assert [hook["command"] for hook in report_of()["hooks"]] == ["new-words"]
    assert b"old-words" not in all_we_wrote()


def test_a_session_that_expired_is_resumed_from_where_it_ended(claude):
    claude.now -= 40 * 86400
    work(claude, "old-words")
    claude.send("SessionEnd")
    ingest_pending()
    tidy()
    claude.now = time.time()
    work(claude, "new-words")
    assert report_of()["tokens"]["input"] == 1000
    assert b"old-words" not in all_we_wrote()


def test_a_tombstone_names_nothing(claude):
    work(claude, "old-words")
    purge("--project")
    assert claude.session.encode() not in all_we_wrote()
    assert os.fsencode(claude.project) not in all_we_wrote()


def two_sessions(project):
    """One to purge and one to keep, each partly stored and partly in the spool."""
    (elsewhere := project.parent / "elsewhere").mkdir()
    sessions = {"old-words": Claude(project), "other-words": Claude(elsewhere, "other")}
    for words, claude in sessions.items():
        for _ in range(40):
            claude.call(f"echo {words}", output=f"{words} " * 90)
        where = {"session": claude.session, "project": str(claude.project)}
        audit.append(audit.Entry(time.time(), "guard", command=words, **where))
    ingest_pending()
    for words, claude in sessions.items():
        claude.call(f"echo {words}")


def assert_only_the_other_is_left(scope):
    assert b"old-words" not in all_we_wrote()
    assert [(row["session"], row["calls"]) for row in hud_json("sessions")] == (
        [("other", 41)] if scope else []
    )
    assert [entry.command for entry in audit.read()] == (["other-words"] if scope else [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scope", "settings"), list(zip([["--session", "sess"], ["--project"], []], BROKEN, strict=True))
)
def test_broken_settings_do_not_stop_it(project, scope, settings):
    two_sessions(project)
    write_config(settings)
    purge(*scope)
    write_config("")
    assert_only_the_other_is_left(scope)


@pytest.mark.needs("mount")
@SCOPES
@pytest.mark.parametrize("hud_is_open", [False, True])
def test_a_full_disk_does_not_stop_it(project, small_disk, scope, hud_is_open):
    with ExitStack() as stack:
        reader = stack.enter_context(History()) if hud_is_open else None  # it keeps all in the journal
        two_sessions(project)
        fill(small_disk)
        purge(*scope)
        assert os.statvfs(small_disk).f_bavail * 4096 > 100_000
        if reader:
            assert [row.id for row in reader.sessions()] == (["other"] if scope else [])
    (small_disk / "filler").unlink()
    assert_only_the_other_is_left(scope)
    assert not list(small_disk.parent.glob("hud-*"))


@pytest.mark.slow
@pytest.mark.parametrize("original", ["still there", "gone"])
def test_a_move_that_was_cut_short_is_completed(claude, tmp_path, monkeypatch, original):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    claude.call("make")
    before = json.dumps(hud_json("export"))
    path = paths.state("history.db")
    with relocation.copy_of(path) as copy:
        os.symlink(copy, f"{path}.moving")
        if original == "gone":
            relocation.discard(path)
    assert json.dumps(hud_json("export")) == before
    assert not list(tmp_path.glob("hud-*"))
