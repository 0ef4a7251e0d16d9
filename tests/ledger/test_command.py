"""`hud usage`."""

import csv
import os
import subprocess
import sys

import pytest

from tests.ledger.transcripts import NOON, Transcript
from tests.support import hud, hud_json

HOUR = 3600


@pytest.fixture
def log():
    """Requests at 18:20 and 18:40 UTC on 31 March, a Tuesday, and a week later."""
    log = Transcript(now=NOON + 27 * 24 * HOUR + 6 * HOUR + 1200)
    log.respond("m1", 1)
    log.now += 1200
    log.respond("m2", 10)
    log.now += 7 * 24 * HOUR
    log.respond("m3", 100)
    return log


def inputs(*arguments, zone="UTC"):
    rows = hud_json("usage", *arguments, env=os.environ | {"TZ": zone})["rows"]
    return {row["key"]: row["input"] for row in rows}


def test_a_request_belongs_to_its_own_day_in_the_users_zone(log):
    assert inputs() == {"2026-03-31": 11, "2026-04-07": 100}
    assert inputs(zone="IST-5:30") == {"2026-03-31": 1, "2026-04-01": 10, "2026-04-08": 100}
    assert inputs("--by", "Week") == {"2026-03-30": 11, "2026-04-06": 100}
    assert inputs("--by", "month") == {"2026-03": 11, "2026-04": 100}


def test_until_counts_its_day_or_month_whole(log):
    assert inputs("--by", "agent", "--until", "2026-03-31") == {"claude": 11}
    assert inputs("--by", "agent", "--since", "2026-04", "--until", "2026-04") == {"claude": 100}
    assert inputs("--by", "agent", "--since", "2026-03-31T18:35") == {"claude": 110}
    assert inputs("--since", "Today") == {}


def test_one_session_or_this_project_can_be_chosen(log, project):
    Transcript("other", cwd=project).respond("m4", 7)
    assert inputs("--by", "session", "--session", "oth") == {"other": 7}
    assert inputs("--by", "session", "--here") == {"other": 7}


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--since", "soon"], "give an age such as"),
        (["--until", "9999-12-31"], "give an age such as"),
        (["--since", "2026-02", "--until", "2026-01"], "swap them"),
        (["--session", "nothing"], "no session matches"),
    ],
)
def test_a_mistake_gets_its_remedy(arguments, remedy):
    done = hud("usage", *arguments)
    assert done.returncode
    assert remedy in done.stderr


def test_the_table_marks_estimates_and_never_shows_unpriced_as_zero(log):
    log.respond("m4", 1234, 0, model="home-made")
    lines = hud("usage", "--by", "model").stdout.splitlines()
    assert lines[1].split()[-1].startswith("~$")
    assert lines[2].split() == ["home-made", "1,234", "0", "0", "0", "unpriced"]
    assert lines[3].endswith("+")
    assert "leaves out 1,234 tokens that have no price (home-made)" in lines[-1]


def test_foreign_text_is_no_formula_and_no_escape():
    Transcript().respond("m1", model="=cmd()\x1b[2J")
    [row] = csv.DictReader(hud("usage", "--by", "model", "--csv").stdout.splitlines())
    assert (row["key"], row["cost_usd"]) == ("'=cmd()␛[2J", "")
    assert "\x1b" not in hud("usage", "--by", "model").stdout


def test_with_no_logs_it_says_so():
    assert hud("usage").stdout.startswith("No usage yet")
    assert hud_json("usage")["total"]["cost_usd"] is None
    Transcript().write("{torn\n")
    assert "1 line of the logs could not be read" in hud("usage").stdout


def test_a_repeat_loads_no_reader(log):
    hud("usage")
    command = [sys.executable, "-X", "importtime", "-m", "hud", "usage"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert [
        name for name in ("past_reader", "hud.state.reducer", "textual", "zstandard") if name in loaded
    ] == []
