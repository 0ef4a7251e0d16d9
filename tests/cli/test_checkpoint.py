import json
import os
import pty
import shutil
import subprocess
import sys

import pytest

from tests.checkpoints.support import create, ids, picture, turn, write
from tests.support import capture, git, hud, hud_json


def test_create_and_list(project):
    write(project, ".env")
    assert hud_json("checkpoint", "create") == {
        "id": 1,
        "new": True,
        "skipped": [".env"],
        "reasons": {".env": "secret"},
    }
    write(project, "app.py", "one\ntwo\n")
    hud("checkpoint", "create", "-m", "a \x1b[31m name")
    report = hud_json("checkpoint", "list")
    assert [(row["id"], row["files"], row["added"]) for row in report["checkpoints"]] == [
        (2, 1, 2),
        (1, None, None),
    ]
    assert report["bytes"] > 0
    text = hud("checkpoint").stdout
    assert ("+2 −1" in text, "a ␛[31m name" in text, "2 checkpoints, using" in text) == (True, True, True)


@pytest.fixture
def two_and_an_edit(project):
    create(project)
    write(project, "src/a.txt", "\tsecond\r\n")
    write(project, "2", "named like an id\n")
    create(project)
    write(project, "app.py", "\x1b[2Jnow\n")


@pytest.mark.slow
@pytest.mark.usefixtures("two_and_an_edit")
@pytest.mark.parametrize(
    ("words", "files"),
    [
        ("--json", ["app.py"]),
        ("1 --json", ["2", "app.py", "src/a.txt"]),
        ("1 --json 2", ["2", "src/a.txt"]),
        ("1 --json -- 2", ["2"]),
        ("--json 1 2 src/", ["src/a.txt"]),
    ],
)
def test_diff_arguments(words, files):
    output = json.loads(hud("checkpoint", "diff", *words.split()).stdout)
    assert [change["path"] for change in output["files"]] == files
    assert output["patch"].count("diff --git") == len(files)


@pytest.mark.usefixtures("two_and_an_edit")
def test_a_diff_applies_and_holds_no_escape_sequence(project):
    assert "+␛[2Jnow" in hud("checkpoint", "diff").stdout
    patch = subprocess.check_output([sys.executable, "-m", "hud", "checkpoint", "diff", "1", "2"])
    subprocess.run(["git", "apply", "--reverse"], input=patch, check=True)
    assert set(picture(project)) == {"app.py"}


def test_restore_from_a_subfolder_and_undo_as_printed(project):
    shutil.rmtree(project / ".git")
    name = "-it's $(here)"
    write(project, f"src/{name}", "old")
    create(project)
    write(project, f"src/{name}", "new")
    write(project, "app.py", "new")
    before = picture(project)
    done = hud("checkpoint", "restore", "#1", "--yes", "--", name, cwd=project / "src")
    assert [(project / path).read_text() for path in (f"src/{name}", "app.py")] == ["old", "new"]
    undo = done.stdout.rpartition("To undo: ")[2].replace("restore", "restore --yes")
    subprocess.run(["sh", "-c", undo], cwd=project / "src", check=True, capture_output=True)
    assert picture(project) == before


@pytest.mark.slow
@pytest.mark.parametrize("answer", ["y", "n", None])
def test_restore_previews_and_asks(project, answer):
    create(project)
    write(project, "new.txt")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    done = hud("checkpoint", "restore", 1, input=None, stdin=terminal if answer else subprocess.DEVNULL)
    os.close(keyboard)
    os.close(terminal)
    assert "remove     new.txt" in done.stdout
    assert ((project / "new.txt").exists(), done.returncode) == ((False, 0) if answer == "y" else (True, 1))


def test_restore_warns_while_an_agent_works(project):
    create(project)
    write(project, "new.txt")
    for event, warned in (("UserPromptSubmit", True), ("Stop", False)):
        capture({"session_id": "abc", "cwd": str(project), "hook_event_name": event, "prompt": "go"})
        warnings = hud_json("checkpoint", "restore", 1, "--dry-run")["warnings"]
        assert any("claude abc is still working" in warning for warning in warnings) == warned
    assert (project / "new.txt").exists()


def test_restore_warns_of_a_turn_that_history_has_missed(project):
    turn(project, "prompt")
    write(project, "new.txt")
    assert "claude one is still working" in hud("checkpoint", "restore", 1, "--dry-run").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["restore", "9", "--yes"], "no checkpoint 9"),
        (["restore", "1", "../elsewhere", "--yes"], "outside"),
        (["restore", "1", "", "--yes"], "empty"),
        (["restore", "1", ".git/config", "--yes"], "neither"),
        (["diff", "HEAD"], "no checkpoint HEAD"),
    ],
)
def test_mistakes_get_one_line(project, words, message):
    create(project)
    done = hud("checkpoint", *words)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (1, 1, True)


def test_prune_previews_and_asks(project):
    for number in range(3):
        write(project, "app.py", os.urandom(10_000) + bytes(number))
        create(project)
    refused = hud("checkpoint", "prune", "--keep", 1)
    assert ("Drop 2 checkpoints" in refused.stdout, refused.returncode, ids(project)) == (True, 1, [1, 2, 3])
    assert hud_json("checkpoint", "prune", "--keep", 1, "--yes")["freed_bytes"] > 20_000
    assert ids(project) == [3]


@pytest.mark.slow
def test_checkpoints_never_get_in_the_way_of_commits(project):
    loop = "while [ ! -e ../stop ]; do hud checkpoint create || exit 1; done"
    with subprocess.Popen(["sh", "-c", loop], stdout=subprocess.DEVNULL) as poller:
        try:
            for number in range(200):
                write(project, "app.py", str(number))
                git(project, "commit", "-qam", "Again")
        finally:
            write(project.parent, "stop")
    assert (poller.returncode, len(ids(project)) > 1) == (0, True)
