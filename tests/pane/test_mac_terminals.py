"""Ghostty and cmux run only on macOS, so these tests stand in for them as their sources describe them."""

import json
import os
import shlex
import subprocess
import sys
import termios
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from hud.base.errors import HudError
from hud.pane import cmux, ghostty
from hud.pane.place import Place, size_of
from hud.pane.settings import Settings
from tests.support import wait_until

ODD = 'odd" & (beep) & "\' $(false)'


class Pty:
    def __init__(self):
        self.outer, self.inner = os.openpty()
        self.path = os.ttyname(self.inner)
        termios.tcsetwinsize(self.inner, (50, 180))

    def relay(self, fifo):
        """What is written to the terminal goes to a pipe, which another process can open."""
        os.mkfifo(fifo)
        pipe = os.open(fifo, os.O_RDWR)
        with suppress(OSError):
            while True:
                os.write(pipe, os.read(self.outer, 4096))
        os.close(pipe)


@pytest.fixture
def pty():
    pty = Pty()
    yield pty
    os.close(pty.inner)
    os.close(pty.outer)


def put_program(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o700)


@pytest.fixture
def start_ghostty(tmp_path, monkeypatch, pty):
    """Returns a function that gives the app's state."""

    def start(columns=180, rows=50, tells_tty=True, fixed_title=False):
        termios.tcsetwinsize(pty.inner, (rows, columns))
        screen = tmp_path / "screen"
        threading.Thread(target=pty.relay, args=[screen], daemon=True).start()
        wait_until(screen.exists)
        file = tmp_path / "app.json"
        app = {"tty": pty.path, "screen": str(screen), "columns": columns, "rows": rows, "calls": []}
        file.write_text(
            json.dumps({**app, "title": "zsh", "tells_tty": tells_tty, "fixed_title": fixed_title})
        )
        fake = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("fake_ghostty.py")), str(file)])
        put_program(tmp_path / "osascript", f'exec {fake} "$@"')
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        monkeypatch.setenv("TERM_PROGRAM", "ghostty")
        monkeypatch.setenv("GHOSTTY_BIN_DIR", "/Applications/Ghostty.app/Contents/MacOS")
        return lambda: json.loads(file.read_text())

    return start


def test_ghostty_finds_a_pane_by_its_device(start_ghostty, pty):
    start_ghostty()
    assert ghostty.locate(pty.path) == Place("ghostty", "", "AGENT", 180, pty.path, rows=50)
    assert ghostty.locate("/dev/ttys099") is None


def test_ghostty_1_3_finds_it_by_a_title_and_gives_the_old_one_back(start_ghostty, pty):
    start_ghostty(tells_tty=False)
    assert ghostty.locate(pty.path).pane == "AGENT"
    wait_until(lambda: ghostty._panes()[1].title == "zsh")


@pytest.mark.slow
def test_ghostty_1_3_with_a_fixed_title_splits_no_pane_at_a_guess(start_ghostty, pty):
    start_ghostty(tells_tty=False, fixed_title=True)
    with pytest.raises(HudError, match="while its `title` is set"):
        ghostty.locate(pty.path)


@pytest.mark.parametrize(
    "variables",
    [{"GHOSTTY_BIN_DIR": "/usr/bin"}, {"TERM_PROGRAM": "vscode"}, {"CMUX_SURFACE_ID": "5D-1"}],
    ids=["linux", "editor", "cmux"],
)
def test_ghostty_is_not_asked_from_what_only_looks_like_it(start_ghostty, pty, monkeypatch, variables):
    start_ghostty()
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert ghostty.locate(pty.path) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "side", "direction", "way_back", "left_over"),
    [
        ((180, 50), "right", "right", "left", (131, 50)),
        ((240, 50), "left", "left", "right", (191, 50)),
        ((80, 24), "right", "down", "up", (80, 18)),
    ],
)
def test_ghostty_gives_the_hud_its_size_and_hands_the_focus_back(
    start_ghostty, pty, size, side, direction, way_back, left_over
):
    app = start_ghostty(*size)
    ghostty.split(ghostty.locate(pty.path), Settings(side=side), "/", ["hud"])
    script, pane, *_ = app()["calls"][0]
    assert pane == "AGENT"
    assert f"direction {direction} " in script
    assert f"goto_split:{way_back}" in script
    assert size_of(pty.path) == left_over


def test_ghosttys_pane_runs_the_command_as_given_and_then_closes_itself(start_ghostty, pty, tmp_path):
    app = start_ghostty()
    seen = tmp_path / "seen"
    command = ["sh", "-c", 'printf %s "$1" >"$0"; exit 1', str(seen), ODD]
    ghostty.split(ghostty.locate(pty.path), Settings(), ODD, command)
    script, _, directory, line = app()["calls"][0]
    assert directory == ODD
    assert "beep" not in script

    subprocess.run(["bash", "-c", f"exec -l {line}"], stdin=pty.inner, check=True)  # as Ghostty does
    assert seen.read_text() == ODD
    script, pane = app()["calls"][-1]
    assert ("close (terminal id" in script, pane) == (True, "AGENT")


def test_ghostty_jumps_and_zooms(start_ghostty, pty):
    app = start_ghostty()
    place = ghostty.locate(pty.path)
    assert ghostty.focus(place)
    assert ghostty.toggle_zoom(place)
    jump, zoom = app()["calls"]
    assert "focus (terminal id" in jump[0]
    assert [jump[1:], zoom[1:]] == [["AGENT"], ["AGENT", "toggle_split_zoom"]]


@pytest.fixture
def cmux_calls(tmp_path, monkeypatch):
    calls = tmp_path / "calls"
    put_program(tmp_path / "bundled", f'printf "%s\\t" "$@" >>{calls}; echo >>{calls}')
    monkeypatch.setenv("CMUX_BUNDLED_CLI_PATH", str(tmp_path / "bundled"))
    monkeypatch.setenv("CMUX_SOCKET_PATH", str(tmp_path / "cmux.sock"))
    monkeypatch.setenv("CMUX_SURFACE_ID", "5D-1")
    monkeypatch.setenv("TERM_PROGRAM", "ghostty")
    return lambda: [line.split("\t")[:-1] for line in calls.read_text().splitlines()]


@pytest.mark.parametrize(
    ("size", "side", "direction", "divider"),
    [((160, 50), "right", "right", 0.7), ((160, 50), "left", "left", 0.3), ((80, 25), "left", "down", 0.8)],
)
def test_cmux_splits_the_agents_surface_without_focus(
    cmux_calls, pty, tmp_path, size, side, direction, divider
):
    termios.tcsetwinsize(pty.inner, size[::-1])
    place = cmux.locate(pty.path)
    cmux.split(place, Settings(side=side), ODD, ["hud", ODD])
    assert cmux.focus(place)

    split, jump = cmux_calls()
    assert split[:4] == ["--socket", str(tmp_path / "cmux.sock"), "rpc", "surface.split"]
    parameters = json.loads(split[4])
    assert shlex.split(parameters.pop("initial_command")) == ["hud", ODD]
    assert parameters == {
        "surface_id": "5D-1",
        "direction": direction,
        "initial_divider_position": divider,
        "working_directory": ODD,
        "focus": False,
    }
    assert jump[3:] == ["surface.focus", '{"surface_id": "5D-1"}']


def test_an_editor_started_from_cmux_is_not_its_surface(cmux_calls, pty, monkeypatch):
    monkeypatch.setenv("TERM_PROGRAM", "vscode")
    assert cmux.locate(pty.path) is None
