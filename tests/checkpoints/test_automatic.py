import os
import select
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from hud import checkpoints
from hud.base import paths
from hud.checkpoints import automatic
from hud.checkpoints.log import Log
from hud.checkpoints.model import Occasion
from hud.checkpoints.store import Store
from tests.checkpoints.support import ids, listed, picture, reported, start_hook, turn, write
from tests.support import git, wait_until, write_config


def notice():
    return reported("Noticed")[-1]["text"]


def test_the_hook_records_a_turn_and_tells_the_hud(project):
    for count, event in enumerate(("UserPromptSubmit", "Stop", "UserPromptSubmit"), 1):
        start_hook(project, event, prompt="tidy up")
        wait_until(lambda count=count: len(reported("CheckpointTaken")) == count)
        write(project, "by-shell.txt")
    events = [(event["id"], event["moment"], event["new"]) for event in reported("CheckpointTaken")]
    assert events == [(1, "prompt", True), (2, "stop", True), (2, "prompt", False)]
    assert [checkpoint.title for checkpoint in listed(project)] == ["tidy up", "before: tidy up"]


@pytest.mark.slow
def test_the_hook_returns_without_a_slow_snapshot_which_holds_no_descriptor_and_says_it_is_late(project):
    reader, writer = os.pipe()
    with Store.of(str(project)).locked():
        start_hook(project, "UserPromptSubmit", pass_fds=[writer])  # returns only once its output has closed
        os.close(writer)
        assert select.select([reader], [], [], 10)[0]
        assert ids(project) == []
    os.close(reader)
    assert wait_until(lambda: reported("CheckpointTaken"))[0]["late"]
    assert listed(project)[0].late
    assert checkpoints.turn_changed_files(str(project), "one", "any tree") is None


@pytest.mark.parametrize("first_was_done", [True, False])
def test_an_unchanged_tree_is_late_only_if_its_checkpoint_was(project, first_was_done):
    deadline = time.time()
    checkpoints.session_started(str(project), "claude", "one")
    automatic.take_and_prune(
        str(project), Occasion("prompt", deadline=time.time() if first_was_done else deadline)
    )
    assert [checkpoint.late for checkpoint in listed(project)] == [not first_was_done]


def test_a_start_that_comes_in_mid_turn_leaves_the_turn_whole(project):
    """A slow start is overtaken by the first prompt, and a compaction fires the start hook again."""
    turn(project, "prompt", prompt="tidy up")
    write(project, "by-agent.txt")
    checkpoints.session_started(str(project), "claude", "one")
    turn(project, "stop")
    checkpoint = listed(project)[0]
    assert (ids(project), checkpoint.title, checkpoint.author) == ([1, 2], "tidy up", "agent")

    write(project, "by-user.txt")
    checkpoints.session_started(str(project), "claude", "one")  # resumed
    assert (listed(project)[0].moment, listed(project)[0].author) == ("start", "user")


def test_detached_work_and_its_git_end_at_the_time_limit(project, monkeypatch):
    monkeypatch.setattr(automatic, "WORK_SECONDS", 1)
    (project / ".git/index").unlink()
    os.mkfifo(project / ".git/index")  # git waits on it for ever
    turn(project, "prompt")
    assert "took more than 1 s" in notice()
    assert [child for child in psutil.Process().children() if child.name() == "git"] == []


def test_tells_the_agents_changes_from_the_users(project):
    for number, moment in enumerate(["start", "prompt", "stop", "prompt", "prompt", "stop", "stop"]):
        write(project, "app.py", str(number))
        turn(project, moment)
    authors = [checkpoint.author for checkpoint in reversed(listed(project))]
    # The fifth follows a turn whose end was never reported.
    assert authors == ["unknown", "user", "agent", "user", "unknown", "agent", "agent"]


def test_prompts_are_redacted_short_and_optional(project):
    token = "ghp_" + "a1B2" * 9
    turn(project, "prompt", prompt=f"{'x' * 180} {token}\n" + "y" * 500)
    assert len(listed(project)[0].prompt) <= 200
    write_config("[history]\nprompts = false\n")
    write(project, "a.txt")
    turn(project, "prompt", prompt="private words")
    kept = repr(picture(paths.state()))
    assert ("xxx" in kept, "a1B2a1B2" in kept, "private words" in kept) == (True, False, False)


@pytest.mark.parametrize("inner", ["plain", "repository", "ignored", "worktree"])
def test_an_agent_that_changes_directory_keeps_its_project_while_that_covers_it(project, inner):
    if inner == "plain":
        shutil.rmtree(project / ".git")
    else:
        git(project, *(["worktree", "add", "sub"] if inner == "worktree" else ["init", "-q", "sub"]))
    write(project, ".gitignore", "sub/" if inner == "ignored" else "")
    write(project, "sub/a.txt")
    turn(project, "start")
    write(project, "sub/b.txt")
    turn(project / "sub", "stop")
    own = inner in ("ignored", "worktree")
    assert (ids(project), ids(project / "sub")) == (([1], [1]) if own else ([1, 2], []))


def test_failures_and_refusals_reach_the_hud_until_they_are_over(project, home):
    turn(home, "prompt")
    assert "home folder" in notice()
    config = write_config("[checkpoints]\nkeep = -1\n")
    turn(project, "prompt")
    assert "Checkpoint failed" in notice()
    config.unlink()
    turn(project, "prompt")
    assert notice() == ""


def test_an_oversized_file_is_pointed_out_to_the_first_session_that_meets_it(project):
    os.truncate(write(project, "huge.bin"), 2_000_000_000)
    for moment in ("prompt", "stop"):
        turn(project, moment)
        assert notice() == "Checkpoints skip huge.bin (oversized)"
    turn(project, "prompt", "two")
    assert notice() == ""


def test_switched_off(project):
    write_config("[checkpoints]\nenabled = false\n")
    turn(project, "prompt")
    assert (ids(project), reported("Noticed")) == ([], [])


@pytest.mark.parametrize("since", ["nothing", "stop", "prompt"])
def test_an_interrupted_turn_is_ended_unless_a_hook_has_spoken_since(project, since):
    turn(project, "prompt", prompt="slow job")
    write(project, "half done.txt")
    interrupted_at = time.time()
    if since != "nothing":
        turn(project, since)
        write(project, "later.txt")
    checkpoints.turn_cut_short(str(project), "claude", "one", interrupted_at)
    assert ids(project) == [1, 2]
    assert listed(project)[0].author == ("unknown" if since == "prompt" else "agent")


def test_the_hook_loads_nothing_that_only_a_restore_or_a_full_disk_needs():
    code = "import sys, hud.runner.jobs.create_checkpoint; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split()
    assert "hud.checkpoints.automatic" in loaded
    assert {"hud.checkpoints.restore", "hud.checkpoints.full_disk", "hud.services"}.isdisjoint(loaded)


def test_a_start_that_is_dated_after_the_first_prompt_but_taken_before_it_keeps_the_prompt(project):
    prompted_at = time.time()
    automatic.session_started(str(project), "claude", "s")
    automatic.take_and_prune(str(project), Occasion("prompt", "claude", "s", "first job", at=prompted_at))
    (project / "made").write_text("by the agent")
    automatic.take_and_prune(str(project), Occasion("stop", "claude", "s", at=time.time()))
    assert Log.of(str(project)).latest().checkpoint.title == "first job"
