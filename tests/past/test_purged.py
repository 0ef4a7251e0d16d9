"""A purge reaches the sessions in the clients' logs, and their usage. Retention does neither."""

import time

import pytest

from hud.base.errors import HudError
from hud.feed import importing
from hud.feed.ingest import ingest_pending, tidy
from hud.history.store import History
from hud.services import past, purge
from tests.disks import fill
from tests.history.test_privacy import all_we_wrote
from tests.ledger.transcripts import fresh_input
from tests.past.logs import DAY, Log, imported, listed, opened
from tests.sessions import Claude
from tests.support import hud, write_config

SCOPES = pytest.mark.parametrize("scope", [{"session": "purged"}, {"project": "."}, {}], ids=str)


def remove(**scope):
    purge.carry_out(purge.plan(purge.Scope(**scope)))


@pytest.mark.slow
@SCOPES
@pytest.mark.parametrize("known", ["not at all", "listed", "imported"])
def test_a_purged_session_stays_purged_though_it_goes_on(project, scope, known):
    log = Log(project, "purged-id")
    log.turn("old-words")
    Log("/srv/elsewhere", "other").turn("Other")
    {"not at all": list, "listed": listed, "imported": imported}[known]()
    remove(**scope)
    assert b"purged-id" not in all_we_wrote()
    left = ["other"] if scope else []
    imported()
    assert (list(listed()), list(fresh_input())) == (left, left)
    log.now = time.time()
    log.turn("new-words")
    assert listed()["purged-id"].title == "new-words"
    assert [turn["prompt"] for turn in opened("purged-id")["turns"]] == ["new-words"]
    assert b"old-words" not in all_we_wrote()


def test_a_purge_in_mid_import_ends_it(project, monkeypatch):
    log = Log(project)
    log.turn("old-words")
    log.turn("old-words")
    monkeypatch.setattr(importing, "SLICE_EVENTS", 3)
    with History() as history:
        past.refresh(history)
        with pytest.raises(HudError, match="purged"):
            past.read_whole(history, "s1", lambda _: remove(session="s1"))
    assert b"old-words" not in all_we_wrote()


def recorded(log, project, words):
    claude = Claude(project, log.session)
    claude.transcript = log.path
    claude.now = log.now
    claude.prompt(words)
    log.turn(words)
    claude.now = log.now
    claude.send("SessionEnd")
    ingest_pending()


def test_a_session_that_has_only_expired_opens_again(project):
    recorded(Log(project, age=40 * DAY), project, "Words")
    tidy()
    assert listed()["s1"].is_unread
    assert len(opened("s1")["tools"]) == 1
    assert fresh_input() == {"s1": 20}


def test_an_expiry_does_not_undo_an_earlier_purge(project, monkeypatch):
    log = Log(project, age=50 * DAY)
    recorded(log, project, "old-words")
    with monkeypatch.context() as then:
        then.setattr(time, "time", lambda: log.now + 10)
        remove(session="s1")
    log.now += DAY
    recorded(log, project, "new-words")
    tidy()
    assert [turn["prompt"] for turn in opened("s1")["turns"]] == ["new-words"]


@pytest.mark.needs("mount")
@pytest.mark.parametrize("scope", [["--session", "purged"], []], ids=str)
def test_usage_goes_on_a_full_disk_and_with_broken_settings(project, small_disk, scope):
    Log(project, "purged-id").turn("Words")
    Log(project, "other").turn("Words")
    listed()
    write_config("not TOML")
    fill(small_disk)
    done = hud("purge", *scope, "--yes")
    assert done.returncode == 0, done.stderr
    (small_disk / "filler").unlink()
    write_config("")
    assert b"purged-id" not in all_we_wrote()
    assert list(fresh_input()) == (["other"] if scope else [])
