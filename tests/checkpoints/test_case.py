"""Names on a disk that ignores case, as those of macOS and Windows do."""

import shutil

import pytest

from hud import checkpoints
from tests import disks
from tests.checkpoints.support import create, picture, plan, restore, write
from tests.support import git


@pytest.fixture
def disk(tmp_path):
    if tmp_path.with_name(tmp_path.name.upper()).exists():
        yield tmp_path.resolve()
        return
    if not shutil.which("mkfs.exfat"):
        pytest.skip("needs mkfs.exfat; .ci/run installs it")
    with disks.ignoring_case(tmp_path.resolve() / "disk") as mounted:
        yield mounted


@pytest.fixture(params=["tracked", "untracked", "no repository"])
def project(disk, request):
    root = write(disk, "project/Src/Button.tsx", "button\n").parent.parent
    write(root, "Src/other.ts")
    write(root, ".gitignore", "*.log\n")
    if request.param != "no repository":
        git(root, "init", "-q")
    if request.param == "tracked":
        git(root, "add", ".")
        git(root, "commit", "-qm", "Start")
    return root


def rename(project, old, new):
    (project / old).rename(project / "between")
    (project / "between").rename(project / new)


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("Src/Button.tsx", "Src/button.tsx"), ("Src", "src")])
@pytest.mark.parametrize("edited", [False, True])
def test_a_change_of_case_is_seen_undone_and_redone(project, old, new, edited):
    before, first = picture(project), create(project)
    rename(project, old, new)
    if edited:
        write(project, "src/button.tsx", "edited\n")
    after = picture(project)
    assert checkpoints.changes(str(project), first)
    restored = restore(project, first)
    assert (restored.failed, picture(project)) == ((), before)
    restore(project, restored.safety)
    assert picture(project) == after


@pytest.mark.slow
def test_a_folder_that_must_stay_gets_its_name_back(project):
    write(project, "Src/build.log")
    before, first = picture(project), create(project)
    rename(project, "Src", "src")
    assert restore(project, first).failed == ()
    assert picture(project) == before


@pytest.mark.slow
@pytest.mark.parametrize("typed", ["Src/Button.tsx", "Src/button.tsx", "src/BUTTON.tsx"])
def test_one_file_is_restored_by_any_spelling(project, typed):
    before, first = picture(project), create(project)
    rename(project, "Src/Button.tsx", "Src/button.tsx")
    restore(project, first, typed)
    assert picture(project) == before


def test_a_file_that_was_ignored_in_another_case_stays(project):
    write(project, "Notes.log", "the only copy")
    first = create(project)
    write(project, ".gitignore", "")
    rename(project, "Notes.log", "notes.log")
    assert plan(project, first).steps == ((".gitignore", "overwrite"),)
