"""A hook's checkpoint of a large tree may reuse the last listing. It must hold what a fresh one would."""

import os
import time

import pytest

from hud.checkpoints import listing, scan, stat_index
from hud.checkpoints.log import Log
from tests.checkpoints.support import create, turn, write
from tests.support import git

TICK_SECONDS = 0.03  # in the place of two seconds; still longer than the kernel's tick


def save_by_rename(project, home):
    os.replace(write(project, "src/draft", "saved\n"), project / "src/code.py")


CHANGES = {
    "new file": lambda project, home: write(project, "src/new.py"),
    "in an empty folder": lambda project, home: write(project, "empty/deep/new.py"),
    "beside ignored files": lambda project, home: write(project, "logs/new.py"),
    "newly ignored file": lambda project, home: write(project, "src/new.log"),
    "ignore file": lambda project, home: write(project, ".gitignore", "build/\n"),
    "exclude file": lambda project, home: write(project, ".git/info/exclude", "code.py\n"),
    "global ignore file": lambda project, home: write(home, ".config/git/ignore", "code.py\n"),
    "setting": lambda project, home: git(project, "config", "core.excludesFile", str(home / "other")),
    "index": lambda project, home: git(project, "add", "-f", "build/out.txt"),
    "folder's mode": lambda project, home: (project / "src").chmod(0o700),
    "repository": lambda project, home: git(project, "worktree", "add", "-q", "--detach", "empty/deep"),
    "saved by rename": save_by_rename,
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_a_kept_listing_misses_no_change(project, home, monkeypatch, change):
    monkeypatch.setattr(scan, "LARGE_TREE_FILES", 1)
    monkeypatch.setattr(stat_index, "_TICK_NS", int(TICK_SECONDS * 1e9))
    write(project, ".gitignore", "build/\n*.log\n")
    write(home, "other", "code.py\n")
    for name in ("src/code.py", "build/out.txt", "logs/a.log", *"abcde"):
        write(project, name)
    (project / "empty/deep").mkdir(parents=True)
    create(project)
    time.sleep(2 * TICK_SECONDS)
    turn(project, "prompt")

    listings = []
    list_tree = listing.list_tree
    monkeypatch.setattr(listing, "list_tree", lambda *args: listings.append(args) or list_tree(*args))
    turn(project, "stop")
    assert not listings
    CHANGES[change](project, home)
    time.sleep(2 * TICK_SECONDS)
    turn(project, "stop")
    assert bool(listings) == (change != "saved by rename")

    create(project, "afresh")
    automatic, afresh = Log.of(str(project)).records[-2:]
    assert automatic.tree == afresh.tree
    assert automatic.left_out == afresh.left_out
