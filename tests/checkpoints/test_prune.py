import os
import shutil

import pytest

from hud import checkpoints
from hud.base import paths
from hud.checkpoints import prune
from hud.checkpoints.log import Log
from tests.checkpoints.support import backdate, create, ids, picture, restore, stored_bytes, turn, write
from tests.support import write_config

NOISE = 100_000


def noisy(project, name=""):
    write(project, "noise.bin", os.urandom(NOISE))
    return create(project, name)


def space(project):
    return checkpoints.space_used(str(project))


def test_by_count_keeping_named_ones(project):
    write_config("[checkpoints]\nkeep = 2\n")
    noisy(project, "named")
    named = picture(project)
    for _ in range(5):
        noisy(project)
    assert ids(project) == [1, 5, 6]
    assert space(project) < 3.2 * NOISE
    restore(project, 1)
    assert picture(project) == named


def test_by_age(project):
    for name in ("", "named", ""):
        noisy(project, name)
    backdate(project, 31)
    noisy(project)
    assert ids(project) == [2, 4]
    assert space(project) < 2.2 * NOISE


def test_by_quota_dropping_no_more_than_it_must(project):
    write_config("[checkpoints]\nquota_mb = 0.55\n")
    for _ in range(9):
        noisy(project)
        assert space(project) < 550_000
    assert ids(project) == [5, 6, 7, 8, 9]
    write_config("[checkpoints]\nquota_mb = 0\n")
    noisy(project)
    assert ids(project) == [10]


def test_growth_follows_the_change(project, monkeypatch):
    monkeypatch.setattr(prune, "MAX_PACKS", 3)
    noisy(project)
    for number in range(6):
        write(project, "app.py", str(number))
        create(project)
    assert space(project) < 1.15 * NOISE
    assert len(Log.of(str(project)).store.packs()) <= 2 * 3


def test_the_undo_of_a_restore_survives_the_tightest_limits(project):
    first = noisy(project)
    write(project, "noise.bin", "unsaved work")
    safety = restore(project, first).safety
    checkpoints.apply_prune(checkpoints.plan_prune(str(project), keep=0, days=0, quota_mb=0))
    restore(project, safety)
    assert (project / "noise.bin").read_text() == "unsaved work"


def test_a_named_checkpoint_goes_when_asked_and_its_content_with_it(project):
    write(project, "app.py", "regretted")
    create(project, "named")
    write(project, "app.py", "fine")
    create(project)
    checkpoints.apply_prune(checkpoints.plan_prune(str(project), [1]))
    assert ids(project) == [2]
    assert b"regretted" not in stored_bytes(project)


@pytest.fixture
def other(tmp_path):
    folder = tmp_path.resolve() / "other"
    noisy(folder)
    return folder


def test_an_idle_project_is_emptied_but_its_ids_are_not_used_again(project, other):
    backdate(other, 31)
    create(project)
    assert (ids(other), space(other) < 1000) == ([], True)
    assert create(other) == 2


def test_a_deleted_project_is_kept_for_a_week(project, other):
    shutil.rmtree(other)
    for days, expected in ((6, [1]), (2, [])):
        backdate(other, days)
        create(project)
        assert ids(other) == expected
    assert space(other) == 0


def test_prune_takes_a_deleted_project_at_once_unless_it_comes_back(project, other):
    create(other, "named")
    shutil.rmtree(other)
    plans = checkpoints.plan_prune(str(project))
    assert plans == [(str(other), (1, 2), 1, True)]
    other.mkdir()
    assert checkpoints.apply_prune(plans) == 0
    other.rmdir()
    assert checkpoints.apply_prune(plans) > NOISE
    assert space(other) == 0


def test_a_project_on_an_unmounted_disk_is_not_a_deleted_one(project, other):
    log = Log.of(str(other))
    log.mount = str(other.parent)  # a folder with nothing mounted on it
    log.save()
    shutil.rmtree(other)
    backdate(other, 20)
    create(project)
    checkpoints.apply_prune(checkpoints.plan_prune(str(project)))
    assert ids(other) == [1]


def test_purge(project, other):
    create(project)
    checkpoints.purge(str(other))
    assert (ids(project), space(other)) == ([1], 0)
    checkpoints.purge(None)
    assert space(project) == 0


def test_forgetting_a_session_leaves_no_trace_of_it(project):
    for session in ("forgotten-id", "other-id"):
        turn(project, "prompt", session, f"words of {session}")
        write(project, "app.py", session)
        turn(project, "stop", session)
    checkpoints.forget_session("forgotten-id")
    kept = repr(picture(paths.state("checkpoints")))
    assert ("forgotten-id" in kept, "words of other-id" in kept) == (False, True)
    assert ids(project) == [1, 2, 3]
