"""`hud`, `hud demo` and `hud replay`, as a user runs them."""

import os
import re
import subprocess
import sys

import pytest

from tests.driver.fixtures import short_path, tmux  # noqa: F401
from tests.support import hud, wait_until, write_config

HUD = [sys.executable, "-m", "hud"]


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


@pytest.mark.slow
def test_without_a_terminal_the_demo_prints_its_report_and_leaves_nothing(home, tmp_path):
    before = files_in(home)
    theirs = {
        "HUD_DIR": str(home / "state"),
        "CLAUDE_CONFIG_DIR": str(home / "claude"),
        "TMPDIR": str(tmp_path),
    }
    done = hud("demo", env=os.environ | theirs)
    assert done.returncode == 0, done.stderr
    for row in (
        r"denied .* Read +\.env",
        r"failed .* Bash +python -m unittest",
        r"\d\d+ +└ Read +tests/test_session\.py",
        r"format\.sh .* ~\d",
        "tests passed",
    ):
        assert re.search(row, done.stdout), done.stdout
    assert "secret-scan.sh can't start" in done.stdout
    assert files_in(home) == before
    assert files_in(tmp_path) == []


@pytest.mark.needs("tmux")
def test_the_demo_opens_no_pane_and_cleans_up_when_it_is_left_early(tmux, tmp_path):  # noqa: F811
    pane = tmux.open(["env", f"TMPDIR={tmp_path}", *HUD, "demo"], tmp_path)
    tmux.wait_for(pane, "Demo", "shop-api", "auth/session.py", "format.sh", "#1 ")
    assert tmux.panes() == [pane]
    tmux("send-keys", "-t", pane, "q")
    tmux.wait_for(pane, "client exited: 0")
    wait_until(lambda: files_in(tmp_path) == [])


@pytest.mark.needs("tmux")
@pytest.mark.parametrize("command", [[], ["--session", "sess"], ["replay", "sess", "--speed", "1000"]])
def test_a_recorded_session_is_shown(tmux, claude, project, command):  # noqa: F811
    claude.prompt()
    claude.call("echo recorded")
    pane = tmux.open([*HUD, *command], project)
    tmux.wait_for(pane, "echo recorded", "Hook timings")
    tmux("send-keys", "-t", pane, "C-c")
    tmux.wait_for(pane, "client exited: 0")


@pytest.mark.needs("tmux")
@pytest.mark.parametrize(("theme", "keys"), [("terminal", []), ("light", ["t"])])
def test_the_terminals_theme_sends_only_its_sixteen_colours(tmux, claude, project, theme, keys):  # noqa: F811
    def own_colours(_):
        coloured = tmux.screen(pane, colours=True)
        return "\x1b[31m" in coloured and not re.search(r"[34]8;[25];", coloured)

    write_config(f'[ui]\ntheme = "{theme}"\n')
    claude.prompt()
    claude.call("make", failed=True)
    pane = tmux.open(HUD, project)
    tmux.wait_for(pane, "make", "Hook timings")
    tmux.press(pane, *keys)
    tmux.wait_until(pane, own_colours)
    tmux.press(pane, "t")
    tmux.wait_until(pane, lambda screen: "Theme: dark" in screen and not own_colours(screen))


@pytest.mark.needs("tmux")
def test_a_pane_that_cannot_start_shows_why_until_its_agent_goes(tmux, project):  # noqa: F811
    write_config('[ui]\ntheme = "pink"\n')
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
        pane = tmux.open([*HUD, "--pid", str(agent.pid)], project)
        assert "client exited" not in tmux.wait_for(pane, "config.toml", "theme", "light", "Press Enter")
    tmux.wait_for(pane, "client exited: 1")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ([], "needs a terminal"),
        (["--session", "nope"], "no session matches"),
        (["--tab", "nope"], "timeline"),
        (["replay"], "no session has been recorded"),
        (["replay", "--speed", "nan"], "above 0"),
    ],
)
def test_what_cannot_be_shown_is_explained(command, complaint):
    done = hud(*command)
    assert done.returncode != 0
    assert complaint in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.needs("tmux")
def test_it_opens_on_a_tab_at_its_real_size_whatever_the_shell_exports(tmux, claude, project):  # noqa: F811
    claude.prompt()
    claude.call("echo recorded")
    pane = tmux.open(["env", "COLUMNS=12", "LINES=2", *HUD, "--tab", "Timeline"], project)
    tmux.wait_for(pane, "echo recorded", "1 call", "Sessions")
