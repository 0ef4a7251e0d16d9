"""What a row says of a call besides its summary."""

import subprocess
import sys

import pytest

from hud.agents import results
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.support import git


def only_call(claude):
    ingest_pending()
    with History() as history:
        [call] = history.calls(claude.session)
        return call


@pytest.mark.slow
def test_the_verdict_of_a_real_pytest_run(project):
    (project / "test_it.py").write_text("def test_a(): pass\ndef test_b(): pass\ndef test_c(): assert 0\n")

    def verdict(*flags):
        command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *flags]
        return results.verdict(subprocess.run(command, capture_output=True, text=True, check=False).stdout)

    assert verdict("--color=yes") == "1 failed"
    assert verdict("-q", "-k", "not test_c") == "2 passed"


def test_the_verdict_of_a_real_unittest_run(project):
    lines = [
        "import unittest",
        "class It(unittest.TestCase):",
        "    def test_good(self): pass",
        "    def test_skipped_good(self): self.skipTest('not here')",
        "    def test_wrong(self): self.fail()",
        "    def test_broken(self): raise OSError",
    ]
    (project / "test_it.py").write_text("\n".join(lines))

    def verdict(*flags):
        command = [sys.executable, "-m", "unittest", *flags]
        return results.verdict(subprocess.run(command, capture_output=True, text=True, check=False).stderr)

    assert verdict() == "2 failed"
    assert verdict("-k", "good") == "1 passed"


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ("Test Suites: 1 failed, 1 total\nTests:       2 failed, 7 passed, 9 total\n", "2 failed"),
        (" Test Files  3 passed (3)\n      Tests  12 passed (12)\n", "12 passed"),
        (
            "test result: ok. 4 passed; 0 failed\n" + "x\n" * 3000 + "test result: ok. 1 passed; 0 failed",
            "5 passed",
        ),
        ("  8 passing (2s)\n  1 failing\n", "1 failed"),
        ("abc123 Mend the 3 failed uploads\n", ""),
        ("Copied 3 files in 0.2s\nnone failed", ""),
    ],
)
def test_only_a_test_runners_summary_is_a_verdict(output, verdict):
    assert results.verdict(output) == verdict


def test_lines_are_counted_as_git_counts_them(project):
    (project / "app.py").write_text("-- a comment\nkept\n")
    git(project, "commit", "-qam", "Before")
    (project / "app.py").write_text("kept\n++ one\ntwo\n")
    added, removed, _ = git(project, "diff", "--numstat").split()
    assert results.line_counts(git(project, "diff")) == (int(added), int(removed)) == (2, 1)


def test_a_new_file_is_counted_whole_though_its_diff_is_cut(claude):
    content = "a line of some length\n" * 5000
    call = claude.start("Write", file_path="big.txt", content=content)
    claude.finish(call, {"type": "create", "content": content, "structuredPatch": []})
    assert (only_call(claude).added, only_call(claude).removed) == (5000, 0)


@pytest.mark.parametrize(
    ("tool", "arguments", "description"),
    [
        ("Bash", {"command": "make", "description": "Build\n it"}, "Build it"),
        (
            "mcp__db__run_sql",
            {"sql": "SELECT 1", "limit": 5, "password": "hunter2hunter2"},
            "run sql SELECT 1",
        ),
        ("Notes", {"body": "# Plan\n\nFirst this"}, "Plan"),
        ("WebFetch", {"url": "http://localhost/", "mode": "raw"}, ""),
    ],
)
def test_a_call_is_described_in_place_of_raw_arguments(claude, tool, arguments, description):
    claude.start(tool, **arguments)
    assert only_call(claude).description == description
