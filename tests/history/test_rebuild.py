"""Events are the record. All else is made from them again when it is damaged or out of date."""

import hashlib
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from hud.base import paths
from hud.events import AnyEvent
from hud.feed.ingest import ingest_pending
from hud.history import journal, schema
from hud.history.store import History
from hud.state import reducer
from hud.state.changes import RowChanges
from hud.state.model import Session
from tests.sessions import Claude, report_of
from tests.support import hud, hud_json
from tests.timed import NAMES, TimedRecording

COLUMNS = [
    ("sessions", "state"),
    ("sessions", "glance"),
    *((table, "data") for table in schema.PROJECTION_TABLES),
]
WRECKS = {"cut": "substr({}, 1, 20)", "bytes": "x'ff00fe'", "another shape": "'[[7]]'"}


def execute(statement, *values):
    with closing(sqlite3.connect(paths.state("history.db"), isolation_level=None)) as connection:
        return connection.execute(statement, values).fetchall()


def projections():
    tables = {table: sorted(execute(f"SELECT * FROM {table}")) for table in schema.PROJECTION_TABLES}
    return tables | {"sessions": execute("SELECT key, status, glance, state FROM sessions")}


@pytest.fixture
def two_sessions(project):
    healthy = Claude(project, "healthy")
    hurt = Claude(project, "hurt")
    hurt.configure(PreToolUse=["slow.sh"])
    for claude in (healthy, hurt):
        claude.prompt("Build it")
        claude.used("message", 1000)
        claude.send("SubagentStart", agent_id="helper", agent_type="Explore")
        claude.hook_ran("slow.sh", call=claude.call("make")["tool_use_id"])
    ingest_pending()
    return healthy, hurt


@pytest.mark.slow
@pytest.mark.parametrize("wreck", WRECKS)
@pytest.mark.parametrize(("table", "column"), COLUMNS)
def test_a_damaged_row_is_made_again(two_sessions, table, column, wreck):
    before = hud_json("export", "--session", "hurt")
    owner = "key" if table == "sessions" else "session"
    assert execute(
        f"UPDATE {table} SET {column} = {WRECKS[wreck].format(column)} WHERE {owner} = 2 RETURNING 1"
    )
    assert json.loads(hud("statusline", "--json").stdout)["context"] == 1000
    assert hud_json("export", "--session", "hurt") == before


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [("sessions",), ("sessions", "make"), ("doctor",), ("hooks",), ("purge", "--session", "hurt", "--yes")],
    ids=" ".join,
)
def test_commands_and_other_sessions_go_on_past_damage_everywhere(two_sessions, command):
    healthy, hurt = two_sessions
    for table, column in [*COLUMNS, ("events", "batch"), ("tails", "memory")]:
        execute(
            f"UPDATE {table} SET {column} = x'ff00fe' WHERE {'key' if table == 'sessions' else 'session'} = 2"
        )
    for claude in two_sessions:
        claude.call("make again")
    done = hud(*command)
    assert (done.stderr, bool(done.stdout)) == ("", True)
    assert [tool["summary"] for tool in report_of(healthy.session)["tools"]] == ["make", "make again"]
    if command[0] != "purge":
        report = report_of(hurt.session)
        assert ([tool["summary"] for tool in report["tools"]], report["unread"]) == (
            ["make again"],
            {"damaged": 1},
        )


def test_an_event_of_a_newer_hud_is_skipped_counted_and_kept(two_sessions):
    newer = '{"type":"Teleported","at":1.0,"to":"x"}'
    execute("UPDATE events SET batch = '[' || ? || ',' || substr(batch, 2) WHERE session = 2", newer)
    execute("UPDATE sessions SET projection = 1")
    report = report_of("hurt")
    assert ([tool["status"] for tool in report["tools"]], report["unread"]) == (["ok"], {"unknown": 1})
    assert newer in execute("SELECT batch FROM events WHERE session = 2")[0][0]


def test_a_fix_to_the_reducer_reaches_old_sessions(two_sessions, monkeypatch):
    monkeypatch.setattr("hud.state.turns.TITLE_LENGTH", 5)
    ingest_pending()
    with History() as history:
        assert [row.title for row in history.sessions()] == ["Build it"] * 2
    monkeypatch.setattr(reducer, "VERSION", reducer.VERSION + 1)
    ingest_pending()
    with History() as history:
        assert [row.title for row in history.sessions()] == ["Build"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_rows_saved_event_by_event_are_those_of_a_rebuild(name, tmp_path):
    """So nothing that the reducer changes is left unsaved, in a process that remembers it or not."""
    recording = TimedRecording(name, tmp_path)
    for number, piece in enumerate(recording.as_it_happened()):
        recording.deliver([piece])
        if number % 2:
            journal._remembered.clear()
        ingest_pending()
    saved = projections()
    execute("UPDATE sessions SET projection = 1")
    ingest_pending()
    assert projections() == saved


def test_the_version_goes_up_with_what_the_reducer_makes():
    digest = hashlib.sha256()
    for line in (Path(__file__).parent / "events.jsonl").read_bytes().splitlines():
        stored = json.loads(line)
        session = Session("id", stored["agent"], started_at=0)
        changes = RowChanges()
        for event in msgspec.convert(stored["events"], list[AnyEvent]):
            reducer.apply(session, changes, event)
        digest.update(
            msgspec.json.encode(
                [session, changes.calls, changes.turns, changes.actors, changes.runs, changes.responses]
            )
        )
    advice = "raise reducer.VERSION, unless no release has had it yet, and put both new values here"
    assert (reducer.VERSION, digest.hexdigest()[:16]) == (5, "c8c6af082a9551d8"), advice
