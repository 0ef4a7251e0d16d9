"""What a list of sessions says of each: its last sentence, its place, and the command that resumes it."""

import shutil
import subprocess

import pytest

from hud.history.store import SessionRow
from hud.services import inbox
from tests.sessions import Claude
from tests.support import git, hud_json


def end_in(folder, session="session-1"):
    folder.mkdir(parents=True, exist_ok=True)
    agent = Claude(folder, session)
    agent.configure(Stop=["true"])
    agent.prompt()
    agent.send("SessionEnd", reason="exit")


def resume_command():
    [row] = hud_json("sessions")
    return row["resume"]


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        ("Done. All 3 tests pass in app.py.", "All 3 tests pass in app.py."),
        ("It works. Shall I push? Let me know.", "Shall I push?"),
        ("Why did it fail? A typo. I fixed it. Tests pass.", "Tests pass."),
        ("**Which one?**\r\n\r\n1. Redis\r\n2. Postgres\r\n", "Which one?"),
        ("Changes:\n- one\n- Renamed `my_name`", "Renamed my_name"),
        ("Run this:\n```sh\nmake? all\n```\n---", "Run this:"),
        ("Use a queue, e.g. Redis.", "Use a queue, e.g. Redis."),
        ("完成了。要提交吗？", "要提交吗？"),
        ("👍", "👍"),
        ("", ""),
    ],
)
def test_the_last_sentence(reply, sentence):
    assert inbox.last_sentence(reply) == sentence


def test_sessions_that_name_each_other_as_parent_are_each_listed_once():
    rows = [SessionRow(id=id, parent=parent, turns=1) for id, parent in ("ab", "ba", "cc")]
    assert sorted(entry.row.id for group in inbox.grouped(rows) for entry in group.entries) == ["a", "b", "c"]


def test_many_ended_agents_do_not_crowd_their_parent():
    children = [SessionRow(id=str(n), parent="top", turns=1, status="ended", active_at=n) for n in range(9)]
    under_way, ended = inbox.grouped([SessionRow(id="top", turns=1), *children])
    assert [entry.row.id for entry in under_way.entries] == ["top", "8", "7", "6"]
    assert len(ended.entries) == 6


@pytest.mark.slow
@pytest.mark.parametrize("name", ["plain", "it's $(echo a) `echo b`; c", "back\\'slash\\", "-世界 *"])
@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_resume_command_goes_to_the_folder_where_the_client_started(project, name, shell):
    end_in(project / name)
    script = 'claude() { printf "%s\\n" "$PWD" "$@"; }; ' + resume_command()
    printed = subprocess.run([shell, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [str(project / name), "--resume", "session-1"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "session"), [("a", "--help"), ("a", "x; echo y"), ("a\nb", "session-1")])
def test_there_is_none_for_an_id_or_a_folder_that_is_unsafe_to_paste(project, name, session):
    end_in(project / name, session)
    assert resume_command() is None


def test_there_is_none_while_the_session_lasts(claude):
    claude.prompt()
    assert resume_command() is None


@pytest.mark.slow
def test_with_its_worktree_gone_a_session_resumes_in_the_repository(project):
    worktree = project / "trees" / "side"
    git(project, "worktree", "add", "-qb", "side", str(worktree))
    end_in(worktree)
    assert resume_command() == f"cd {worktree} && claude --resume session-1"
    shutil.rmtree(worktree)
    assert resume_command() == f"cd {project} && claude --resume session-1"
