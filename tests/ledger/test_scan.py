"""Files as they really are: growing, replaced, torn, deleted, and also recorded by hooks."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hud.base import paths
from hud.feed import ingest, records, usage_scan
from hud.history.ledger import schema
from hud.history.store import History
from hud.services.usage import Usage
from tests.ledger.transcripts import NOON, Transcript, fresh_input, table
from tests.support import hud, hud_json, write_config

DAY = 86_400


def bytes_to_read():
    told = []
    with Usage() as usage:
        usage.refresh(told.append)
    return told[-1].total if told else 0


def recorded(claude, log, days_ago=0):
    """The session of that transcript, with one request, as its hooks tell of it."""
    claude.now = log.now = time.time() - days_ago * DAY - 100
    claude.session = log.session
    claude.transcript = log.path
    claude.prompt()
    log.respond(f"{log.session} m1", 100)
    claude.send("SessionEnd", after=5)


def test_a_second_run_reads_nothing_and_the_clients_files_stay_as_they_are():
    log = Transcript()
    log.respond("m1", 10)
    before = (log.path.read_bytes(), log.path.stat().st_mtime_ns)
    assert bytes_to_read() == len(before[0])
    assert bytes_to_read() == 0
    assert fresh_input() == {"s1": 10}
    assert (log.path.read_bytes(), log.path.stat().st_mtime_ns) == before


def test_only_the_new_end_of_a_file_is_read():
    log = Transcript()
    log.respond("m1", 10)
    log.prompt("x" * 1000)
    table()
    log.path.write_bytes(log.path.read_bytes().replace(b'"m1"', b'"m9"'))
    log.respond("m2", 1)
    assert fresh_input() == {"s1": 11}


@pytest.mark.parametrize("padding", [0, 5000])
def test_a_replaced_file_is_read_from_its_start_and_a_deleted_one_still_counts(padding):
    log = Transcript()
    log.prompt("x" * 1000)
    log.respond("m1", 10)
    table()
    log.path.write_text("")
    log.respond("m2", 1)
    log.prompt("y" * padding)
    assert fresh_input() == {"s1": 11}
    log.path.unlink()
    assert fresh_input() == {"s1": 11}


def test_a_file_as_an_editor_saves_it_gives_the_same():
    log = Transcript()
    log.respond("m1", 10)
    log.respond("m2", 1, message={"content": [{"type": "text", "text": "cut \ud83d"}]})
    log.path.write_bytes(b"\xef\xbb\xbf" + log.path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    answer = hud_json("usage")
    assert (answer["total"]["input"], answer["unreadable_lines"]) == (11, 0)


def test_lines_that_cannot_be_read_are_counted_once_and_stop_nothing(monkeypatch):
    monkeypatch.setattr(records, "MAX_EVENT", 2**18)
    log = Transcript()
    log.write(b'{"type":"assistant","mess\n\xff\xfe\0\n' + b'{"a":' * 50_000 + b"\n" + b"x" * 2**20 + b"\n")
    log.respond("m1", 10)
    log.respond("m2", "many")
    log.write('{"type":"assist')  # still being written
    os.mkfifo(log.path.with_name("pipe.jsonl"))
    log.path.with_name("folder.jsonl").mkdir()
    log.path.with_name("link.jsonl").symlink_to("nowhere")
    assert fresh_input() == {"s1": 10}
    assert "5 lines of the logs could not be read" in hud("usage").stdout


def test_a_run_that_is_killed_leaves_the_next_one_the_same_result():
    for number in range(6):
        Transcript(f"s{number}").respond(f"m{number}", 10)
    script = """
import os
from hud.feed import usage_scan
from hud.services.usage import Usage
usage_scan._SAVE_SECONDS = 0
Usage().refresh(lambda progress: progress.done * 2 >= progress.total and os.kill(os.getpid(), 9))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -signal.SIGKILL
    with Usage() as usage:
        assert usage.table("session").total.input == 30
    assert table().total.input == 60


def test_reading_logs_does_not_wait_for_the_historys_lock():
    Transcript().respond("m1", 10)
    with History() as history, usage_scan.files.locked(paths.state("lock")), history.database.transaction():
        assert fresh_input() == {"s1": 10}


def test_the_ledger_holds_no_text():
    log = Transcript()
    log.prompt("aardvark")
    blocks = [{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "aardvark"}}]
    log.respond("m1", message={"content": [{"type": "text", "text": "aardvark"}, *blocks]})
    table()
    assert b"aardvark" not in b"".join(path.read_bytes() for path in Path(paths.state()).glob("usage.db*"))


@pytest.mark.slow
@pytest.mark.parametrize("is_read_first", [False, True])
def test_a_session_that_is_recorded_and_logged_counts_once(claude, is_read_first):
    recorded(claude, Transcript())
    write_config(f"[history]\nimport_logs = {str(is_read_first).lower()}")
    assert hud_json("usage")["total"]["input"] == 100
    write_config("")
    total = hud_json("usage")["total"]
    assert (total["input"], total["requests"]) == (100, 1)


def test_with_import_off_only_recorded_sessions_count(claude):
    write_config("[history]\nimport_logs = false")
    Transcript("old").respond("m", 1)
    assert "import_logs is off" in hud("usage").stdout
    claude.prompt()
    claude.used("m1", 100)
    assert [row["key"] for row in hud_json("usage", "--by", "session")["rows"]] == [claude.session]


@pytest.mark.parametrize("has_log", [False, True])
def test_usage_outlives_retention(claude, has_log):
    log = Transcript()
    recorded(claude, log, days_ago=40)
    ingest.ingest_pending()
    ingest.tidy()
    with History() as history:
        assert history.session("s1") is None
    if has_log:
        os.unlink(schema.path())
    else:
        log.path.unlink()
    assert fresh_input() == {"s1": 100}


def test_a_damaged_ledger_is_set_aside_and_filled_again():
    Transcript().respond("m1", 10)
    table()
    Path(schema.path()).write_bytes(b"not a database" * 500)
    done = hud("usage", "--csv")
    assert "usage ledger was damaged" in done.stderr
    assert done.stdout.splitlines()[1].startswith('"2026-03-04",10,')


def test_the_ledger_of_a_newer_release_is_left_alone():
    table()
    with sqlite3.connect(schema.path()) as newer:
        newer.execute("PRAGMA user_version = 99")
    done = hud("usage")
    assert (done.returncode, "upgrade hud" in done.stderr) == (1, True)


def test_a_session_belongs_to_the_repository_that_it_began_in(project):
    (project / "src").mkdir()
    Transcript("s1", cwd=project / "src").respond("m1", 1)
    Transcript("s2", cwd=project / "gone", now=NOON + 10).respond("m2", 2)
    assert fresh_input("project") == {str(project): 1, str(project / "gone"): 2}
