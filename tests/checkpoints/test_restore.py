import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from hud import checkpoints
from hud.base.errors import HudError
from hud.checkpoints.restore import apply_restore, interrupted_restore
from hud.checkpoints.restore.writer import Writer
from hud.services.restore_text import outcome, preview
from tests.checkpoints.support import create, listed, picture, plan, restore, stored_bytes, turn, write
from tests.support import git, hud, write_config


def test_what_the_target_left_out_is_never_removed(project):
    write_config("[checkpoints]\nmax_file_mb = 0.001\n")
    write(project, ".gitignore", "data/\n*.log\n")
    for name in ("data/set.csv", "logs/old.log"):
        write(project, name)
    write(project, "shrinks.bin", "x" * 2000)
    first = create(project)
    write(project, "later.log")
    assert create(project) == first  # it stands for this moment too

    (project / ".gitignore").unlink()
    write(project, "shrinks.bin", "small now")
    write(project, "logs/made-since.txt")
    text = preview(plan(project, first))
    assert "logs/old.log (ignored)" in text
    assert "shrinks.bin (oversized)" in text
    restore(project, first)
    kept = {".gitignore", "app.py", "data/set.csv", "logs/old.log", "later.log", "shrinks.bin"}
    assert set(picture(project)) == kept


@pytest.mark.parametrize("reason", ["ignored", "oversized", "secret"])
def test_what_the_safety_checkpoint_lacks_is_never_overwritten(project, reason):
    write(project, "notes.txt", "old")
    first = create(project)
    write(project, "notes.txt", "precious" * 200)
    if reason == "ignored":
        write(project, ".gitignore", "notes.txt\n")
    else:
        write_config("[checkpoints]\nmax_file_mb = 0.001" if reason == "oversized" else SECRET_NOTES)
    planned = plan(project, first)
    assert f"notes.txt: is {reason} now" in preview(planned)
    assert "1 left alone" in outcome(apply_restore(planned))
    assert (project / "notes.txt").read_text() == "precious" * 200


SECRET_NOTES = '[guard]\nsecret_paths = ["notes.txt"]'


def test_a_folder_with_unsaved_files_does_not_give_way_to_a_file(project):
    first = create(project)
    (project / "app.py").unlink()
    write(project, "app.py/.env", "precious")
    assert "app.py/.env is in the way" in preview(plan(project, first))
    restore(project, first)
    assert (project / "app.py/.env").read_text() == "precious"


@pytest.mark.parametrize("link", ["saved", "ignored", "after the safety checkpoint"])
def test_nothing_is_written_through_a_link(project, tmp_path, monkeypatch, link):
    write(project, "src/a.txt", "inside")
    git(project, "add", "src")
    first = create(project)
    outside = write(tmp_path, "outside/a.txt", "outside").parent
    shutil.rmtree(project / "src")
    if link == "after the safety checkpoint":
        before_writing(monkeypatch, lambda: (project / "src").symlink_to(outside))
    else:
        (project / "src").symlink_to(outside)
        write(project, ".git/info/exclude", "src\n" if link == "ignored" else "")
    restore(project, first, "src/a.txt")
    assert [path.read_text() for path in outside.iterdir()] == ["outside"]
    assert (project / "src").is_symlink() == (link != "saved")


def before_writing(monkeypatch, action):
    real = Writer.run
    monkeypatch.setattr(Writer, "run", lambda *arguments: (action(), real(*arguments)))


def test_nothing_is_written_through_a_hard_link(project, tmp_path):
    first = create(project)
    os.link(write(project, "app.py", "shared"), tmp_path / "outside")
    restore(project, first)
    assert (tmp_path / "outside").read_text() == "shared"


def test_edits_after_the_preview_are_saved_or_spared(project):
    first = create(project)
    write(project, "app.py", "previewed")
    planned = plan(project, first)
    write(project, "app.py", "typed meanwhile")
    write(project, "unseen.txt")
    restored = apply_restore(planned)
    assert dict(restored.failed) == {"unseen.txt": "changed after the preview"}
    assert (project / "unseen.txt").exists()
    restore(project, restored.safety)
    assert (project / "app.py").read_text() == "typed meanwhile"


def test_edits_after_the_safety_checkpoint_are_spared(project, monkeypatch):
    write(project, "deleted.txt")
    first = create(project)
    (project / "deleted.txt").rename(project / "made.txt")
    write(project, "app.py", "edited")
    names = ["app.py", "deleted.txt", "made.txt"]
    before_writing(monkeypatch, lambda: [write(project, name, "raced") for name in names])
    assert [path for path, _ in restore(project, first).failed] == names
    assert {content for _, content in picture(project).values()} == {b"raced"}


def test_a_change_of_case_is_undone(project):
    write(project, "Docs/Guide.md")
    before, first = picture(project), create(project)
    (project / "Docs/Guide.md").rename(project / "Docs/guide.md")
    (project / "Docs").rename(project / "docs")
    restore(project, first)
    assert picture(project) == before


def test_folders_get_their_modes_back(unprivileged):
    project = unprivileged
    modes = {"private": 0o700, "frozen": 0o555, "plain": 0o755}
    for name, mode in modes.items():
        write(project, f"{name}/file").parent.chmod(mode)
    before, first = picture(project), create(project)
    (project / "frozen").chmod(0o755)
    for name in modes:
        shutil.rmtree(project / name)
    write(project, "plain/file", "wrecked").parent.chmod(0o500)
    assert restore(project, first).failed == ()
    assert picture(project) == before
    assert {name: (project / name).stat().st_mode & 0o777 for name in modes} == modes


def test_a_broken_project_file_does_not_stop_a_restore_or_expose_its_secrets(project):
    write(project, ".hud.toml", SECRET_NOTES)
    write(project, "notes.txt", "hush")
    before, first = picture(project), create(project)
    write(project, ".hud.toml", "[[[")
    restore(project, first)
    assert picture(project) == before
    assert b"hush" not in stored_bytes(project)


def test_one_path_leaves_the_rest_and_so_does_its_undo(project):
    write(project, "src/a.txt", "old")
    first = create(project)
    for name in ("src/a.txt", "src/new.txt", "src2.txt", "app.py"):
        write(project, name, "new")
    restored = restore(project, first, "src")
    assert restored.done == (("src/a.txt", "overwrite"), ("src/new.txt", "remove"))
    assert restored.undo == f"hud checkpoint restore {restored.safety} src"
    assert [checkpoint.author for checkpoint in listed(project)[:2]] == ["restore", "user"]
    with pytest.raises(HudError, match="neither"):
        plan(project, first, "sr")


def test_a_target_pruned_after_the_preview_changes_nothing(project):
    first = create(project)
    write(project, "app.py", "new")
    create(project)
    planned = plan(project, first)
    checkpoints.apply_prune(checkpoints.plan_prune(str(project), keep=1))
    with pytest.raises(HudError, match="no checkpoint 1"):
        apply_restore(planned)
    assert (project / "app.py").read_text() == "new"


KILLED_WHILE_WRITING = """
import os, signal, sys
from hud.checkpoints.restore import apply_restore, plan_restore
def kill(event, arguments):
    if event == "os.rename" and arguments[1] == b"b.txt":
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
apply_restore(plan_restore(os.getcwd(), 1))
"""


@pytest.mark.parametrize("way", ["finish", "undo"])
def test_an_interrupted_restore_can_be_finished_or_undone(project, way):
    states = {}
    for state in ("finish", "undo"):
        for name in ("a.txt", "b.txt", "c.txt"):
            write(project, name, state)
        states[state] = picture(project)
        create(project)
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], check=False)
    assert [(project / name).read_text() for name in ("a.txt", "b.txt")] == ["finish", "undo"]
    checkpoints.apply_prune(checkpoints.plan_prune(str(project), keep=0))

    advice = next(line for line in hud("checkpoint", "list").stdout.splitlines() if f"To {way} it" in line)
    restored = restore(project, advice.split()[-1])
    assert picture(project) == states[way]
    assert interrupted_restore(str(project)) == ""
    if way == "finish":
        restore(project, restored.safety)
        assert picture(project) == states["undo"]


def test_warns_of_a_working_agent_and_a_changed_branch(project):
    first = create(project)
    write(project, "app.py", "new")
    assert plan(project, first).warnings == ()
    git(project, "switch", "-qc", "topic")
    at_work = SimpleNamespace(id="1234", agent="codex", project=str(project), status="working", turns=1)
    working, branch = plan(project, first, sessions=[at_work]).warnings
    assert "codex 1234 is still working" in working
    assert "taken on branch main, and you are on branch topic" in branch


@pytest.mark.parametrize("ended", [True, False])
@pytest.mark.parametrize("first", ["a", "b"])
def test_warns_when_another_sessions_edits_would_go(project, first, ended):
    for session in sorted("ab", key=lambda session: session != first):
        turn(project, "prompt", session)
    turn(project, "stop", "b")
    write(project, "x.txt")
    if ended:
        turn(project, "stop", "a")
    assert plan(project, 1).warnings[-1] == "edits by another session (claude a) would go: x.txt"


def test_undoing_the_only_sessions_turn_needs_no_warning(project):
    turn(project, "prompt")
    write(project, "x.txt")
    turn(project, "stop")
    assert plan(project, 1).warnings == ()
