"""A project is one working tree, as git sees it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hud import checkpoints
from hud.base import paths
from hud.base.errors import HudError
from hud.checkpoints.store import Store
from hud.services import restore_text
from tests.checkpoints.support import create, ids, listed, picture, plan, restore, stored_bytes, turn, write
from tests.support import git, hud, write_config

PLACES = (".claude/worktrees/w", "side", "deep/er/tree")


def add_worktree(project, place):
    git(project, "worktree", "add", "-q", place)
    write(project / place, "theirs.py", "their only copy\n")
    return project / place


def install_released_store(project):
    """What 7b5e2bd wrote. Checkpoint 2 holds the files of the worktrees `.claude/worktrees/w` and `side`."""
    write_config("[checkpoints]\ndays = 36500\n")
    folder = Path(Store.of(str(project)).folder)
    shutil.copytree(Path(__file__).parent / "store-1", folder)
    (folder / "refs").mkdir()
    log = json.loads((folder / "log.json").read_text())
    write(folder, "log.json", json.dumps(log | {"project": str(project)}))


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_a_linked_worktree_is_neither_held_nor_touched(project, place):
    first = create(project)
    worktree = add_worktree(project, place)
    write(project, "app.py", "changed")
    second = create(project)
    assert b"their only copy" not in stored_bytes(project)
    assert [change.path for change in checkpoints.changes(str(project), first, second)] == ["app.py"]
    write(worktree, "theirs.py", "they went on")
    theirs = picture(worktree)
    for target in (first, second, first):
        assert restore(project, target).done == (("app.py", "overwrite"),)
        assert picture(worktree) == theirs
        write(project, "app.py", "changed again")


def test_a_worktree_has_checkpoints_of_its_own(project):
    turn(project, "prompt")
    worktree = add_worktree(project, PLACES[0])
    turn(worktree, "prompt")
    write(worktree, "theirs.py", "wrecked")
    write(project, "app.py", "mine")
    restore(worktree, 1)
    assert (worktree / "theirs.py").read_text() == "their only copy\n"
    assert (project / "app.py").read_text() == "mine"
    assert ids(project) == [1]


def test_a_worktree_that_git_has_forgotten_is_still_left_alone(project):
    first = create(project)
    worktree = add_worktree(project, "side")
    shutil.rmtree(project / ".git/worktrees")
    theirs = picture(worktree)
    assert plan(project, first).steps == ()
    assert picture(worktree) == theirs


def test_a_folder_that_has_become_a_worktree_is_left_alone(project):
    write(project, "side/theirs.py", "once mine")
    first = create(project)
    shutil.rmtree(project / "side")
    add_worktree(project, "side")
    preview = plan(project, first)
    assert preview.steps == ()
    assert "linked worktree" in restore_text.preview(preview)
    with pytest.raises(HudError, match="side is a linked worktree"):
        plan(project, first, "side/theirs.py")


@pytest.mark.parametrize(("target", "content"), [(1, "print('hello')\n"), (2, "second\n")])
def test_a_released_checkpoint_leaves_the_worktrees_that_it_holds(project, target, content):
    install_released_store(project)
    worktrees = [add_worktree(project, place) for place in PLACES[:2]]
    write(worktrees[0], "newer.py")
    theirs = list(map(picture, worktrees))
    write(project, "app.py", "third")
    assert restore(project, target).done == (("app.py", "overwrite"),)
    assert (project / "app.py").read_text() == content
    assert list(map(picture, worktrees)) == theirs


def test_the_first_checkpoint_after_the_upgrade_shows_no_worktree_as_deleted(project):
    install_released_store(project)
    for place in PLACES[:2]:
        add_worktree(project, place)
    write(project, "app.py", "third")
    create(project)
    assert (listed(project)[0].files, listed(project)[1].name) == (1, "with worktrees")


def test_a_removed_worktrees_files_come_back_only_by_name(project):
    install_released_store(project)
    add_worktree(project, "side")
    create(project)
    git(project, "worktree", "remove", "--force", "side")
    assert restore(project, 2).done == (("app.py", "overwrite"),)
    restore(project, 2, "side/theirs.py")
    assert (project / "side/theirs.py").read_text() == "old\n"


FALSE_GITS = {
    "an empty folder": lambda path: path.mkdir(),
    "an empty file": lambda path: path.touch(),
    "a folder with only HEAD": lambda path: write(path, "HEAD", "ref: refs/heads/main\n"),
    "a dangling link": lambda path: path.symlink_to("nowhere"),
    "a FIFO": os.mkfifo,
    "a bare repository": lambda path: git(path.parent, "init", "-q", "--bare", path),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", FALSE_GITS)
def test_a_false_git_in_a_parent_makes_no_project(tmp_path, kind):
    parent = tmp_path.resolve() / "shared"
    mine = write(parent, "mine/app.py").parent
    FALSE_GITS[kind](parent / ".git")
    assert hud("checkpoint", "create", cwd=mine).returncode == 0
    neighbour = write(parent, "neighbour/work.py")
    write(mine, "junk.py")
    assert hud("checkpoint", "restore", 1, "--yes", cwd=mine).returncode == 0
    assert (neighbour.exists(), sorted(picture(mine))) == (True, ["app.py"])


def test_the_project_is_the_one_that_git_names(project, tmp_path):
    git(project, "worktree", "add", "-q", "side")
    git(project, "init", "-q", "nested")
    git(project, "init", "-q", "--separate-git-dir", tmp_path / "apart.git", "apart")
    git(project, "switch", "-q", "--detach")
    (project / "empty/.git").mkdir(parents=True)
    for place in ("", "side", "nested", "apart", "empty"):
        (folder := project / place / "sub").mkdir()
        said = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], cwd=folder, text=True)
        assert paths.project_root(str(folder)) == said.strip()


def test_a_released_store_of_a_mistaken_parent_is_not_offered_below_it(tmp_path):
    parent = tmp_path.resolve() / "shared"
    mine = write(parent, "mine/app.py").parent
    (parent / ".git").mkdir()
    install_released_store(parent)
    path = Path(checkpoints.log_path(str(parent)))
    path.write_text(path.read_text().replace('"branch": "main"', '"branch": null'))
    assert "No checkpoints" in hud("checkpoint", "list", cwd=mine).stdout
    assert "may hold other projects' files" in hud("checkpoint", "restore", 1, "-n", cwd=parent).stdout
