"""Random edits, ignore rules, checkpoints and restores: whatever a restore takes away can be had back."""

import os
import random
import shutil
import subprocess

import pytest

from hud.checkpoints import trees
from hud.checkpoints.log import Log
from tests.checkpoints.support import create, picture, restore, write
from tests.support import git, write_config

PARTS = ["a", "b", "c.log", ".env"]
RULES = ["a", "a/", "/b", "*.log", "!c.log", "b/*", "!a", "*"]
SEEDS = int(os.environ.get("HUD_TEST_SEEDS", "8"))


def clear(project, name):
    """Make room at `name`, replacing any file or link above it."""
    for path in [*reversed((project / name).parents[: name.count("/")]), project / name]:
        if path.is_symlink() or path.is_file():
            path.unlink()
    shutil.rmtree(project / name, ignore_errors=True)
    (project / name).parent.mkdir(parents=True, exist_ok=True)


def edit(project, dice):
    folder = "".join(f"{part}/" for part in dice.choices("ab", k=dice.randint(0, 2)))
    kind = dice.choice(["file"] * 5 + ["big", "link", "delete", "rules", "rules", "track", "nest"])
    name = folder + (".gitignore" if kind == "rules" else dice.choice(PARTS))
    if kind == "track":
        subprocess.run(["git", "add", "-f", name], cwd=project, capture_output=True, check=False)
        return
    clear(project, name)
    if kind == "rules":
        write(project, name, "\n".join(dice.sample(RULES, dice.randint(0, 2))))
    elif kind == "link":
        (project / name).symlink_to(dice.choice([project.parent / "outside", "a", "missing"]))
    elif kind == "nest":
        git(project, "init", "-q", "--template=", name)
    elif kind != "delete":
        write(project, name, dice.randbytes(2000 if kind == "big" else 8), dice.choice([0o644, 0o600, 0o755]))


def held(project, number):
    log = Log.of(str(project))
    record = log.find(number)
    names = set(map(os.fsdecode, trees.entries(log.store, record.checkpoint.tree)))
    return names, trees.left_out(log.store, record.left_out).reasons()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_is_lost(project, seed):
    dice = random.Random(seed)
    write_config("[checkpoints]\nmax_file_mb = 0.001\n")
    outside = write(project.parent, "outside/a", "untouched").parent
    untouched, pictures = picture(outside), {}
    for _ in range(6):
        for _ in range(dice.randint(2, 12)):
            edit(project, dice)
        before = picture(project)
        if not pictures or dice.random() < 0.4:
            number = create(project, "kept")
            pictures[number] = before
            saved, left_out = held(project, number)
            assert saved == {name for name in before if not trees.reason_for(os.fsencode(name), left_out)}
            continue

        target = dice.choice(list(pictures))
        wanted, _ = held(project, target)
        chosen = dice.sample(sorted(wanted), 1) if wanted and dice.random() < 0.3 else []
        restored = restore(project, target, *chosen)
        after, pictures[restored.safety] = picture(project), before
        assert restored.failed == ()
        for name in (pictures[target].keys() - wanted) & before.keys():
            assert after.get(name) == before[name], "what the target left out was touched"
        if not restored.left:
            assert all(after[name] == pictures[target][name] for name in chosen or wanted)

        # Had back: into an empty folder, where no ignore rule or later file can be in the way.
        project.rename(project.parent / "aside")
        project.mkdir()
        restore(project, restored.safety)
        recovered = picture(project)
        shutil.rmtree(project)
        (project.parent / "aside").rename(project)
        assert all(before[name] in (after.get(name), recovered.get(name)) for name in before)
    assert picture(outside) == untouched
