"""A damaged store loses no file of the working tree, heals, and says what it has lost."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from hud import checkpoints
from hud.base.errors import HudError
from hud.checkpoints import objects
from hud.checkpoints.store import Store
from tests.checkpoints.support import create, ids, listed, picture, reported, restore, turn, write
from tests.support import hud


def folder(project):
    return Path(Store.of(str(project)).folder)


def stored(project, pattern):
    return sorted(folder(project).glob(pattern))


def noise(seed):
    return random.Random(seed).randbytes(3000)


def rewrite(path, change):
    path.chmod(0o600)
    path.write_bytes(change(path.read_bytes()))


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def delete(path):
    path.unlink()


def empty(path):
    rewrite(path, lambda _: b"")


def truncate(path):
    rewrite(path, lambda content: content[: len(content) // 2])


def flip(path):
    rewrite(path, lambda content: flipped(content, len(content) // 2))


def findings(project):
    report = json.loads(hud("doctor", "--json", cwd=project).stdout)
    return [found for found in report["findings"] if found["kind"] == "checkpoints_damaged"]


@pytest.fixture
def history(project):
    """Three checkpoints. Returns the files of each, and the pack that each one added."""
    pictures, packs = {}, {}
    for number, name in enumerate(("old.bin", "only.bin", "old.bin"), 1):
        write(project, name, noise(number))
        create(project)
        pictures[number] = picture(project)
        [packs[number]] = set(stored(project, "objects/pack/*.pack")) - set(packs.values())
    return pictures, packs


@pytest.mark.slow
@pytest.mark.parametrize("harm", [delete, empty, truncate, flip])
def test_the_undo_of_a_restore_works_though_an_older_pack_held_the_only_copy(project, history, harm):
    pictures, packs = history
    harm(packs[2])
    assert hud("checkpoint", "create").returncode == 0
    restored = restore(project, 1)
    assert picture(project) == pictures[1]
    restore(project, restored.safety)
    assert picture(project) == pictures[3]


def test_damage_that_no_stat_shows_is_found_before_a_file_is_replaced(project, history):
    pictures, packs = history
    flip(packs[2])
    with (store := Store.of(str(project))).locked():
        store.seal.accept()  # as after rot on the disk
    restored = restore(project, 1)
    restore(project, restored.safety)
    assert picture(project) == pictures[3]


def test_nothing_is_replaced_while_its_copy_cannot_be_read_back(project, history, monkeypatch):
    monkeypatch.setattr(objects, "unreadable", lambda _, ids: set(ids))  # a disk that garbles all it is given
    with pytest.raises(HudError, match="can't be read back, so nothing was restored"):
        restore(project, 1)
    assert picture(project) == history[0][3]


@pytest.mark.slow
def test_what_is_lost_is_named_and_the_rest_comes_back_by_name(project, history):
    pictures, packs = history
    write(project, "app.py", "changed")
    rewrite(packs[1], lambda content: flipped(content, content.index(noise(1)[1000:1010])))
    [found] = findings(project)
    assert (found["level"], "checkpoints 1, 2 have each lost old.bin" in found["text"]) == ("error", True)
    assert "checkpoints 1, 2 have each lost old.bin" in hud("checkpoint", "create").stdout
    assert "repaired" not in hud("checkpoint", "create").stdout
    assert [checkpoint.damage for checkpoint in listed(project)] == ["", "", "old.bin", "old.bin"]
    before = picture(project)
    with pytest.raises(HudError, match=r"checkpoint 1 is damaged and has lost old\.bin"):
        restore(project, 1)
    assert picture(project) == before
    restore(project, 1, "app.py")
    assert picture(project)["app.py"] == pictures[1]["app.py"]
    [found] = findings(project)
    assert hud(*found["fix"].partition("run: hud ")[2].split(), "--yes").returncode == 0
    assert (findings(project), ids(project)[0]) == ([], 3)


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["objects/pack/*", "notes/*"])
def test_the_hook_heals_the_store_and_tells_the_hud(project, history, pattern):
    for path in stored(project, pattern):
        empty(path)
    assert findings(project)
    write(project, "new.txt")
    turn(project, "prompt")
    [notice] = [event for event in reported("Noticed") if event["kind"] == "checkpoint_repair"]
    assert "has been repaired" in notice["text"]
    whole, latest = picture(project), ids(project)[-1]
    for name in whole:
        (project / name).unlink()
    restore(project, latest)
    assert picture(project) == whole


def test_a_damaged_list_is_read_from_its_copy(project, history):
    truncate(folder(project) / "log.json")
    assert "read from its copy" in hud("checkpoint", "create").stdout
    assert (ids(project), findings(project)) == ([1, 2, 3], [])


def test_a_lost_list_is_told_and_starts_afresh(project, history):
    for path in stored(project, "log.*"):
        empty(path)
    assert "none can be restored" in findings(project)[0]["text"]
    assert "the earlier checkpoints are lost" in hud("checkpoint", "create").stdout
    assert len(ids(project)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_after_any_damage_the_next_checkpoint_is_whole_and_no_restore_lies(project, history, seed):
    pictures, chance = history[0], random.Random(seed)
    files = [path for path in stored(project, "**/*") if path.is_file() and path.name != "log.copy"]
    for path in chance.sample(files, chance.randint(1, 4)):
        chance.choice([delete, empty, truncate, flip][: 3 if path.name == "log.json" else 4])(path)
    write(project, "new.bin", noise(seed + 10))
    latest = create(project)
    pictures[latest] = picture(project)
    for checkpoint in listed(project):
        if checkpoint.damage:
            continue
        restored = restore(project, checkpoint.id)
        assert (restored.failed, picture(project)) == ((), pictures[checkpoint.id])
    assert not checkpoints.examine(str(project)).needs_repair
    for name in os.listdir(project):
        if name != ".git":
            (project / name).unlink()
    restore(project, latest)
    assert picture(project) == pictures[latest]


def test_a_store_whose_objects_are_gone_altogether_heals(project, history):
    shutil.rmtree(folder(project) / "objects")
    assert "checkpoints 1, 2 have each lost all its files" in hud("checkpoint", "create").stdout
    (project / "only.bin").unlink()
    restore(project, 3)
    assert picture(project) == history[0][3]
