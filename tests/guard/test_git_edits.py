"""Commands that discard edits ask only where there are some. They are text: never run them."""

import os

import pytest

from hud.base.request import ToolRequest
from hud.guard.judge import judge
from tests.support import git

OVER_THE_FILE = """
git restore src/app.py
git restore .
git restore :/
git restore '*.py'
git restore -SW src
git restore --source HEAD~1 src/app.py
git checkout -- src/app.py
git checkout src/app.py
git checkout .
git checkout HEAD -- src
git checkout HEAD~1 src/app.py
git checkout -f
git checkout -f topic
git switch --discard-changes topic
git -C src restore app.py
cd src && git checkout -- .
git status && git diff --name-only | xargs git checkout --
""".strip().splitlines()
BESIDE_IT = ["git restore README.md", "git checkout -- docs", "cd docs && git restore ."]
ALWAYS = """
git reset --hard HEAD~1
git reset --hard
git clean -fd
git stash pop && git checkout .
git reset HEAD~1; git restore .
git reset --soft HEAD~1 && git checkout -f
git add -A && git restore -SW .
mv ../draft.py src/app.py && git restore src
GIT_WORK_TREE=../sibling git checkout .
git --work-tree=../sibling checkout .
cd "$somewhere" && git restore .
git submodule foreach git checkout .
find . -name .git -execdir git checkout . \\;
git restore --recurse-submodules .
""".strip().splitlines()


@pytest.fixture(autouse=True)
def committed(shop):
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "first")
    git(shop, "commit", "-qm", "second", "--allow-empty")
    git(shop, "branch", "topic")


def asked(rules, lines):
    return [line for line in lines if "git-discard" in rules(line)]


def test_a_clean_tree_has_nothing_to_discard(shop, rules):
    os.utime(shop / "src/app.py", (1, 1))
    assert [line for line in OVER_THE_FILE if rules(line)] == []


def test_an_edit_is_asked_about_by_the_commands_that_reach_it(shop, rules):
    (shop / "src/app.py").write_text("edited\n")
    assert asked(rules, OVER_THE_FILE + BESIDE_IT) == OVER_THE_FILE


def test_it_asks_where_the_disk_cannot_tell(rules):
    assert asked(rules, ALWAYS) == ALWAYS


def test_a_standing_command_is_not_judged_by_todays_tree(shop):
    tool = ToolRequest("Bash", "shell", "git restore .")
    assert [finding.rule for finding in judge(tool, str(shop), str(shop), standing=True)] == ["git-discard"]


def test_a_staged_edit_survives_a_restore_from_the_index(shop, rules):
    (shop / "src/app.py").write_text("edited\n")
    git(shop, "add", "-A")
    losing = ["git restore -SW src", "git checkout HEAD src"]
    assert asked(rules, [*losing, "git restore src", "git checkout -- src"]) == losing


def test_bringing_back_a_deleted_file_passes(shop, rules):
    (shop / "src/app.py").unlink()
    assert rules("git restore src/app.py") == rules("git checkout -- .") == []


def test_an_untracked_file_is_lost_only_to_another_commit(shop, rules):
    (shop / "src/new.py").write_text("new\n")
    losing = ["git checkout topic -- src/new.py", "git checkout -f topic"]
    assert asked(rules, [*losing, "git restore .", "git checkout -f"]) == losing


def test_an_edit_that_git_was_told_to_overlook_is_asked_about(shop, rules):
    git(shop, "update-index", "--assume-unchanged", "src/app.py")
    (shop / "src/app.py").write_text("edited\n")
    assert rules("git restore src/app.py") == ["git-discard"]


def test_another_commits_file_is_still_a_write(rules):
    assert rules("git checkout topic -- .env") == ["secret-change"]
    assert rules("git checkout topic -- .hud.toml") == ["guard-settings"]


def test_looking_runs_none_of_the_repositorys_programs_and_leaves_it_as_it_was(home, shop, rules):
    spy = home / "spy"
    spy.write_text(f"#!/bin/sh\n: > '{home}/ran'\ncat\n")
    spy.chmod(0o755)
    (shop / ".git/hooks").mkdir(exist_ok=True)
    (shop / ".git/hooks/post-index-change").symlink_to(spy)
    (shop / ".git/info").mkdir(exist_ok=True)
    (shop / ".git/info/attributes").write_text("*.py filter=One\n*.md filter=two\n")
    for key in ("core.fsmonitor", "filter.One.clean", "filter.two.process"):
        git(shop, "config", key, str(spy))
    git(shop, "config", "filter.One.required", "true")
    for name in ("src/app.py", "README.md"):
        os.utime(shop / name, (1, 1))

    def state():
        return {path: path.lstat().st_mtime_ns for path in [shop / ".git", *(shop / ".git").rglob("*")]}

    before = state()
    assert rules("git clean -fdx") == ["git-discard"]
    assert rules("git restore . && rm README.md") == []
    assert not (home / "ran").exists()
    assert state() == before
