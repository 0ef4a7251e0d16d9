"""Which sessions are children. A script stands in for each client, in a real tree of processes."""

import os
import shlex
import subprocess
import sys
import time

import pytest

from hud.base import lineage, paths
from hud.feed.ingest import ingest_pending
from tests.checkpoints.support import picture, write
from tests.sessions import Claude, report_of, spool
from tests.support import wait_until

# Arguments: the sessions that it goes through, and a command that it runs in the last.
CLIENT = """
import os, subprocess, sys
from hud.feed import nesting
for session in sys.argv[1].split():
    nesting.note_start("claude", session, os.getpid(), resumed=False)
subprocess.run(sys.argv[2], shell=True, env=os.environ | {"CLAUDE_CODE_SESSION_ID": session})
"""
EDITOR = "import subprocess, sys; subprocess.run(sys.argv[1], shell=True)"


def client(sessions, command="true"):
    return shlex.join([sys.executable, "-c", CLIENT, sessions, command])


def parent_of(session):
    return wait_until(lambda: lineage.host_of(session), timeout=60).parent


def run(command, **variables):
    environment = os.environ | variables
    subprocess.run(command, shell=True, env=environment, start_new_session=True, check=True)


def orphaned(command, folder):
    """It starts once its parent's command is over."""
    later = f"until [ -e {folder}/go ]; do sleep 0.05; done; {command}"
    return f"sh -c {shlex.quote(later)} & "


def test_the_nearest_session_above_is_the_parent_and_a_clear_makes_no_child():
    run(client("cleared top", client("middle", client("bottom"))), PRIVATE="not-to-be-kept")
    assert [parent_of(each) for each in ("cleared", "top", "middle", "bottom")] == ["", "", "top", "middle"]
    assert lineage.ancestors_of("bottom") == ["middle", "top"]
    assert [lineage.runs_inside(each, "claude") for each in ("top", "bottom")] == [False, True]
    assert "not-to-be-kept" not in repr(picture(paths.state()))


def test_a_session_that_its_own_child_resumes_is_not_its_own_ancestor():
    run(client("top", client("child", client("top"))))
    assert (parent_of("top"), parent_of("child")) == ("", "top")


def test_a_child_that_the_user_resumes_is_the_users():
    run(client("top", client("child")))
    run(client("child"))
    assert parent_of("child") == ""


@pytest.mark.parametrize(("between", "parent"), [("shell", "top"), ("editor", ""), ("daemon", "")])
def test_variables_count_only_through_a_command_line(tmp_path, between, parent):
    command = {
        "shell": client("later"),
        "editor": shlex.join([sys.executable, "-c", EDITOR, client("later")]) + "; true",
        "daemon": client("later") + " app-server",
    }[between]
    run(client("top", orphaned(command, tmp_path)))
    write(tmp_path, "go")
    assert parent_of("later") == parent


def test_the_record_of_a_process_goes_an_hour_after_it():
    run(client("old"))
    lineage.drop_the_gone()
    host = lineage.host_of("old")
    lineage.note(host._replace(gone_at=host.gone_at - 4000))
    lineage.drop_the_gone()
    assert lineage.every_host() == []


def link(parent, child, at):
    for session, event in (
        (parent, {"type": "AgentStarted", "id": child, "agent": "claude"}),
        (child, {"type": "FactsLearned", "parent": parent}),
    ):
        spool({"session_id": session, "agent": "claude", "events": [event | {"at": at}]}, "hud")


@pytest.mark.parametrize("link_is_late", [False, True])
@pytest.mark.parametrize(
    ("last_words", "status"),
    [(["Stop", "SessionEnd"], "ok"), (["StopFailure", "SessionEnd"], "failed"), ([], "unknown")],
)
def test_the_parent_hears_how_its_child_ended(claude, project, link_is_late, last_words, status):
    with subprocess.Popen(["true"]) as gone:
        child = Claude(project, "child")
    start = time.time() - 30
    spool(claude.payload("UserPromptSubmit"), at=start)
    for offset, event in enumerate(["SessionStart", "UserPromptSubmit", *last_words], 1):
        spool(child.payload(event), at=start + offset, pid=gone.pid)
    if link_is_late:
        ingest_pending()
    link(claude.session, "child", start + 1.1)
    [actor] = report_of(claude.session)["actors"]
    assert (actor["id"], actor["status"]) == ("child", status)
    assert (report_of("child")["parent"], report_of("child")["status"]) == (claude.session, "ended")
