"""A session of each client begins under the first release, and is in the middle of a turn at the upgrade."""

import pytest

from tests.driver.clients import AGENTS
from tests.upgrade import recording, reports
from tests.upgrade.installation import Installation
from tests.upgrade.recording import OUTPUT_TOKENS, PAUSE

pytestmark = [pytest.mark.needs("first-release", *AGENTS), pytest.mark.timeout(600)]

CALLS = [("touch before", "ok"), (PAUSE, "ok"), ("ls no-such-file", "failed")]
REPLIES = len(CALLS) + 1


def status_lines(installation, agents):
    return [installation.json("statusline", cwd=agent.project) for agent in agents]


def test_a_session_that_spans_the_upgrade_has_everything_once(tmp_path):
    installation = Installation(tmp_path)
    left_behind = Installation(tmp_path / "other")  # such as one that tmux's status bar still runs
    left_behind.env = installation.env
    with (
        recording.every_client(tmp_path / "users", installation) as agents,
        recording.paused(agents, "long job", installation) as processes,
    ):
        old_lines = status_lines(installation, agents)  # this leaves each transcript read up to mid-turn
        assert installation.pending() == []
        assert [line["status"] for line in old_lines] == ["working"] * len(agents)

        installation.upgrade()
        for old, new in zip(old_lines, status_lines(installation, agents), strict=True):
            assert (new["status"], new["checkpoint"]) == (old["status"], old["checkpoint"])

        for agent in agents:
            recording.go_on(agent)
        while any(process.poll() is None for process in processes):
            assert "newer hud" in left_behind.json("statusline")["alert"]
            installation.hud("statusline")
        assert [process.returncode for process in processes] == [0] * len(agents)
        installation.wait_for_detached_work()

    sessions = reports.of_history(installation).values()
    assert sorted(session["agent"] for session in sessions) == sorted(AGENTS)
    for session in sessions:
        assert reports.calls(session) == CALLS
        assert [(turn["prompt"], turn["outcome"]) for turn in session["turns"]] == [("long job", "done")]
        assert [request["output"] for request in session["requests"]] == [OUTPUT_TOKENS] * REPLIES
        assert session["tokens"]["output"] == OUTPUT_TOKENS * REPLIES
        assert reports.runs(session, "guard") == len(CALLS)
        assert len(session["checkpoints"]) == 2
        assert not session["unread"]
    assert not (installation.state / "lifecycle.log").exists()
    installation.assert_undamaged()
