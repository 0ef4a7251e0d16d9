import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hud import checkpoints
from hud.base import paths
from hud.base.errors import HudError
from hud.checkpoints import cache, disk, snapshot, stat_index
from hud.checkpoints.store import Store
from tests.checkpoints.support import create, ids, listed, picture, restore, stored_bytes, write
from tests.support import git, hud, wait_until, write_config


def changed(project, old, new):
    return {change.path: change.status for change in checkpoints.changes(str(project), old, new)}


def test_nothing_changed_is_no_new_checkpoint(project):
    first = create(project)
    write(project, ".git/info/exclude", "*.log\n")
    write(project, "build.log")
    os.utime(project / "app.py")
    assert create(project) == first
    assert create(project, "named") == first + 1


def test_counts_files_and_lines(project):
    create(project)
    write(project, "app.py", "one\ntwo\n")
    write(project, "logo.bin", b"\0\1")
    create(project)
    second, first = listed(project)
    assert (first.files, first.total_files) == (None, 1)
    assert (second.parent, second.files, second.added, second.removed) == (1, 2, 2, 1)


@pytest.mark.slow
def test_old_files_are_not_read_again_and_every_kind_of_change_to_them_is_seen(project, monkeypatch):
    names = ["same-size", "mode", "gone", "kept", "to-link", "swap-a/f", "swap-b/f", "linked/f"]
    for name in names:
        os.utime(write(project, name, name), (1e9, 1e9))
    write(project, "empty", "")
    git(project, "add", "linked")
    time.sleep(stat_index._TICK_NS / 1e9 + 0.05)
    create(project)
    read, real = [], disk.read
    monkeypatch.setattr(disk, "read", lambda path, *rest: read.append(path) or real(path, *rest))
    assert (create(project), read) == (1, [])

    os.utime(write(project, "same-size", "SAME-SIZE"), (1e9, 1e9))
    (project / "mode").chmod(0o600)
    (project / "gone").unlink()
    (project / "to-link").unlink()
    (project / "to-link").symlink_to("kept")
    for old, new in (("swap-a", "spare"), ("swap-b", "swap-a"), ("spare", "swap-b"), ("linked", "../linked")):
        (project / old).rename(project / new)
    (project / "linked").symlink_to("../linked")
    assert changed(project, 1, create(project)) == {
        **dict.fromkeys(["same-size", "to-link", "swap-a/f", "swap-b/f"], "modified"),
        "mode": "mode",
        "gone": "deleted",
        "linked": "added",
        "linked/f": "deleted",
    }
    assert len(read) == 6

    monkeypatch.setattr(snapshot, "MAX_WATCHED", 0)  # the index is written afresh
    assert create(project) == 2
    os.utime(write(project, "kept", "KEPT"), (1e9, 1e9))
    assert changed(project, 2, create(project)) == {"kept": "modified"}


def test_edits_within_one_clock_tick_are_all_seen(project):
    for number in range(1, 6):
        os.utime(write(project, "app.py", str(number)), (1e9, 1e9))
        assert create(project) == number


def test_skips_are_listed_and_never_stored(project):
    write_config("[checkpoints]\nmax_file_mb = 0.001\n")
    write(project, ".env", "hush-env")
    write(project, "big.bin", "hush-big" * 200)
    (project / "app.py").unlink()
    os.mkfifo(project / "app.py")
    taken = checkpoints.create(str(project))
    assert dict(taken.skipped) == {".env": "secret", "big.bin": "oversized", "app.py": "unsupported"}
    assert taken.checkpoint.skipped == taken.skipped
    assert b"hush" not in stored_bytes(project)


def test_the_guard_settings_decide_what_is_secret(project):
    write(project, ".env")
    write(project, "ledger.txt")
    assert dict(checkpoints.create(str(project)).skipped) == {".env": "secret"}
    write_config('[guard]\nsecret_paths = ["ledger.*"]\nexempt_paths = [".env"]\n')
    taken = checkpoints.create(str(project))
    assert dict(taken.skipped) == {"ledger.txt": "secret"}
    assert changed(project, 1, 2) == {}  # neither was added or deleted


def test_unreadable_files_and_folders_are_skipped_and_spared(unprivileged):
    project = unprivileged
    write(project, "locked.txt", mode=0)
    write(project, "closed/inside.txt").parent.chmod(0)
    taken = checkpoints.create(str(project))
    assert dict(taken.skipped) == {"locked.txt": "unreadable", "closed/": "unreadable"}
    (project / "locked.txt").chmod(0o644)
    (project / "closed").chmod(0o755)
    assert restore(project, 1).done == ()
    assert set(picture(project)) == {"locked.txt", "closed/inside.txt"}


@pytest.mark.parametrize("place", ["~", "~/..", "/"])
def test_home_and_what_holds_it_are_refused(place):
    with pytest.raises(HudError, match="home folder"):
        create(os.path.realpath(os.path.expanduser(place)))


@pytest.mark.parametrize("setting", ["max_files = 2", "max_tree_mb = 0.001"])
def test_a_tree_past_its_limit_is_refused_unread_yet_can_be_restored(project, setting):
    write_config(f"[checkpoints]\n{setting}\n")
    before, first = picture(project), create(project)
    write(project, "a", "unread" * 100)
    write(project, "b", "unread" * 100)
    with pytest.raises(HudError, match=f"raise {setting.split()[0]}"):
        create(project)
    assert b"unread" not in stored_bytes(project)
    restore(project, first)
    assert picture(project) == before


def test_old_versions_do_not_count_towards_the_size_limit(project):
    write_config("[checkpoints]\nmax_tree_mb = 0.001\n")
    for number in range(1, 5):
        write(project, "app.py", str(number) * 600)
        assert create(project) == number


def test_a_state_folder_inside_the_project_is_left_out(project, monkeypatch):
    monkeypatch.setenv("HUD_DIR", str(project / "state"))
    assert [create(project), create(project), listed(project)[0].total_files] == [1, 1, 1]


def test_the_store_is_private(project):
    create(project)
    assert not [path for path in Path(paths.state()).rglob("*") if path.stat().st_mode & 0o077]


@pytest.mark.parametrize("name", [cache.FILE, cache.INDEX])
def test_a_damaged_cache_costs_nothing(project, name):
    create(project)
    Path(Store.of(str(project)).path(name)).write_text("rubbish")
    write(project, "new.txt")
    assert changed(project, 1, create(project)) == {"new.txt": "added"}


def test_a_newer_store_is_refused_and_left_alone(project):
    create(project)
    log = Path(checkpoints.log_path(str(project)))
    log.write_text('{"version": 2}')
    before = picture(log.parent)
    with pytest.raises(HudError, match="newer hud"):
        create(project)
    assert picture(log.parent) == before


def start_create():
    command = [sys.executable, "-m", "hud", "checkpoint", "create", "-m", "raced"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)


def test_concurrent_snapshots_and_prunes(project):
    before = picture(project)
    racers = [start_create() for _ in range(4)]
    while any(racer.poll() is None for racer in racers):
        checkpoints.apply_prune(checkpoints.plan_prune(str(project)))
        time.sleep(0.02)
    assert [racer.returncode for racer in racers] == [0] * 4
    assert ids(project) == [1, 2, 3, 4]
    (project / "app.py").unlink()
    restore(project, 4)
    assert picture(project) == before


KILLED_AT_STEP = """
import os, signal, sys
from hud import checkpoints
steps = iter(range(int(sys.argv[1])))
def count(event, arguments):
    if event in ("os.rename", "os.remove", "subprocess.Popen") and next(steps, None) is None:
        os.killpg(0, signal.SIGKILL)
sys.addaudithook(count)
checkpoints.create(os.getcwd())
"""


@pytest.mark.slow
def test_a_kill_at_any_step_leaves_the_store_usable(project):
    write_config("[checkpoints]\nkeep = 1\n")  # so that each run also repacks
    original, first = picture(project), create(project, "kept")
    for step in range(100):
        write(project, "app.py", f"killed {step}")
        command = [sys.executable, "-c", KILLED_AT_STEP, str(step)]
        status = subprocess.run(command, start_new_session=True, check=False).returncode
        assert f"+killed {step}" in checkpoints.diff(str(project), first, create(project))
        if status != -signal.SIGKILL:
            break
    assert (status, step > 10) == (0, True)
    restore(project, first)
    assert picture(project) == original


def test_a_kill_while_git_writes_leaves_nothing_behind(project):
    for number in range(8):
        write(project, f"{number}.bin", os.urandom(1_000_000))
    store, racer = Store.of(str(project)), start_create()
    wait_until(store.packs)
    os.killpg(racer.pid, signal.SIGKILL)
    racer.wait()
    write(project, "0.bin")
    before, number = picture(project), create(project)
    assert not [entry for entry in store.packs() if entry.name.startswith("tmp")]
    shutil.rmtree(project)
    project.mkdir()
    restore(project, number)
    assert picture(project) == before


def test_a_disk_that_takes_no_more_gives_an_error_and_loses_nothing(project):
    before, first = picture(project), create(project)
    write(project, "big.bin", os.urandom(300_000))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    for command in (["create"], ["restore", first, "--yes"]):
        done = hud("checkpoint", *command, preexec_fn=limit)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert (project / "big.bin").exists()
    assert checkpoints.space_used(str(project)) < 50_000
    assert changed(project, first, create(project)) == {"big.bin": "added"}
    restore(project, first)
    assert picture(project) == before
