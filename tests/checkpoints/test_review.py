"""A session's net change, who wrote each hunk and line, and the marks of what has been reviewed."""

import random

import pytest

from hud import checkpoints
from hud.base.errors import HudError
from hud.checkpoints.restore import AsShown, apply_restore, plan_revert
from hud.checkpoints.review import marks
from hud.checkpoints.review.blame import blame
from hud.checkpoints.review.changes import review
from hud.checkpoints.review.model import Scope
from hud.checkpoints.store import Store
from tests.checkpoints.support import create, listed, restore, turn, write
from tests.checkpoints.test_credit import Client
from tests.checkpoints.test_revert import ENDS, TEXT, Editor, Twin, replace
from tests.support import git


def work(project, prompt, change, session="one"):
    turn(project, "prompt", session, prompt)
    change()
    turn(project, "stop", session)


def append(project, name, text):
    with (project / name).open("a") as file:
        file.write(text)


def files(project, **scope):
    return {file.path: file for file in review(str(project), Scope(**scope)).files}


def who(origins):
    return [origin.prompt or origin.author for origin in origins]


def changed_lines(hunk):
    return [line for line in hunk.body.decode().split("\n") if line[0] in "+-"]


def blamed(project, path):
    return [who([line.origin])[0] if line.origin else None for line in blame(str(project), path).lines]


def test_each_turns_lines_are_a_hunk_that_can_go_alone(project):
    for name in ("first", "debug", "third"):
        work(project, name, lambda name=name: append(project, "app.py", f"def {name}():\n    pass\n"))
    replace(project, "app.py", "print('hello')\n", "")
    file = files(project)["app.py"]
    assert [who(hunk.origins) for hunk in file.hunks] == [["first", "user"], ["debug"], ["third"]]
    assert changed_lines(file.hunks[1]) == ["+def debug():", "+    pass"]

    apply_restore(plan_revert(str(project), AsShown([file], file.hunks[1])))
    assert (project / "app.py").read_text() == "def first():\n    pass\ndef third():\n    pass\n"
    assert blamed(project, "app.py") == ["first", "first", "third", "third"]


def test_removed_lines_name_the_turn_that_removed_them(project):
    write(project, "a.txt", TEXT)
    work(project, "grow", lambda: replace(project, "a.txt", "line 1\n", "line 1\nmore\nand more\n"))
    work(project, "cut", lambda: replace(project, "a.txt", "line 5\n", ""))
    work(project, "there", lambda: replace(project, "a.txt", "line 20\n", "twenty\n"))
    work(project, "and back", lambda: replace(project, "a.txt", "twenty\n", "line 20\n"))
    hunks = files(project)["a.txt"].hunks
    assert [(who(hunk.origins), changed_lines(hunk)) for hunk in hunks] == [
        (["grow"], ["+more", "+and more"]),
        (["cut"], ["-line 5"]),
    ]


@pytest.mark.parametrize("seed", range(2))
def test_blame_agrees_with_gits_own(project, tmp_path, seed):
    editor, twin = Editor(project, random.Random(seed)), Twin(project, tmp_path / "twin")
    prompts = {twin.commit(): None}
    for number in range(6):
        work(project, f"turn {number}", lambda: [editor.edit() for _ in range(6)])
        prompts[twin.commit()] = f"turn {number}"
    for name in ENDS:
        commits = git(twin.folder, "blame", "--incremental", "HEAD", "--", name)
        expected = {}
        for commit, _, start, count in (row.split() for row in commits.split("\n") if row[:40] in prompts):
            expected |= dict.fromkeys(range(int(start), int(start) + int(count)), prompts[commit])
        assert blamed(project, name) == [expected[line] for line in sorted(expected)]


def test_blame_follows_a_rename_and_an_undone_restore(project):
    write(project, "a.txt", TEXT)
    work(project, "edit", lambda: replace(project, "a.txt", "line 2\n", "two\n"))
    work(project, "move", lambda: append(project, (project / "a.txt").rename(project / "b.txt"), "last\n"))
    expected = [None, "edit", *[None] * 28, "move"]
    assert blamed(project, "b.txt") == expected
    restore(project, restore(project, 1).safety)
    assert blamed(project, "b.txt") == expected


def test_lines_that_no_checkpoint_saw_being_written_are_credited_to_nobody(project):
    write(project, ".gitignore", "hidden.txt\n")
    write(project, "hidden.txt")
    work(project, "reveal", (project / ".gitignore").unlink)
    work(project, "pruned", lambda: append(project, "app.py", "one\n"))
    work(project, "kept", lambda: append(project, "app.py", "two\n"))
    assert blamed(project, "hidden.txt") == [None]
    assert "hidden.txt" not in files(project)
    checkpoints.apply_prune(checkpoints.plan_prune(str(project), [3]))
    assert blamed(project, "app.py") == [None, "unknown", "unknown"]


@pytest.mark.slow
def test_a_subagents_files_are_told_from_the_agents(project, tmp_path):
    client = Client(project, tmp_path / "transcripts")
    client.prompt("delegate")
    for subagent, name in (("", "main.txt"), ("a", "sub.txt"), ("a", "both.txt"), ("", "both.txt")):
        client.edit(subagent, name)
    client.stop()
    authors = {path: file.origins[0].author for path, file in files(project).items()}
    assert authors == {"both.txt": "agents", "main.txt": "agent", "sub.txt": "subagent"}
    assert len(listed(project)) == 2


def test_a_session_ends_where_the_next_takes_over(project):
    work(project, "a", lambda: write(project, "a.txt"), "one")
    work(project, "between", lambda: write(project, "between.txt"), "other")
    work(project, "b", lambda: write(project, "b.txt"), "one")
    turn(project, "prompt", "two", "under way")
    write(project, "c.txt")
    assert list(files(project, session="one")) == ["a.txt", "b.txt"]
    assert [who(file.origins) for file in files(project).values()] == [["under way"]]
    assert list(files(project, old=2, new=3)) == ["between.txt"]
    with pytest.raises(HudError, match="2 sessions begin with o"):
        files(project, session="o")


def test_a_mark_holds_until_the_file_changes_and_then_only_that_is_new(project):
    write(project, "a.txt", TEXT)
    work(project, "first", lambda: [replace(project, "a.txt", "line 2\n", "two\n"), write(project, "b.txt")])
    seen = review(str(project), Scope())
    marks.set_reviewed(seen, seen.files, reviewed=True)
    assert files(project, unreviewed=True) == {}
    work(project, "second", lambda: replace(project, "a.txt", "line 3\n", "three\n"))
    assert [file.reviewed for file in files(project).values()] == [False, True]
    ((hunk,),) = [file.hunks for file in files(project, unreviewed=True).values()]
    assert (who(hunk.origins), changed_lines(hunk)) == (["second"], ["-line 3", "+three"])

    write(Store.of(str(project)).path(), marks.FILE, '{"files": {"a.txt": 1}}')
    assert list(files(project, unreviewed=True)) == ["a.txt", "b.txt"]


def test_files_of_every_kind_keep_their_own_hunks(project):
    for name in ("becomes a link", "goes", "new\nline", "mode", "private"):
        write(project, name, "diff --git a/x b/x\n@@ -1 +1 @@\n")
    create(project)
    (project / "becomes a link").unlink()
    (project / "becomes a link").symlink_to("app.py")
    (project / "goes").unlink()
    (project / "mode").chmod(0o755)
    (project / "private").chmod(0o600)
    write(project, "new\nline", "++ b\nBinary files differ")
    write(project, "empty", "")
    write(project, "binary", b"\0")
    write(project, "late nul", b"x\n" * 5000 + b"\0\0\n")
    assert [file.change for file in files(project).values()] == checkpoints.changes(str(project), 1)
    assert changed_lines(files(project)["new\nline"].hunks[0])[2:] == ["+++ b", "+Binary files differ"]
