"""The command that hud gives for an ended session resumes that session, in each real client."""

import json

import pytest

from tests.driver import scenes
from tests.driver.clients import AGENTS
from tests.support import git, hud_json, wait_until

pytestmark = [pytest.mark.needs("tmux"), pytest.mark.timeout(600)]

SCRIPT = {
    "first job": ["First one done."],
    "other job": ["Other one done."],
    "second job": ["Second one done."],
}
EACH_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS]
AWKWARD = "it's $(a) b"


def sessions(agent):
    return hud_json("sessions", env=agent.env, cwd=agent.home)


def ended(agent, title):
    def find():
        return [row for row in sessions(agent) if (row["title"], row["status"]) == (title, "ended")]

    return wait_until(find, timeout=60)[0]


def move_to_a_worktree(agent):
    """Its sessions then start below the top of a linked worktree."""
    worktree = agent.project / "trees" / AWKWARD
    git(agent.project, "worktree", "add", "-qb", "side", str(worktree))
    agent.project = worktree / "below"
    agent.project.mkdir()
    if agent.name == "claude":
        settings = json.loads((agent.home / ".claude.json").read_text())
        settings["projects"][str(worktree)] = {"hasTrustDialogAccepted": True}
        (agent.home / ".claude.json").write_text(json.dumps(settings))
    return worktree


def assert_resumes(agent, first):
    """Pasted into a shell in another folder."""
    flags = " ".join(agent.terminal_args(()))
    agent.project = agent.home
    agent.start_terminal(through=["sh", "-c", f"{first['resume']} {flags}"])
    agent.wait_for("First one done.")
    scenes.ask(agent, "second job", "Second one done.")
    assert "Other one done." not in agent.screen()

    def has_gone_on():
        replies = {row["session"]: row["reply"] for row in sessions(agent)}
        return replies[first["session"]] == "Second one done."

    wait_until(has_gone_on, timeout=60)


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_it_resumes_that_session_and_not_the_latest(name, short_path):
    with scenes.client(name, short_path, script=SCRIPT) as agent:
        move_to_a_worktree(agent)
        for prompt in ("first job", "other job"):
            done = agent.run(prompt)
            assert done.returncode == 0, done.stderr
        assert_resumes(agent, ended(agent, "first job"))


@pytest.mark.parametrize("name", EACH_CLIENT)
def test_with_its_worktree_gone_it_resumes_in_the_repository_if_the_client_can(name, short_path):
    with scenes.client(name, short_path, script=SCRIPT) as agent:
        repository = agent.project
        worktree = move_to_a_worktree(agent)
        assert agent.run("first job").returncode == 0
        ended(agent, "first job")
        agent.project = repository
        git(repository, "worktree", "remove", "--force", str(worktree))
        first = ended(agent, "first job")
        if name == "gemini":
            assert first["resume"] is None
            assert "Error resuming" in agent.run("second job", "--resume", first["session"]).stderr
        else:
            assert first["resume"].startswith(f"cd {repository} && ")
            assert_resumes(agent, first)
