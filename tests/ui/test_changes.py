"""The Changes view, from the keyboard."""

import random
from contextlib import nullcontext

import pytest
from textual import events
from textual.keys import key_to_character

from hud.checkpoints.review.changes import review
from hud.checkpoints.review.model import Scope
from hud.ui.diff import paint
from hud.ui.diff.rows import Rows
from hud.ui.lines import width_of
from tests.checkpoints.support import create, picture, write
from tests.checkpoints.test_revert import TEXT, replace
from tests.checkpoints.test_review import append, work


@pytest.fixture
def worked(project):
    write(project, "src/deep/a.txt", TEXT)
    work(project, "add a feature", lambda: append(project, "app.py", "feature = 1\n"))
    work(project, "debug it", lambda: append(project, "app.py", "print('debug')\n"))
    work(project, "edit the text", lambda: replace(project, "src/deep/a.txt", "line 9\n", "line nine\n"))
    return project


@pytest.mark.slow
async def test_a_hunk_is_read_copied_edited_and_taken_back(opened, worked, home, monkeypatch):
    monkeypatch.setenv("EDITOR", str(write(home, "editor", '#!/bin/sh\necho "$@" > ~/opened\n', 0o755)))
    async with opened(100, 40, tab="checkpoints") as screen:
        await screen.press("d")
        await screen.shows("2 files +3 −1", "M src/deep/a.txt", "#4 agent edit the text", "#3 agent debug it")
        await screen.press("n", "n", "c")
        assert screen.app.clipboard == "app.py:3\n```diff\n@@ -1,0 +3,1 @@\n+print('debug')\n```\n"
        monkeypatch.setattr(screen.app, "suspend", nullcontext)  # there is no terminal to hand over
        await screen.press("e")
        assert (home / "opened").read_text() == f"+3 {worked}/app.py\n"

        before = picture(worked)
        await screen.press("x")
        await screen.shows("Revert? y/n", "-print('debug')")
        await screen.press("enter", "n")
        assert picture(worked) == before
        await screen.press("x", "y")
        await screen.shows("Reverted the hunk at app.py:3")
        assert (worked / "app.py").read_text() == "print('hello')\nfeature = 1\n"
        await screen.press("enter")
        await screen.shows("2 files +2 −1", without=["debug"])


@pytest.mark.slow
async def test_a_reviewed_file_is_hidden_from_the_new_until_it_changes(opened, worked):
    async with opened(48, 40, tab="checkpoints") as screen:
        await screen.press("d")
        await screen.shows("line nine")
        await screen.press("space")
        await screen.shows("1 of 2 reviewed", "✓ a.txt", "Diff app.py")
        await screen.press("s")
        await screen.shows("New since reviewed", "1 file", without=["a.txt"])
        replace(worked, "src/deep/a.txt", "line 20\n", "twenty\n")
        await screen.press("r", "home")
        await screen.shows("now you", "+twenty", without=["nine"])
        await screen.press("s", "tab", "home", "x")
        await screen.shows("y/n", "-line nine", "-twenty", without=["app.py"])


@pytest.mark.slow
async def test_a_range_is_shown_side_by_side_and_a_conflict_is_named(opened, worked):
    async with opened(200, 40, tab="checkpoints") as screen:
        await screen.press("v", "down", "d")
        await screen.shows("Changes #2 to #4", "debug it", without=["add a feature"])
        assert "-line 9" in screen.row("+line nine")
        await screen.press("escape", "down", "x")
        await screen.shows("Can't revert checkpoint 2", "app.py has changed since", without=["y/n"])


@pytest.mark.parametrize("width", [10, 46, 98, 160])
def test_every_line_is_shown_whole_at_any_width(project, width):
    lines = ["\ufeffbom", "\ttab", "日本語" * 40, "word " * 50, "\x1b[31m", "e\u0301" * 90, "dos\r", "end"]
    write(project, "odd.py", "kept\nold\nlast")
    write(project, "plain.py", TEXT)
    create(project)
    write(project, "odd.py", "\n".join(["kept", *lines]))
    write(project, "plain.py", TEXT.replace("line 2\n", "a\nb\n").replace("line 5\nline 6\n", "c\n"))
    rows = Rows(review(str(project), Scope()).files, width)
    shown = {}
    for row in rows:
        if row.kind == "code":
            columns = rows.columns[row.file]
            line = paint.code_row(row, rows.files[row.file].path, columns)
            assert width_of(line) <= width
            assert not any("…" in text or "\x1b" in text for text, _ in line)
            for piece in filter(None, {row.left, row.right}):
                shown[piece.code] = shown.get(piece.code, "") + piece.code.text[piece.start : piece.end]
    assert all(code.text == text for code, text in shown.items())
    added = [code.text for code in shown if code.sign == "+"]
    assert added[6:] == ["dos␍", "end", "a", "b", "c"]
    assert rows[-1].left.code.text == "line 9"


@pytest.mark.slow
async def test_no_file_is_left_out_and_random_use_finds_no_crash(opened, worked):
    for number in range(120):
        write(worked, f"many/{number % 7}/file{number:03}.txt", f"text {number}\n" * (number % 4))
    write(worked, "z.bin", b"\0")
    keys = "n p N P j k home end pagedown pageup tab enter space s r c e x X T y n d v".split()
    dice = random.Random(1)
    async with opened(120, 30, tab="checkpoints") as screen:
        await screen.press("d")
        await screen.shows("123 files")
        await screen.press("end")
        await screen.shows("A z.bin  now you")
        for _ in range(80):
            key = dice.choice(keys)
            screen.app.post_message(events.Key(key, key_to_character(key)))
            if dice.random() < 0.05:
                await screen.pilot.resize_terminal(*dice.choice([(3, 2), (48, 12), (48, 40), (200, 30)]))
            if dice.random() < 0.3:
                await screen.pilot.pause(0)
        await screen.settle()
        assert screen.app.return_code is None
