"""In every state of a repository: take a checkpoint, wreck the tree, restore, undo."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.checkpoints.support import create, picture, restore, write
from tests.support import git

STATES = []


def state(build):
    STATES.append(build)
    return build


def commit(repo):
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")


def tripwire(repo):
    """A program that leaves a file in the tree if anything runs it."""
    return write(repo, ".git/tripwire", f'#!/bin/sh\ntouch "{repo}/.git/tripped"\nexit 1\n', 0o755)


@state
def half_staged(repo):
    write(repo, "app.py", "staged\n")
    git(repo, "add", "app.py")
    write(repo, "app.py", "staged\nunstaged\n")


@state
def unborn(repo):
    shutil.rmtree(repo / ".git")
    git(repo, "init", "-q")


@state
def no_repository(repo):
    shutil.rmtree(repo / ".git")


@state
def corrupt_index(repo):
    write(repo, ".git/index", "rubbish")


@state
def conflict_and_stash(repo):
    write(repo, "app.py", "stashed\n")
    git(repo, "stash")
    write(repo, "app.py", "committed\n")
    commit(repo)
    assert subprocess.run(["git", "stash", "apply"], cwd=repo, capture_output=True, check=False).returncode


@state
def worktree(repo):
    git(repo, "worktree", "add", "--detach", "../other")
    return repo.parent / "other"


@state
def repositories_within_repositories(repo):
    git(repo, "clone", "-q", ".", "../library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "../library", "vendor/library")
    write(repo, "vendor/library/app.py", "edited\n")
    git(repo, "init", "-q", "vendor/library/inner")
    write(repo, "vendor/library/inner/deep.txt")


@state
def submodule_without_its_repository(repo):
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    write(repo, "library/orphan.txt")


@state
def tracked_but_ignored(repo):
    write(repo, "build/kept.txt")
    commit(repo)
    write(repo, ".git/info/exclude", "build/\n")


@state
def conversions(repo):
    git(repo, "config", "core.autocrlf", "true")
    write(repo, ".gitattributes", "* text=auto ident filter=lossy\n*.u16 working-tree-encoding=UTF-16\n")
    write(repo, "mixed.txt", b"$Id: x $\r\ntwo\nthree\r")
    write(repo, "odd.u16", b"abc")
    git(repo, "config", "filter.lossy.clean", str(tripwire(repo)))


@state
def programs_everywhere(repo):
    for hook in ("post-index-change", "reference-transaction", "pre-auto-gc"):
        shutil.copy(tripwire(repo), write(repo, f".git/hooks/{hook}", mode=0o755))
    for scope in ("--local", "--global"):
        for key in ("core.fsmonitor", "diff.external", "core.pager"):
            git(repo, "config", scope, key, str(tripwire(repo)))
    write(repo, ".git/index.lock", "")


@state
def hidden_edit_and_split_index(repo):
    git(repo, "update-index", "--skip-worktree", "--split-index", "app.py")
    write(repo, "app.py", "hidden\n")


@state
def sparse_index(repo):
    write(repo, "in/a.txt")
    write(repo, "out/b.txt")
    write(repo, "out/absent.txt")
    commit(repo)
    git(repo, "sparse-checkout", "set", "--cone", "--sparse-index", "in")
    write(repo, "in/staged.txt")
    git(repo, "add", "in")
    write(repo, "out/b.txt", "outside the cone\n")


@state
def links_and_modes(repo):
    for name, target in {"to-folder": "private", "dangling": "nowhere", "out": "/", "self": "self"}.items():
        (repo / name).symlink_to(target)
    for mode in (0o600, 0o444, 0o755, 0o700, 0o664):
        write(repo, f"private/{mode:o}", mode=mode)
    write(repo, "empty", "")


@state
def odd_names(repo):
    names = [
        " a b ",
        "-n",
        "line\nbreak",
        "tab\t",
        '"q"',
        "back\\slash",
        "[*]",
        ":!x",
        "é認",
        "git~1",
        "\x1b[2J",
    ]
    for name in names + [os.fsdecode(b"\xff")] * (sys.platform == "linux"):
        write(repo, f"{name}/{name}")


@pytest.mark.slow
@pytest.mark.parametrize("build", STATES)
def test_restore_is_exact_and_git_is_untouched(project, build):
    write(project, "src/untracked.txt")
    root = build(project) or project
    before, internals = picture(root), picture(project.parent, git_files=True)
    first = create(root)

    for number, name in enumerate(sorted(before)):
        (root / name).unlink()
        if number % 3 == 0:
            write(root, name, "wrecked")
        elif number % 3 == 1:
            write(root, f"{name}/now/a/folder")
    write(root, "junk/made/since")
    wrecked = picture(root)

    restored = restore(root, first)
    assert restored.failed == ()
    assert picture(root) == before
    assert not (root / "junk").exists()
    restore(root, restored.safety)
    assert picture(root) == wrecked
    assert picture(project.parent, git_files=True) == internals


def test_inherited_git_variables_are_not_followed(project, tmp_path, monkeypatch):
    before, internals = picture(project), picture(project, git_files=True)
    for name in ("DIR", "WORK_TREE", "OBJECT_DIRECTORY", "COMMON_DIR", "TRACE"):
        monkeypatch.setenv(f"GIT_{name}", str(tmp_path / "elsewhere"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "nonsense")
    first = create(project)
    (project / "app.py").unlink()
    restore(project, first)
    assert (picture(project), picture(project, git_files=True)) == (before, internals)
    assert not (tmp_path / "elsewhere").exists()


def test_checkpoints_outlive_the_repository(project):
    before, first = picture(project), create(project)
    shutil.rmtree(project)
    project.mkdir()
    restore(project, first)
    assert picture(project) == before
