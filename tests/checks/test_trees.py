"""When the suite runs, when it may block, and which trees its results count for."""

import pytest

from hud import checkpoints
from tests.support import hud, write_config


@pytest.fixture
def suite(sample):
    """Passes while the file `state` says "good"."""
    write_config('[[checks.commands]]\ncheck = "tests"\nrun = ["./suite"]')
    return sample.program("suite", "grep good state").write({"state": "start"}).commit()


def turn(sample, files):
    sample.prompt()
    outcome = sample.write(files).stop()
    sample.fire("create-checkpoint", {"hook_event_name": "Stop"})
    return outcome


def verdicts(sample):
    return [checkpoint.verdict for checkpoint in reversed(checkpoints.list_checkpoints(str(sample.root)))]


def restore_last_good(sample):
    return hud("checkpoint", "restore", "last-good", "--yes", cwd=sample.root)


@pytest.mark.slow
def test_checkpoints_carry_the_result_and_last_good_returns_to_a_pass(suite):
    outcomes = [turn(suite, {"state": state}) for state in ("good 1", "good 2", "bad")]
    assert [(outcome.status, bool(outcome.told)) for outcome in outcomes] == [
        ("passed", False),
        ("passed", False),
        ("failed", True),
    ]
    assert verdicts(suite) == [None, True, True, False]
    assert restore_last_good(suite).returncode == 0
    assert (suite.root / "state").read_text() == "good 2"


def test_a_turn_that_changed_nothing_runs_nothing(suite):
    suite.write({"state": "changed by the user, before the turn"})
    assert turn(suite, {}).events == []


def test_without_checkpoints_git_says_whether_anything_changed(suite):
    assert suite.stop().events == []
    assert suite.write({"state": "bad"}).stop().status == "failed"
    assert suite.stop().events == []


def test_a_result_counts_for_no_tree_if_files_changed_while_it_ran(suite):
    outcome = turn(suite.program("suite", "echo edited meanwhile >state"), {"state": "good"})
    assert (outcome.status, "counts for no checkpoint" in outcome.shown) == ("passed", True)
    assert set(verdicts(suite)) == {None}
    assert restore_last_good(suite).returncode != 0


def test_related_tests_do_not_make_a_tree_last_good(sample):
    write_config('[[checks.commands]]\ncheck = "tests"\nrun = ["true", "{files}"]')
    assert sample.edit("test-changed", "a.c", "").status == "passed"
    assert restore_last_good(sample).returncode != 0


def test_a_stop_that_follows_a_block_is_checked_but_never_blocked(suite):
    assert turn(suite, {"state": "bad"}).told
    again = suite.write({"state": "worse"}).stop(continuing=True)
    assert (again.status, again.told) == ("failed", "")
    assert suite.stop(continuing=True).events == []
    assert suite.write({"state": "good"}).stop(continuing=True).status == "passed"


def test_a_client_that_never_says_so_is_not_trapped_either(suite):
    assert suite.write({"state": "good"}).stop().status == "passed"
    blocked = [bool(suite.write({"state": f"bad {number}"}).stop().told) for number in range(5)]
    assert blocked == [True, True, True, False, False]


@pytest.mark.slow
def test_a_failing_package_stays_in_the_suite_though_the_agent_commits_and_moves_on(sample):
    for name in ("a", "b"):
        sample.write({f"{name}/pytest.ini": "", f"{name}/state": "good"})
    sample.program(".venv/bin/pytest", "cat state; grep -q good state").commit().prompt()
    assert sample.write({"a/state": "bad"}).commit().stop().status == "failed"
    assert turn(sample, {"b/state": "good too"}).status == "failed"
    assert turn(sample, {"a/state": "good"}).status == "passed"


@pytest.mark.slow
def test_the_suite_waits_for_subagents_and_then_counts_their_edits(suite):
    def stop(*subagents):
        listed = [{"id": id, "type": "subagent"} for id in subagents]
        payload = {"hook_event_name": "Stop", "background_tasks": listed}
        outcome = suite.fire("test-project", payload)
        suite.fire("create-checkpoint", payload)
        return outcome

    suite.prompt()
    assert stop("a").events == []
    suite.write({"state": "half done"})
    suite.prompt()  # the user asks something meanwhile
    assert stop("a").events == []
    notice = "<task-notification><task-id>a</task-id><status>completed</status></task-notification>"
    suite.fire("create-checkpoint", {"hook_event_name": "UserPromptSubmit", "prompt": notice})
    assert stop().status == "failed"
