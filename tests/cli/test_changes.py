"""`hud changes`, `hud blame` and `hud checkpoint revert`, as a user types them."""

import json
import shlex

import pytest

from tests.checkpoints.support import picture, write
from tests.checkpoints.test_revert import TEXT, replace
from tests.checkpoints.test_review import work
from tests.support import hud, hud_json


@pytest.fixture
def worked(project):
    """Checkpoints 2 and 4 are the agent's, and 3 is the user's."""
    write(project, "a.txt", TEXT)
    write(project, ".gitignore", "__pycache__/\ndata/\n")
    write(project, "src/__pycache__/a.pyc")
    write(project, "data/precious.db")
    work(project, "first", lambda: replace(project, "a.txt", "line 2\n", "two \x1b[2J\n"))
    replace(project, "a.txt", "line 15\n", "mine\n")
    work(project, "second", lambda: replace(project, "a.txt", "line 28\n", "late\n"))
    return project


def test_changes_name_each_hunks_prompt(worked, tmp_path):
    printed = hud("changes").stdout
    assert printed.startswith("Changes in session one, #1 to now: 1 file, +3 −3\n")
    headers = [line.rpartition("@@ ")[2] for line in printed.split("\n") if line.startswith("@@")]
    assert headers == ["#2 agent: first", "#3 you", "#4 agent: second"]
    assert "+two ␛[2J\n" in printed

    found = hud_json("changes", "--session", "on", cwd=tmp_path)
    assert (found["from"], found["to"], found["session"]) == (1, None, "one")
    origin = {"checkpoint": 4, "author": "agent", "prompt": "second", "session": "one"}
    assert found["files"][0]["hunks"][2]["origins"] == [origin]
    assert hud_json("changes", 2, 3, "a.txt")["added"] == 1

    assert "✓" in hud("changes", "--mark", "a.txt").stdout
    assert hud("changes", "--new").stdout.startswith("No new changes")


def test_blame_gives_each_lines_prompt_or_says_that_it_is_older(worked):
    rows = [row.split() for row in hud("blame", "a.txt").stdout.splitlines()]
    assert rows[0] == ["older", "1", "│", "line", "1"]
    assert rows[1] == ["#2", "agent", "first", "2", "│", "two", "␛[2J"]
    line = hud_json("blame", "a.txt")["lines"][14]
    assert (line["line"], line["text"], line["checkpoint"], line["author"]) == (15, "mine", 3, "user")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("blame data/precious.db", "leave out data/precious.db (ignored)"),
        ("blame nothing.txt", "is no file"),
        ("changes 9", "no checkpoint 9"),
        ("checkpoint revert 1 --yes", "is not kept"),
        ("checkpoint revert 2 app.py --yes", "did not change app.py"),
        ("checkpoint revert 2 --hunk 2 --yes", "has no hunk 2"),
        ("checkpoint revert 2", "pass --yes"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(worked, command, said):
    before = picture(worked)
    done = hud(*command.split())
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert said in done.stderr
    assert picture(worked) == before


@pytest.mark.slow
def test_a_revert_previews_its_diff_and_prints_its_undo(worked):
    before = picture(worked)
    printed = hud("checkpoint", "revert", 2, "--yes").stdout
    assert "-two ␛[2J\n+line 2\n" in printed
    assert "Reverted checkpoint 2 (first): 1 file overwritten." in printed
    assert (worked / "a.txt").read_text() == TEXT.replace("line 15", "mine").replace("line 28", "late")
    assert hud(*shlex.split(printed.rpartition("To undo: hud")[2]), "--yes").returncode == 0
    assert picture(worked) == before

    replace(worked, "a.txt", "late", "later")
    before = picture(worked)
    done = hud("checkpoint", "revert", 4, "--yes", "--json")
    assert (done.returncode, picture(worked)) == (1, before)
    assert json.loads(done.stdout)["conflicts"][0]["path"] == "a.txt"


def test_a_restores_preview_has_the_diff_and_the_dropped_turns_and_no_caches(worked):
    printed = hud("checkpoint", "restore", 2, "--dry-run").stdout
    assert "-mine\n+line 15\n" in printed
    assert "This drops later changes:\n  #3 your own edits\n  #4 second\n" in printed
    assert "data/ (ignored)" in printed
    assert "__pycache__" not in printed
