import pytest

from hud.base import git
from tests.support import git as run_git


def test_branch(project, tmp_path):
    run_git(project, "worktree", "add", "-qb", "feat/é", str(tmp_path / "linked"))
    assert (git.branch(str(project)), git.branch(str(tmp_path / "linked"))) == ("main", "feat/é")
    run_git(project, "switch", "-q", "--detach")
    assert (git.branch(str(project)), git.branch(str(tmp_path))) == (None, None)


def test_a_failure_gives_gits_reason(tmp_path):
    with pytest.raises(git.GitError, match="not a git repository"):
        git.read(str(tmp_path), "ls-files")


def test_a_missing_git_is_named(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(git.GitError, match="git was not found"):
        git.read(str(project), "ls-files")
