import argparse
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hud.base import paths
from hud.cli import report as report_command
from hud.feed import spool as reader
from hud.feed.ingest import ingest_pending
from hud.history.export import activities, document, otlp, table
from hud.history.store import History
from hud.history.turn_time import TurnTimer
from hud.services.session_report import spending_of
from hud.state.alerts import AlertSettings
from tests.sessions import RECORDINGS, Claude, recording, report_of, spool
from tests.support import capture, hud, wait_until, write_config

NAMES = sorted(str(path.relative_to(RECORDINGS)) for path in RECORDINGS.glob("*/*"))
WRONG = [
    None,
    7,
    -1,
    2**70,
    1e308,
    True,
    "",
    "a\0b",
    "\ud83d",
    [],
    [None],
    {},
    {"text": 1},
    "9999-12-31T23:59:59Z",
]


@pytest.mark.parametrize(
    "bad",
    [
        b"",
        b"not json",
        b"[]",
        b"\xff\xfe",
        b'{"session_id": "session-1", "hook_ev',
        b'{"session_id": 1}',
        b"[" * 10**5,
    ],
    ids=range(7),
)
def test_malformed_input_is_counted_and_the_next_event_is_unaffected(claude, bad):
    capture(bad)
    ingest_pending()
    claude.start(command="make")
    report = report_of()
    assert (report["unread"], len(report["tools"])) == ({"malformed": 1}, 1)
    assert [alert["kind"] for alert in report["alerts"]] == ["events_malformed"]


def test_unknown_events_and_fields_are_harmless(claude):
    claude.send("SomethingNew", novelty={"a": 1})
    claude.start(command="make", extra={"novelty": [1]})
    report = report_of()
    assert (report["unread"], report["alerts"], len(report["tools"])) == ({"unknown": 1}, [], 1)


def test_a_string_cut_inside_an_emoji_still_shows(claude):
    claude.start(command="echo \ud83d")
    assert report_of()["tools"][0]["summary"] == "echo ?"


@pytest.mark.slow
def test_an_oversized_event_is_listed_with_its_size(claude):
    claude.send("PostToolUse", tool_name="Bash", tool_response="x" * 70_000_000)
    report = report_of()
    assert report["tools"] == []
    assert "70 MB" in report["alerts"][0]["text"]


def test_a_file_still_being_written_waits_and_an_abandoned_one_is_counted(claude):
    claude.prompt()
    path = spool(claude.payload("Stop"))
    path.write_bytes(path.read_bytes()[:-9])
    assert (report_of()["unread"], path.exists()) == ({}, True)
    os.utime(path, (1, 1))
    assert (report_of()["unread"], path.exists()) == ({"malformed": 1}, False)


@pytest.mark.parametrize(
    "broken",
    [
        "hud.agents.claude_style.decode._tool_events",
        "hud.agents.claude_style.usage._response",
        "hud.state.calls.start",
    ],
)
def test_a_bug_of_ours_is_pinned_and_holds_up_no_later_event(claude, monkeypatch, broken):
    monkeypatch.setattr(broken, lambda *_: 1 / 0)
    claude.prompt()
    claude.start(command="make")
    claude.used("message", 100)
    claude.send("Stop")
    report = report_of()
    assert (report["status"], report["alerts"][0]["kind"]) == ("idle", "internal_error")
    assert "ZeroDivisionError" in report["alerts"][0]["text"]


def test_two_registrations_do_not_double_events(claude):
    for prompt in ("one", "two"):
        for origin in ("", "plugin"):
            capture(claude.payload("UserPromptSubmit", prompt=prompt), origin=origin)
            ingest_pending()
    with History() as history:
        assert [turn.prompt for turn in history.turns(claude.session)] == ["one", "two"]


def test_a_transcript_that_is_a_fifo_does_not_hang_the_reader(claude):
    os.mkfifo(claude.transcript)
    claude.prompt()
    assert report_of()["status"] == "working"


def test_half_a_transcript_row_waits_for_the_rest(claude):
    claude.prompt()
    claude.used("message", 100)
    row = claude.transcript.read_bytes()
    claude.transcript.write_bytes(b"garbage\r\n\n" + row[:40])
    assert report_of()["tokens"]["input"] is None
    claude.transcript.write_bytes(b"garbage\r\n\n" + row)
    assert report_of()["tokens"]["input"] == 100


def test_a_broken_config_is_named_and_loses_nothing(claude):
    config = write_config("[history]\nprompts = 'no'\n")
    claude.start(command="make")
    done = hud("report")
    assert done.returncode == 1
    assert all(part in done.stderr for part in (str(config), "history.prompts", "true or false"))
    config.unlink()
    assert len(report_of()["tools"]) == 1


def test_a_reader_that_dies_between_storing_and_removing_doubles_nothing(claude, monkeypatch):
    claude.prompt()
    with monkeypatch.context() as patch:
        patch.setattr(reader.Spool, "remove", lambda self, names: [sys.exit() for _ in names])
        with pytest.raises(SystemExit):
            ingest_pending()
    ingest_pending()
    with History() as history:
        assert len(history.turns(claude.session)) == 1


@pytest.mark.slow
def test_killing_the_reader_at_random_loses_and_doubles_nothing(claude):
    for number in range(600):
        claude.prompt(str(number))  # unlike a call, a prompt has no id to hide a doubling
        claude.hook_ran("h.sh", stdout="{}")
    slow_reader = "from hud.feed import ingest, spool; spool.BATCH_EVENTS = 7; ingest.ingest_pending()"
    chance, kills = random.Random(1), 0
    while (left := len(os.listdir(paths.state("spool")))) and kills < 15:
        with subprocess.Popen([sys.executable, "-c", slow_reader]) as process:
            while len(os.listdir(paths.state("spool"))) == left and process.poll() is None:
                time.sleep(0.001)
            time.sleep(chance.random() * 0.01)
            process.kill()
            kills += 1
    assert kills > 1
    assert report_of()["hooks"][0]["runs"] == 600
    with History() as history:
        assert [turn.prompt for turn in history.turns(claude.session)] == list(map(str, range(600)))


def test_a_log_is_deleted_once_its_agent_is_gone(project):
    log = Path(paths.state("logs", "run1.log"))
    with subprocess.Popen(["sleep", "60"]) as agent:
        spool(Claude(project).payload("SessionStart"), pid=agent.pid, run="run1")
        log.parent.mkdir()
        log.write_text("a line\n")
        ingest_pending()
        assert log.exists()
        agent.kill()
    wait_until(lambda: ingest_pending() or not log.exists())


def damaged(value, chance, rate):
    if chance.random() < rate:
        return chance.choice(WRONG)
    if isinstance(value, dict):
        return {key: damaged(item, chance, rate) for key, item in value.items() if chance.random() > rate}
    return [damaged(item, chance, rate) for item in value] if isinstance(value, list) else value


def mangled(values, chance):
    """Lines of JSON: shuffled, repeated, mistyped and cut."""
    values = values + chance.choices(values, k=3) if values else []
    if chance.random() < 0.6:
        chance.shuffle(values)
    rate = chance.choice([0, 0.01, 0.05])
    lines = (json.dumps(damaged(value, chance, rate)).encode() for value in values)
    return [line[: chance.randrange(len(line))] if chance.random() < rate else line for line in lines]


@pytest.mark.slow
@settings(
    max_examples=int(os.environ.get("HUD_TEST_EXAMPLES", "120")), suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(NAMES), st.integers())
def test_mangled_recordings_never_crash_a_decoder_or_the_reducer(monkeypatch, project, name, seed):
    Claude(project).configure(PreToolUse=["a.sh", "b.sh"], PostToolUse=["c.sh"])
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("HUD_DIR", f"{folder}/state")
        payloads = recording(name, folder)
        for path in sorted(Path(folder).rglob("*.jsonl")):
            records = [json.loads(line) for line in path.read_bytes().split(b"\n") if line]
            path.write_bytes(b"\n".join([*mangled(records, chance), b""]))
        for line in mangled(payloads, chance):
            spool(line, name.split("/")[0], at=time.time() + chance.choice([0, 0, 1]))
            if chance.random() < 0.2:
                ingest_pending()
        ingest_pending()
        assert not os.listdir(paths.state("spool"))
        with History() as history:
            for row in history.sessions():
                session = history.session(row.id)
                exported = document.whole(history, session, AlertSettings(), spending_of(history, session))
                assert len(list(exported["tools"])) == session.calls
                assert "internal_error" not in session.notices, session.notices
                assert report_command.run(argparse.Namespace(session=row.id, json=False)) == 0
                for export in (table, otlp):
                    export.write(history, session, io.StringIO())
                assert all(item.start <= item.end for item in activities.activities(history, session))
                for turn in history.turns(row.id):
                    assert min(TurnTimer(history).split(session, turn, time.time())[:4]) >= 0
