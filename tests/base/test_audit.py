import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from hud.base import audit, paths
from hud.base.audit import Entry, RuleCount
from hud.base.errors import HudError
from tests.guard.labelled import fake


def log():
    return Path(paths.state("audit.jsonl"))


def times():
    return [entry.time for entry in audit.read()]


def test_an_entry_comes_back_redacted_from_a_private_file():
    secret = fake("github")
    audit.append(Entry(1, "guard", "deny", command=f"a\n\ud83d {secret}", files=(secret,), reason=secret))
    [entry] = audit.read()
    assert (entry.command, entry.files) == ("a\n\ud83d [redacted]", ("[redacted]",))
    assert entry.user
    assert secret not in log().read_text()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (log(), log().parent)] == [0o600, 0o700]


@pytest.mark.parametrize("before", [980, 1980, 32 * audit.MAX_TEXT - 20])
def test_cutting_a_long_command_keeps_no_part_of_a_secret(before):
    audit.append(Entry(1, "guard", command=f"{'x' * before} {fake('github')} {'y' * 3000}"))
    [entry] = audit.read()
    assert len(entry.command) <= audit.MAX_TEXT + 1
    assert "ghp_" not in entry.command


def test_hooks_that_log_at_once_lose_nothing():
    script = "from hud.base.audit import *\nfor n in range(50): append(Entry(n, 'guard', command='x ' * 900))"
    writers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert sorted(times()) == sorted([*range(50)] * 4)


def test_a_full_log_becomes_the_older_one(monkeypatch):
    monkeypatch.setattr(audit, "MAX_FILE_BYTES", 1)
    for time in (1, 2, 3):
        audit.append(Entry(time, "guard"))
    assert times() == [2, 3]


@pytest.mark.parametrize(
    "damage",
    [
        b'{"v": 1, "time": 2, "ho',
        b"\xff\0\n\n[]\n",
        b"[" * 100_000,
        b'{"v": 1, "time": 2, "hook": "guard", "command": null}\n',
        b'{"v": 1, "time": 1e300, "hook": "guard"}\n',
    ],
    ids=range(5),
)
def test_a_damaged_line_costs_only_itself(damage):
    audit.append(Entry(1, "guard"))
    log().write_bytes(log().read_bytes() + damage)
    audit.append(Entry(3, "guard"))
    assert times() == [1, 3]


def test_a_log_saved_by_an_editor_reads_the_same():
    audit.append(Entry(1, "guard"))
    log().write_bytes(b"\xef\xbb\xbf" + log().read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert times() == [1]


def test_a_newer_format_is_refused_by_name():
    audit.append(Entry(1, "guard"))
    log().write_text('{"v": 2}\n')
    with pytest.raises(HudError, match="newer hud"):
        times()


def test_a_log_that_cannot_be_written_breaks_nothing():
    os.makedirs(log())
    audit.append(Entry(1, "guard"))
    assert list(log().iterdir()) == []


def test_decisions_are_counted_by_rule_with_overrides():
    runs = [("pass", ""), ("deny", "b"), ("ask", "a"), ("ask", "a"), ("ask", "a")]
    for time, (result, rule) in enumerate(runs):
        audit.append(Entry(time, "guard", result, rule))
    decisions = list(audit.read(decisions_only=True))
    assert len(decisions) == 4
    counts = audit.count_rules(decisions, went_on=lambda entry: entry.time < 3)
    assert counts == [RuleCount("a", denied=0, asked=3, overridden=1), RuleCount("b", 1, 0, 0)]


def test_purging_takes_only_what_was_named():
    for time, (session, project) in enumerate([("s", "/a"), ("t", "/a"), ("u", "/b")]):
        audit.append(Entry(time, "guard", session=session, project=project))
    assert (audit.purge(session="s"), times()) == (1, [1, 2])
    assert (audit.purge(project="/b"), times()) == (1, [1])
    assert (audit.purge(), times()) == (1, [])
