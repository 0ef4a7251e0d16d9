import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from hud.base import paths
from hud.base.errors import HudError
from hud.feed.ingest import ingest_pending, tidy
from hud.history import schema
from hud.history.database import Database
from hud.history.replay import Replay
from hud.history.store import CallFilter, History
from tests.sessions import RECORDINGS, Claude, recording, report_of, spool
from tests.support import hud, hud_json, write_config

FORMATS = sorted(Path(__file__).parent.glob("format-*.sql"))


def ids():
    return [row["session"] for row in hud_json("sessions")]


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(str(p.relative_to(RECORDINGS)) for p in RECORDINGS.glob("*/*")))
def test_a_replay_ends_as_the_live_view_did(name, tmp_path):
    for payload in recording(name, tmp_path):
        spool(payload, name.split("/")[0])
        ingest_pending()
    with History() as live, Replay(live, session := live.find(None), speed=5) as replay:
        while not replay.finished:
            replay.advance(0.1)
        assert replay.history.session(session.id) == session
        for rows in ("calls", "turns", "runs", "context_curve"):
            assert list(getattr(replay.history, rows)(session.id)) == list(getattr(live, rows)(session.id))


def test_a_paused_replay_stands_still(claude):
    claude.prompt()
    claude.send("Stop", after=2)
    ingest_pending()
    with History() as live, Replay(live, live.find(None)) as replay:
        replay.paused = True
        assert not replay.advance(5)
        replay.paused = False
        replay.advance(1)
        assert replay.history.session(claude.session).status == "working"
        replay.advance(2)
        assert replay.history.session(claude.session).status == "idle"


@pytest.mark.parametrize(
    ("only", "numbers"),
    [
        (CallFilter("MAKE"), [1]),
        (CallFilter('"50%"'), [2]),
        (CallFilter("%"), [2]),
        (CallFilter("summary"), []),
        (CallFilter("世界"), [1]),
        (CallFilter(statuses=("failed",)), [2]),
        (CallFilter(tool="read"), [3]),
        (CallFilter(file="src/a"), [3]),
    ],
)
def test_filters(claude, only, numbers):
    claude.call("make", output="Grüße 世界")
    claude.call('echo "50%"', failed=True)
    claude.finish(claude.start("Read", file_path=f"{claude.project}/src/a.py"))
    ingest_pending()
    with History() as history:
        assert [call.number for call in history.calls(claude.session, only)] == numbers


@pytest.mark.slow
def test_sessions_that_wait_come_first_and_can_be_searched(project):
    waiting, working, idle = (Claude(project, name) for name in ("waiting", "working", "idle"))
    waiting.start(command="deploy")
    waiting.send("PermissionRequest", tool_name="Bash", tool_input={"command": "deploy"})
    working.prompt("rename the parser")
    idle.send("SessionStart")
    assert ids() == ["waiting", "working", "idle"]
    assert [row["session"] for row in hud_json("sessions", "parser")] == ["working"]
    assert [row["session"] for row in hud_json("sessions", "deploy")] == ["waiting"]
    assert hud_json("report", "--session", "wo")["session"] == "working"
    assert "several sessions match" in hud("report", "--session", "w").stderr


@pytest.mark.slow
def test_old_sessions_go_and_then_the_oldest_until_the_rest_fits(project):
    for name, days in (("expired", 31), ("older", 3), ("newer", 2), ("live", 1)):
        claude = Claude(project, name)
        claude.now = time.time() - days * 86400
        for _ in range(150):
            claude.call(output="x" * 1000)
        if name != "live":
            claude.send("SessionEnd")
    ingest_pending()
    tidy()
    assert ids() == ["live", "newer", "older"]
    size = Path(paths.state("history.db")).stat().st_size
    write_config(f"[history]\nmax_mb = {size * 0.85 / 1e6}\n")
    tidy()
    assert ids() == ["live", "newer"]
    assert Path(paths.state("history.db")).stat().st_size < size * 0.85


def test_history_is_pruned_too_when_an_agent_is_killed(project):
    expired = Claude(project, "expired")
    expired.now -= 31 * 86400
    expired.send("SessionEnd")
    with subprocess.Popen(["sleep", "60"]) as agent:
        Claude(project, "killed", pid=agent.pid).prompt()
        assert ids() == ["killed", "expired"]
        agent.kill()
    assert ids() == ["killed"]


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_database_is_set_aside_and_work_goes_on(claude, offset):
    claude.call("before")
    ingest_pending()
    path = Path(paths.state("history.db"))
    wreck = path.read_bytes()[:offset].ljust(path.stat().st_size, b"\xab")
    path.write_bytes(wreck)
    claude.call("after")
    done = hud("report")
    (aside,) = (copy for copy in path.parent.glob("*.damaged-*") if not copy.name.endswith(("-wal", "-shm")))
    assert (done.returncode, aside.read_bytes()) == (0, wreck)
    assert str(aside) in done.stderr
    report = report_of()
    assert ([tool["summary"] for tool in report["tools"]], report["alerts"][0]["kind"]) == (
        ["after"],
        "history",
    )


def test_a_newer_database_is_refused_and_untouched(claude):
    ingest_pending()
    path = Path(paths.state("history.db"))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    claude.prompt()
    done = hud("report")
    assert (done.returncode, path.read_bytes()) == (1, before)
    assert "newer hud" in done.stderr
    assert list(Path(paths.state("spool")).iterdir())


def load(dump):
    Path(paths.state()).mkdir(parents=True)
    with closing(sqlite3.connect(paths.state("history.db"))) as connection:
        connection.executescript(dump.read_text())


@pytest.mark.slow
@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
def test_every_released_format_opens_whole(dump):
    load(dump)
    assert len(FORMATS) == len(schema.STEPS)
    exported = hud_json("export")
    assert [tool["status"] for tool in exported["tools"]] == ["ok"] * 6
    assert (exported["tokens"]["context"], len(exported["hook_runs"]), len(exported["turns"])) == (
        13674,
        8,
        1,
    )
    assert len(exported["alerts"]) == 3
    with History() as stored, Replay(stored, session := stored.find(None), speed=1e9) as replay:
        replay.advance(1)
        assert len(replay.history.calls(session.id)) == 6


def test_a_migration_is_applied_whole_or_not_at_all(monkeypatch):
    load(FORMATS[0])
    released = schema.STEPS
    monkeypatch.setattr(
        Database, "steps", (*released, "ALTER TABLE notes ADD extra; SELECT no_such_function()")
    )
    with pytest.raises(HudError):
        History()
    monkeypatch.setattr(Database, "steps", (*released, "ALTER TABLE notes ADD extra"))
    with History() as history:
        assert history.database.value("PRAGMA user_version") == len(released) + 1
        assert history.find(None).calls == 6
