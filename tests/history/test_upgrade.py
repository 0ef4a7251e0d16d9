"""What the first release stored is redacted again, once.

That release wrote the files in state-1/. Each fake secret in them is replaced by `{{number:start:end}}`.
"""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hud.base import audit, files, paths
from hud.checkpoints.store import Store
from hud.feed.ingest import ingest_pending
from hud.history import redo_sessions
from tests.history.test_privacy import all_we_print, all_we_wrote
from tests.secrets.samples import Sample, make
from tests.support import hud, hud_json, write_config

SETTINGS = '[guard]\nsecret_paths = ["config/prod.yml"]\n'
PROJECT = "/srv/demo/shop"
PROJECTIONS = (
    "SELECT key, id, state FROM sessions",
    "SELECT session, id, data FROM calls",
    "SELECT session, number, data FROM turns",
    "SELECT session, number, data FROM runs",
    "SELECT session, key, data FROM responses",
)
SECRETS = [secret for kind in ("rsa", "url with /", "go") for secret in make(kind).secrets]
PLAIN = [f"plain-{number}" for number in "one two three four five six seven".split()]
EVERYTHING = Sample("", [*SECRETS, *PLAIN, *make("passphrase").secrets[1:]])


def written(name):
    text = (Path(__file__).parent / "state-1" / name).read_text().replace("{{label}}", "PRIVATE" + " KEY")
    return re.sub(r"\{\{(\d+):(\d+):(\d+)\}\}", lambda at: SECRETS[int(at[1])][int(at[2]) : int(at[3])], text)


@pytest.fixture(autouse=True)
def old_hud():
    """Its connection stays open, so all that it wrote is still in the journal."""
    write_config(SETTINGS)
    places = {
        "audit.jsonl": paths.state("audit.jsonl"),
        "log.json": Store.of(PROJECT).path("log.json"),
        "check-run.json": paths.state("checks", "v1", "0", "run-0"),
        "check-turn.json": paths.state("checks", "v1", "0", "turn-0"),
    }
    for name, path in places.items():
        files.private_dir(os.path.dirname(path))
        Path(path).write_text(written(name))
    with closing(sqlite3.connect(paths.state("history.db"), isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL;" + written("history.sql"))
        yield connection


def leaks():
    return EVERYTHING.leaks(all_we_wrote().decode(errors="replace"))


def without_text(value):
    """Its numbers and its shape."""
    if isinstance(value, str) and value[:1] in ("{", "["):
        return without_text(json.loads(value)) if value.startswith(('{"', '[{"')) else ""
    if isinstance(value, dict):
        return [without_text(item) for name, item in value.items() if name not in ("text", "preview")]
    if isinstance(value, list | tuple):
        return [without_text(item) for item in value]
    return "" if isinstance(value, str) else value


def record(connection):
    events = connection.execute("SELECT number, session, batch FROM events").fetchall()
    return without_text(events), connection.execute("SELECT path, session, offset FROM tails").fetchall()


def figures(connection):
    """Each number and status in the rows that are made from the record, by where it stands."""
    found = {}
    for query in PROJECTIONS:
        for session, id, data in connection.execute(query):
            row = json.loads(data)
            fields = row | row.get("timing", {}) | row.get("attribution", {})
            if "runs" in fields:
                fields["hook_runs"] = fields["runs"]  # as the first release called it
            fields.pop("went_on_by", None)  # stops a hook's live timer, and is in no report
            for name, value in fields.items():
                if isinstance(value, int | float) or name in ("status", "outcome"):
                    found[query, session, id, name] = value
    return found


def lost(before, connection):
    after = figures(connection)
    return {place: value for place, value in before.items() if after.get(place) != value}


@pytest.mark.slow
def test_no_old_byte_is_left_and_all_else_is(old_hud):
    record_before = record(old_hud)
    figures_before = figures(old_hud)
    assert set(PLAIN) - {piece for piece in PLAIN if piece.encode() in all_we_wrote()} == set()
    assert len(leaks()) > 500
    exported = hud_json("export", "--session", "session-1")
    assert leaks() == []
    assert EVERYTHING.leaks(all_we_print().decode()) == []
    assert record(old_hud) == record_before
    assert lost(figures_before, old_hud) == {}

    previews = {tool["summary"]: tool["preview"] for tool in exported["tools"]}
    assert previews["pytest -q"] == "3 passed"
    assert previews["cat .env|sort"] == "(not kept: it comes from a secret file)"
    assert previews["cat backup.yml"] == "passphrase: [redacted]"
    prompt = "Connect to postgres://app:[redacted]@db.invalid:5432/shop and keep going"
    assert exported["turns"][0]["prompt"] == prompt
    assert prompt in Path(Store.of(PROJECT).path("log.json")).read_text()
    assert [entry.command for entry in audit.read() if entry.hook == "guard"] == [
        "cat … > .env (text not kept)",
        "psql postgres://app:[redacted]@db.invalid:5432/shop",
        "ls",
    ]
    assert os.listdir(paths.state("checks", "v1", "0")) == ["turn-0"]


def test_it_is_done_once(monkeypatch):
    ingest_pending()
    monkeypatch.delattr(redo_sessions, "redact_session")
    with open(paths.state("audit.jsonl"), "a") as log:
        log.write(written("audit.jsonl"))
    ingest_pending()
    assert b"plain-four" in all_we_wrote()


@pytest.mark.slow
@pytest.mark.parametrize("changes", [1, 15, 22])
def test_a_kill_loses_nothing(old_hud, changes):
    record_before = record(old_hud)
    figures_before = figures(old_hud)
    code = f"""
import os
from hud.feed.ingest import Database, Ingester
database = Database()
def die_in_time(statement):
    if database.connection.total_changes >= {changes}:
        os.kill(os.getpid(), 9)
database.connection.set_trace_callback(die_in_time)
Ingester(database).run()
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == -signal.SIGKILL
    ingest_pending()
    assert leaks() == []
    assert record(old_hud) == record_before
    assert lost(figures_before, old_hud) == {}


def test_an_old_hud_that_is_still_open_can_store_no_more(old_hud):
    ingest_pending()
    with pytest.raises(sqlite3.IntegrityError, match="hud was upgraded"):
        old_hud.execute("INSERT INTO events (session, batch) VALUES (1, '[]')")


def test_it_waits_for_settings_that_can_be_read():
    write_config("[guard]\nsecret_path = []\n")
    refused = hud("export")
    assert (refused.returncode, refused.stdout) == (1, "")
    write_config(SETTINGS)
    assert "plain-four" not in hud("audit", "--json").stdout
    assert leaks() == []


def test_nothing_that_an_agent_waits_for_does_it(claude):
    claude.prompt()
    call = claude.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert hud("hook", "guard", input=json.dumps(call)).returncode == 0
    assert hud("statusline").stdout.startswith("working")
    assert b"plain-one" in all_we_wrote()
    ingest_pending()
    assert leaks() == []


def test_a_busy_checkpoint_store_is_done_later(old_hud, monkeypatch):
    monkeypatch.setattr("hud.history.redo_files._LOCK_WAIT", 0)
    with Store.of(PROJECT).locked():
        ingest_pending()
    assert leaks()
    old_hud.execute("UPDATE chores SET not_before = not_before - 61")
    ingest_pending()
    assert leaks() == []
