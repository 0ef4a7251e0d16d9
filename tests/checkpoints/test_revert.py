"""Taking back a turn, a file or a hunk, and keeping all else."""

import os
import random
import subprocess

import pytest

from hud import checkpoints
from hud.base.errors import HudError
from hud.checkpoints.restore import (
    AsShown,
    OfCheckpoint,
    apply_restore,
    interrupted_restore,
    plan_revert,
    writer,
)
from hud.checkpoints.review.changes import review
from hud.checkpoints.review.model import Scope
from tests.checkpoints.support import create, ids, listed, picture, restore, turn, write
from tests.checkpoints.test_repository_states import STATES
from tests.support import git, write_config

SEEDS = int(os.environ.get("HUD_TEST_SEEDS", "4"))
ENDS = {"unix.txt": b"\n", "src/dos.txt": b"\r\n", "src/deep/latin.txt": b"\xe9\n", "open.txt": b"\n"}
TEXT = "".join(f"line {number}\n" for number in range(1, 31))


def planned(project, id, *paths, **options):
    return plan_revert(str(project), OfCheckpoint(id, paths, **options))


def revert(project, id, *paths, **options):
    return apply_restore(planned(project, id, *paths, **options))


def replace(project, name, old, new):
    path = project / name
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


class Editor:
    """Makes random changes. Every line that it writes is unique, so a change can be read in only one way."""

    def __init__(self, project, dice):
        self.project, self.dice, self.count = project, dice, 0
        for name in ENDS:
            self.save(name, self.lines(name, 40))

    def lines(self, name, count):
        self.count += count
        return [b"line %d%s" % (self.count - back, ENDS[name]) for back in range(count)]

    def save(self, name, lines):
        content = b"".join(lines)
        write(self.project, name, content.removesuffix(b"\n") if name == "open.txt" else content)

    def change(self):
        actions = [self.edit] * 8 + [self.add, self.delete, self.chmod, self.link, self.binary]
        for _ in range(self.dice.randint(1, 4)):
            self.dice.choice(actions)()
        self.edit()

    def edit(self):
        name = self.dice.choice(list(ENDS))
        path = self.project / name
        content = path.read_bytes() if path.exists() else b""
        lines = [line + b"\n" for line in content.split(b"\n") if line]
        at = self.dice.choice([len(lines), *range(len(lines))])
        lines[at : at + self.dice.randint(0, 2)] = self.lines(name, self.dice.randint(1, 3))
        self.save(name, lines)

    def add(self):
        write(self.project, f"new/{self.dice.randrange(3)}.txt", b"".join(self.lines("unix.txt", 3)))

    def delete(self):
        self.dice.choice(self.files()).unlink()

    def chmod(self):
        path = self.dice.choice(self.files())
        path.chmod(path.stat().st_mode ^ 0o111)

    def link(self):
        (self.project / "link").unlink(missing_ok=True)
        (self.project / "link").symlink_to(f"target {self.dice.random()}")

    def binary(self):
        write(self.project, "utf16.txt", f"text {self.dice.random()}\n".encode("utf-16"))

    def files(self):
        return [self.project / name for name in sorted(picture(self.project)) if name != "link"]


class Twin:
    """The same history as commits of another repository, where git does the reverting."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        git(folder.parent, "init", "-q", folder.name)

    def commit(self):
        git(self.folder, "--work-tree", str(self.project), "add", "-A")
        return self._commit()

    def commit_of_hunk(self, base, path, hunk):
        """A commit that makes just this hunk of `base`, by way of `git apply`."""
        git(self.folder, "reset", "-q", "--hard", base)
        patch = f"--- a/{path}\n+++ b/{path}\n{hunk.header}\n".encode() + hunk.body + b"\n"
        command = ["git", "apply", "--index", "--reverse", "--unidiff-zero", "--whitespace=nowarn"]
        subprocess.run(command, input=patch, cwd=self.folder, check=True, capture_output=True)
        self._commit()
        git(self.folder, "read-tree", base)
        return self._commit()

    def reverted(self, commit):
        """None if git finds a conflict."""
        self.commit()
        git(self.folder, "reset", "-q", "--hard")
        git(self.folder, "clean", "-qfd")
        try:
            git(self.folder, "revert", "--no-commit", commit)
            return picture(self.folder)
        except subprocess.CalledProcessError:
            return None
        finally:
            git(self.folder, "reset", "-q", "--hard")

    def _commit(self):
        git(self.folder, "commit", "-q", "--allow-empty", "-m", "More")
        return git(self.folder, "rev-parse", "HEAD").strip()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_revert_equals_gits_own_or_changes_nothing(project, tmp_path, seed):
    dice = random.Random(seed)
    editor, twin = Editor(project, dice), Twin(project, tmp_path / "twin")
    repository = picture(project, git_files=True)
    turns = []
    for number in range(5):
        if dice.random() < 0.5:
            editor.change()
        turn(project, "prompt", prompt=f"turn {number}")
        twin.commit()
        editor.change()
        turn(project, "stop")
        turns.append((listed(project)[0], twin.commit()))
    editor.edit()

    for attempt in range(8):
        checkpoint, commit = dice.choice(turns)
        request = OfCheckpoint(checkpoint.id)
        if attempt % 2:
            scope = Scope(old=checkpoint.parent, new=checkpoint.id)
            if attempt % 4 == 1:  # a hunk of the whole session, cut by its origins
                scope, commit = Scope(), twin.commit()
            files = review(str(project), scope).files
            files = [file for file in files if file.has_parts and file.path != "link"]
            if not files:
                continue
            file = dice.choice(files)
            request = AsShown([file], dice.choice(file.hunks))
            commit = twin.commit_of_hunk(commit, file.path, request.hunk)
        before, expected = picture(project), twin.reverted(commit)

        plan = plan_revert(str(project), request)
        assert picture(project) == before
        assert bool(plan.revert.conflicts) == (expected is None)
        if not plan.has_work:
            assert expected in (None, before)
            continue
        result = apply_restore(plan)
        assert not result.failed
        assert picture(project) == expected
        restore(project, result.safety, *plan.paths)
        assert picture(project) == before
        if dice.random() < 0.5:
            apply_restore(plan)
            assert picture(project) == expected
    assert picture(project, git_files=True) == repository


@pytest.mark.slow
@pytest.mark.parametrize("build", STATES)
def test_a_revert_leaves_git_alone_in_every_state(project, build):
    tree = build(project) or project
    write(tree, "text.txt", TEXT)
    create(tree)
    replace(tree, "text.txt", "line 3\n", "three\n")
    second = create(tree)
    replace(tree, "text.txt", "line 20\n", "twenty\n")
    others, repository = picture(tree), picture(project, git_files=True)
    revert(tree, second)
    assert (tree / "text.txt").read_text() == TEXT.replace("line 20\n", "twenty\n")
    assert picture(tree) | {"text.txt": None} == others | {"text.txt": None}
    assert picture(project, git_files=True) == repository


@pytest.fixture
def two_files(project):
    """Checkpoint 2 changes lines 3 and 25 of a.txt, and line 3 of b.txt."""
    for name in ("a.txt", "b.txt"):
        write(project, name, TEXT)
    create(project)
    for name in ("a.txt", "b.txt"):
        replace(project, name, "line 3\n", "three\n")
    replace(project, "a.txt", "line 25\n", "late\n")
    create(project)
    return project


def test_a_conflict_is_named_and_stops_the_other_files_too(two_files):
    replace(two_files, "a.txt", "three", "drei")
    create(two_files)
    before = picture(two_files)
    plan = planned(two_files, 2)
    assert plan.revert.conflicts == (("a.txt", "has changed since, near line 3 (checkpoint 3)"),)
    with pytest.raises(HudError, match="conflicts"):
        apply_restore(plan)
    assert (picture(two_files), ids(two_files)) == (before, [1, 2, 3])

    revert(two_files, 2, "a.txt", hunk=2)
    assert (two_files / "a.txt").read_text() == TEXT.replace("line 3\n", "drei\n")


def test_a_file_that_changed_after_the_preview_is_left(two_files):
    plan = planned(two_files, 2)
    replace(two_files, "a.txt", "line 12\n", "mine\n")
    mine = (two_files / "a.txt").read_bytes()
    write(two_files, "made since.txt")
    result = apply_restore(plan)
    assert result.failed == (("a.txt", "changed after the preview"),)
    assert (two_files / "a.txt").read_bytes() == mine
    assert (two_files / "b.txt").read_text() == TEXT
    assert (two_files / "made since.txt").exists()


def test_a_merge_outlives_a_repacking_between_the_preview_and_the_answer(two_files):
    replace(two_files, "a.txt", "line 12\n", "mine\n")
    plan = planned(two_files, 2)
    checkpoints.apply_prune(checkpoints.plan_prune(str(two_files)))
    assert not apply_restore(plan).failed
    assert (two_files / "a.txt").read_text() == TEXT.replace("line 12\n", "mine\n")


@pytest.mark.parametrize("why", ["ignored", "oversized"])
def test_a_file_that_cant_be_saved_is_not_touched(two_files, why):
    if why == "ignored":
        write(two_files, ".gitignore", "a.txt\n")
    else:
        write_config("[checkpoints]\nmax_file_mb = 0.001\n")
        write(two_files, "a.txt", TEXT * 10)
    plan = planned(two_files, 2)
    assert plan.revert.conflicts == (("a.txt", f"is {why} now, so it can't be saved first"),)


@pytest.mark.parametrize(("deleted", "made"), [("x/inner.txt", "x"), ("x", "x/inner.txt")])
def test_later_work_in_the_way_of_a_deleted_file_is_a_conflict(project, deleted, made):
    write(project, deleted)
    create(project)
    subprocess.run(["rm", "-r", project / "x"], check=True)
    create(project)
    write(project, made, "later\n")
    assert planned(project, 2).revert.conflicts == ((made, "was made since, and is in the way"),)


def test_a_file_that_became_a_folder_comes_back(project):
    write(project, "x", "a file\n")
    create(project)
    before = picture(project)
    (project / "x").unlink()
    write(project, "x/inner.txt")
    assert not revert(project, create(project)).failed
    assert picture(project) == before


def test_private_modes_come_back_and_a_later_mode_stays(two_files):
    write(two_files, "keys/mine.txt", mode=0o600).parent.chmod(0o700)
    create(two_files)
    subprocess.run(["rm", "-r", two_files / "keys"], check=True)
    replace(two_files, "a.txt", "line 9\n", "nine\n")
    (two_files / "b.txt").chmod(0o664)
    id = create(two_files)
    (two_files / "a.txt").chmod(0o640)
    revert(two_files, id)
    names = ("keys", "keys/mine.txt", "a.txt", "b.txt")
    assert [(two_files / name).stat().st_mode & 0o777 for name in names] == [0o700, 0o600, 0o640, 0o644]


def test_an_interrupted_revert_says_how_to_finish_it_without_losing_later_work(two_files, monkeypatch):
    replace(two_files, "a.txt", "line 12\n", "mine\n")
    write_one = writer.Writer._write

    def stop_at_the_second(self, name, content):
        if name == b"b.txt":
            raise KeyboardInterrupt
        write_one(self, name, content)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(writer.Writer, "_write", stop_at_the_second)
        revert(two_files, 2)
    advice = interrupted_restore(str(two_files))
    assert "finish it: hud checkpoint revert 2\n" in advice
    assert advice.endswith("hud checkpoint restore 3")
    revert(two_files, 2)
    assert (two_files / "a.txt").read_text() == TEXT.replace("line 12\n", "mine\n")
    assert (two_files / "b.txt").read_text() == TEXT
    assert not interrupted_restore(str(two_files))
    assert listed(two_files)[0].title == "after reverting #2"


def test_a_turn_of_several_checkpoints_goes_whole_if_asked(project):
    write(project, "a.txt", TEXT)
    turn(project, "prompt", prompt="work")
    for line in ("line 3\n", "line 4\n"):
        replace(project, "a.txt", line, "changed\n")
        turn(project, "stop")
    replace(project, "a.txt", "line 20\n", "mine\n")
    assert "its turn also made checkpoint 2" in planned(project, 3).warnings[0]
    revert(project, 3, whole_turn=True)
    assert (project / "a.txt").read_text() == TEXT.replace("line 20\n", "mine\n")
