"""The feed goes on, and says what happened, whatever goes wrong in it."""

import os
import time
from contextlib import closing
from pathlib import Path

import pytest

from hud.base import error_log, files, paths
from hud.feed import live, tails
from hud.feed.ingest import Ingester, ingest_pending
from hud.history.database import Database
from hud.history.store import History
from hud.ui.sources import Live
from tests.sessions import Claude, report_of, spool
from tests.support import capture, wait_until

RUN = "1x0a0b0c"


@pytest.fixture
def problems():
    return []


@pytest.fixture
def feed(problems, monkeypatch):
    monkeypatch.setattr(live, "TICK", 0.05)
    feed = live.LiveFeed(problems.append)
    yield feed
    feed.stop()


def fail_once(monkeypatch, owner, name):
    original = getattr(owner, name)

    def failing(*args, **kwargs):
        monkeypatch.setattr(owner, name, original)
        raise KeyError("what an event said")

    monkeypatch.setattr(owner, name, failing)


def is_stored(session):
    with History() as history:
        return history.session(session)


@pytest.mark.parametrize(
    ("owner", "name"), [(Ingester, "run"), (tails, "watched"), (live.LiveFeed, "_wake_at_changes")]
)
def test_a_bug_is_shown_logged_and_survived(feed, problems, claude, monkeypatch, owner, name):
    fail_once(monkeypatch, owner, name)
    feed.start()
    wait_until(lambda: any(problems))
    capture(claude.payload("UserPromptSubmit"))
    wait_until(lambda: is_stored(claude.session))
    assert "KeyError while reading events" in problems[-1]
    assert "what an event said" not in problems[-1]
    assert "Traceback" in Path(error_log.path()).read_text()
    feed._bug_shown_until = 0
    wait_until(lambda: problems[-1] == "")


def test_a_hud_that_holds_the_history_is_told_of(feed, problems, claude, monkeypatch):
    monkeypatch.setattr(live, "LOCK_WAIT", 0.1)
    files.private_dir(paths.state())
    with files.locked(paths.state("lock")):
        feed.start()
        capture(claude.payload("UserPromptSubmit"))
        wait_until(lambda: any("another hud has held" in problem for problem in problems))
    wait_until(lambda: is_stored(claude.session) and problems[-1] == "")


def test_a_feed_that_cannot_start_says_so(project, monkeypatch):
    fail_once(monkeypatch, live, "LiveFeed")
    source = Live()
    source.start(lambda: None, lambda: None)
    assert "until you restart hud: KeyError" in wait_until(lambda: source.problem)
    source.stop()


def log_hook_run(command):
    files.private_dir(paths.state("logs"))
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with open(tails.log_path(RUN), "a") as file:
        print(f"{stamp} [DEBUG] Hooks: PreToolUse:Bash [{command}] finished with status 0 (300ms)", file=file)


def hooks_of(session):
    return [hook["command"] for hook in report_of(session)["hooks"]]


@pytest.mark.parametrize("child", ["codex", "claude"])
@pytest.mark.parametrize("read", ["live", "afterwards"])
def test_an_agent_that_inherits_hud_run_does_not_get_its_parents_log(claude, child, read):
    started = {"session_id": "child", "hook_event_name": "UserPromptSubmit", "prompt": "help"}
    spool(claude.payload("UserPromptSubmit"), at=claude.now, run=RUN)
    if read == "live":
        ingest_pending()
    spool(started, child, at=claude.now + 1, pid=os.getppid(), run=RUN)
    log_hook_run("parents.sh")
    assert (hooks_of(claude.session), hooks_of("child")) == (["parents.sh"], [])
    assert report_of("child")["agent"] == child


def test_the_log_follows_its_process_through_a_clear(claude, project):
    spool(claude.payload("UserPromptSubmit"), at=claude.now, run=RUN)
    ingest_pending()
    spool(Claude(project, "next").payload("UserPromptSubmit"), at=claude.now + 1, run=RUN)
    log_hook_run("later.sh")
    assert (hooks_of(claude.session), hooks_of("next")) == ([], ["later.sh"])


def test_a_log_that_an_earlier_release_gave_to_codex_stops_nothing(claude):
    spool({"session_id": "child", "hook_event_name": "UserPromptSubmit"}, "codex")
    ingest_pending()
    with closing(Database()) as database:
        database.rows(
            "INSERT INTO tails (path, session, kind, subagent, offset)"
            " SELECT ?, key, 'log', '', 0 FROM sessions",
            [tails.log_path(RUN)],
        )
    log_hook_run("parents.sh")
    claude.prompt()
    assert report_of(claude.session)["status"] == "working"


def test_a_child_that_speaks_during_a_clear_does_not_get_the_log(claude, project):
    spool(claude.payload("SessionEnd", reason="clear"), at=claude.now, run=RUN)
    spool(Claude(project, "child").payload("SessionStart"), at=claude.now + 1, pid=os.getppid(), run=RUN)
    spool(Claude(project, "next").payload("UserPromptSubmit"), at=claude.now + 2, run=RUN)
    log_hook_run("later.sh")
    assert (hooks_of("child"), hooks_of("next")) == ([], ["later.sh"])
