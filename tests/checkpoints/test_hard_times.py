"""Checkpoints with a full disk, broken settings, a clock that was set, and a store that is busy."""

import random
import time

import pytest

from hud import checkpoints
from hud.checkpoints.store import Store
from tests.checkpoints.support import create, ids, listed, picture, restore, turn, write
from tests.disks import fill
from tests.support import hud, hud_json, wait_until, write_config

BROKEN_SETTINGS = ["[history]\ndayz = 3\n", "[checkpoints]\nkeep = 'many'\n", "[guard\n"]


def take_five(project):
    for number in range(5):
        write(project, "data.bin", random.Random(number).randbytes(200_000))
        create(project)


@pytest.mark.needs("mount")
@pytest.mark.parametrize("in_one_pack", [False, True])
def test_prune_frees_space_on_a_full_disk(project, small_disk, in_one_pack):
    take_five(project)
    if in_one_pack:
        hud_json("checkpoint", "prune", "--yes")
    whole = picture(project)
    fill(small_disk)
    assert hud_json("checkpoint", "prune", "--keep", 1, "--yes")["freed_bytes"] > 750_000
    assert ids(project) == [5]
    (project / "data.bin").unlink()
    restore(project, 5)
    assert picture(project) == whole


@pytest.mark.needs("mount")
def test_a_restore_on_a_full_disk_changes_nothing_and_says_why(project, small_disk):
    take_five(project)
    write(project, "data.bin", random.Random(9).randbytes(200_000))
    before = picture(project)
    fill(small_disk)
    done = hud("checkpoint", "restore", 1, "--yes")
    assert (done.returncode, picture(project)) == (1, before)
    assert "disk is full" in done.stderr or "No space left" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("settings", BROKEN_SETTINGS)
def test_prune_works_with_broken_settings_and_drops_only_what_was_asked(project, settings):
    take_five(project)
    write_config(settings)
    assert hud_json("checkpoint", "prune", "--yes")["dropped"] == []
    assert hud_json("checkpoint", "prune", "--keep", 2, "--yes")["freed_bytes"] > 550_000
    assert ids(project) == [4, 5]


def test_a_typo_under_history_costs_the_prompt_but_not_the_checkpoint(project):
    write_config(BROKEN_SETTINGS[0])
    turn(project, "prompt", prompt="maybe private")
    assert [checkpoint.prompt for checkpoint in listed(project)] == [""]


@pytest.mark.parametrize("step", [-3600, -90 * 86400, 90 * 86400])
def test_a_clock_that_is_set_changes_neither_prompts_nor_what_is_kept(project, monkeypatch, step):
    for prompt in ("first", "second"):
        turn(project, "prompt", prompt=prompt)
        write(project, "app.py", prompt)
        turn(project, "stop")
        real = time.time
        monkeypatch.setattr(time, "time", lambda real=real: real() + step)
    assert [checkpoint.title for checkpoint in listed(project)] == ["second", "first", "before: first"]


def test_a_check_gets_its_tree_from_a_busy_store_and_its_verdict_follows(project):
    create(project)
    write(project, "app.py", "edited")
    with Store.of(str(project)).locked():  # for as long as the calls take, so they can't have waited for it
        tree = checkpoints.tree_id(str(project))
        checkpoints.record_verdict(str(project), tree, "tests", True)
        assert ids(project) == [1]
    wait_until(lambda: ids(project) == [1, 2])
    assert (listed(project)[0].tree, listed(project)[0].verdict) == (tree, True)
