"""zellij and kitty for real; WezTerm and iTerm2 by the exact commands that they get."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from hud.base.errors import HudError
from hud.pane import control, iterm2, jump_to, kitty, processes, wezterm, zellij
from hud.pane.place import Place, size_of
from hud.pane.settings import Settings
from hud.pane.shape import Size
from tests.driver.tmux import Tmux
from tests.support import wait_until


@pytest.fixture
def agent(short_path, monkeypatch, stand_in):
    """A command for the terminal to run, and a function that takes on its variables and gives its pid."""
    note = short_path / "pid"

    def adopt():
        pid = int(wait_until(lambda: note.exists() and note.read_text(), timeout=90))
        for name, value in wait_until(psutil.Process(pid).environ).items():
            monkeypatch.setenv(name, value)
        return pid

    script = short_path / "agent"
    write_pid = f"import os, time; open({str(note)!r}, 'w').write(str(os.getpid())); time.sleep(300)"
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-c', write_pid])}\n")
    script.chmod(0o700)
    return script, adopt


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False, timeout=60).stdout


def zellij_action(*words):
    return output("zellij", "--session", "test", "action", *words)


@pytest.fixture
def in_zellij(agent, short_path, monkeypatch):
    """A tmux that shows zellij, and a function that starts the agent there and gives its pid and terminal."""
    script, adopt = agent
    monkeypatch.setenv("ZELLIJ_SOCKET_DIR", str(short_path))
    monkeypatch.setenv("TMPDIR", str(short_path))
    config = short_path / "config.kdl"
    config.write_text(f'default_shell "{script}"\nshow_startup_tips false\nshow_release_notes false\n')
    screen = Tmux(short_path / "screen", dict(os.environ))

    def start(columns, rows):
        screen.open(["zellij", "--config", config, "--session", "test"], short_path, columns, rows=rows)
        pid = adopt()
        tty = processes.describe(pid).tty
        inside_frame_and_bars = (columns - 2, rows - 4)
        wait_until(lambda: "terminal_0" in zellij_action("list-clients"))
        wait_until(lambda: size_of(tty) == inside_frame_and_bars)
        return pid, tty

    yield screen, start
    output("zellij", "kill-session", "test")
    screen.close()


@pytest.mark.needs("zellij", "tmux")
@pytest.mark.parametrize("side", ["right", "left"])
def test_zellij_inside_tmux(in_zellij, side):
    screen, start = in_zellij
    pid, tty = start(200, 50)
    control.open_pane("claude", pid, "one", "/", Settings(side=side))
    row = next(line for line in screen.wait_for("%0", "stand-in /").splitlines() if "stand-in" in line)
    assert (row.index("stand-in") > 100) == (side == "right")
    assert 48 <= 196 - size_of(tty).columns < 58
    assert "terminal_0" in zellij_action("list-clients")
    assert screen.panes() == ["%0"]

    zellij_action("move-focus", side)
    wait_until(lambda: "terminal_1" in zellij_action("list-clients"))
    assert jump_to(pid)
    assert "terminal_0" in zellij_action("list-clients")

    control.close_pane(pid, "one")
    wait_until(lambda: size_of(tty).columns == 198)


@pytest.mark.needs("zellij", "tmux")
@pytest.mark.parametrize(("columns", "rows"), [(80, 24), (100, 30)])
def test_zellij_opens_a_strip_that_can_zoom_itself(in_zellij, columns, rows):
    screen, start = in_zellij
    pid, tty = start(columns, rows)
    control.open_pane("claude", pid, "one", "/", Settings())
    assert "stand-in" in "".join(screen.wait_for("%0", "stand-in /").splitlines()[-9:])
    [hud] = processes.huds_of(pid)
    strip = processes.describe(hud.pid).tty
    assert size_of(strip) in [(columns - 2, 5), (columns - 2, 6)]
    assert size_of(tty).columns == columns - 2
    assert "terminal_0" in zellij_action("list-clients")

    zellij_action("move-focus", "down")
    wait_until(lambda: "terminal_1" in zellij_action("list-clients"))
    screen.press("%0", "Enter")
    screen.wait_for("%0", "toggled True")
    assert size_of(strip) == (columns - 2, rows - 4)
    screen.press("%0", "Enter")
    wait_until(lambda: size_of(strip).rows <= 6)


@pytest.mark.needs("zellij", "tmux")
def test_zellij_says_in_the_frame_that_nothing_fits(in_zellij):
    screen, start = in_zellij
    pid, tty = start(100, 16)
    control.open_pane("claude", pid, "one", "/", Settings())
    screen.wait_for("%0", "hud: the HUD needs 109 columns or 30x18 and has 98x12")
    assert size_of(tty) == (98, 12)


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x600x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class Kitty:
    def __init__(self, socket):
        self.socket = socket

    def __call__(self, *words):
        return output("kitty", "@", "--to", self.socket, *words)

    def windows(self):
        return {each["id"]: each for each in json.loads(self("ls"))[0]["tabs"][0]["windows"]}

    def active(self):
        return [number for number, window in self.windows().items() if window["is_active_window"]]


@pytest.fixture
def in_kitty(agent, short_path, display):
    script, adopt = agent
    socket = f"unix:{short_path}/kitty"

    def start(layouts, columns, rows):
        options = [
            "allow_remote_control=socket-only",
            f"enabled_layouts={layouts}",
            "remember_window_size=no",
        ]
        options += [f"initial_window_width={columns}c", f"initial_window_height={rows}c"]
        options += ["update_check_interval=0"]
        command = ["kitty", "--config", "NONE", "--listen-on", socket]
        command += [f"--override={option}" for option in options]
        env = os.environ | {"DISPLAY": display}
        process = stack.enter_context(
            subprocess.Popen([*command, script], env=env, stderr=subprocess.DEVNULL)
        )
        stack.callback(process.terminate)
        return Kitty(socket), adopt()

    with ExitStack() as stack:
        yield start


@pytest.mark.needs("kitty", "Xvfb")
@pytest.mark.parametrize(("layout", "side"), [("splits", "right"), ("splits", "left"), ("fat", "right")])
def test_kitty(in_kitty, layout, side):
    remote, pid = in_kitty(layout, 160, 20)
    control.open_pane("claude", pid, "one", "/", Settings(side=side))
    assert remote.active() == [1]
    wait_until(lambda: "stand-in /" in remote("get-text", "-m", "id:2"))
    if layout == "splits":
        assert abs(remote.windows()[2]["columns"] - 48) <= 1
        leftmost = remote("get-text", "--match", "num:0")
        assert ("stand-in" in leftmost) == (side == "left")
    remote("focus-window", "--match", "id:2")
    assert jump_to(pid)
    assert remote.active() == [1]
    control.close_pane(pid, "one")
    wait_until(lambda: len(remote.windows()) == 1)


@pytest.mark.needs("kitty", "Xvfb")
@pytest.mark.parametrize("layout", ["splits", "fat"])
def test_kitty_opens_a_strip_that_can_zoom_itself(in_kitty, layout):
    remote, pid = in_kitty(f"{layout},stack", 80, 24)
    control.open_pane("claude", pid, "one", "/", Settings())
    assert remote.active() == [1]
    assert remote.windows()[2]["lines"] in (5, 6)
    assert remote.windows()[1]["columns"] >= 79
    remote("focus-window", "--match", "id:2")
    remote("send-text", "--match", "id:2", r"\r")
    wait_until(lambda: "toggled True" in remote("get-text", "-m", "id:2"))
    assert remote.windows()[2]["lines"] == 24
    remote("send-text", "--match", "id:2", r"\r")
    wait_until(lambda: remote.windows()[2]["lines"] <= 6)


@pytest.mark.needs("kitty", "Xvfb")
def test_kitty_splits_the_agent_while_the_user_is_in_another_window(in_kitty):
    remote, pid = in_kitty("splits", 160, 30)
    remote("launch", "--location", "hsplit", "cat")
    users_columns = remote.windows()[2]["columns"]
    control.open_pane("claude", pid, "one", "/", Settings())
    assert remote.windows()[2]["columns"] == users_columns
    assert remote.windows()[1]["columns"] < 120
    assert remote.active() == [2]


@pytest.mark.needs("kitty", "Xvfb")
def test_kitty_gets_no_strip_in_a_layout_of_columns(in_kitty):
    remote, pid = in_kitty("tall", 80, 24)
    with pytest.raises(HudError, match="tall layout"):
        control.open_pane("claude", pid, "one", "/", Settings())
    assert len(remote.windows()) == 1


@pytest.fixture
def fake_program(tmp_path, monkeypatch):
    """Put a program on PATH that answers by the first of its arguments found in `answers`."""
    calls = tmp_path / "calls"

    def install(name, answers):
        program = tmp_path / name
        program.write_text(
            f"#!{sys.executable}\nimport json, os, sys\n"
            f"call = [os.environ.get('WEZTERM_UNIX_SOCKET'), *sys.argv[1:]]\n"
            f"print(json.dumps(call), file=open({str(calls)!r}, 'a'))\n"
            f"print(next(({answers!r}[word] for word in sys.argv if word in {answers!r}), ''))\n"
        )
        program.chmod(0o700)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
        return lambda: [json.loads(line) for line in Path(calls).read_text().splitlines()]

    return install


def test_wezterm_commands(fake_program, monkeypatch):
    panes = [{"pane_id": 7, "size": {"rows": 50, "cols": 180}, "tty_name": "/dev/pts/9"}]
    calls = fake_program("wezterm", {"list": json.dumps(panes), "list-clients": '[{"focused_pane_id": 3}]'})
    monkeypatch.setenv("WEZTERM_PANE", "7")
    monkeypatch.setenv("WEZTERM_UNIX_SOCKET", "/run/one")
    place = wezterm.locate("")
    assert place == Place("wezterm", "/run/one", "7", 180, "/dev/pts/9", rows=50)
    monkeypatch.setenv("WEZTERM_UNIX_SOCKET", "/run/another")
    wezterm.split(place, Settings(side="left", width=44), "/my project", ["hud", "--pid", "1"])
    assert calls() == [
        ["/run/one", "cli", "--no-auto-start", *shlex.split(words)]
        for words in (
            "list --format json",
            "list-clients --format json",
            "split-pane --pane-id 7 --left --cells 44 --cwd '/my project' -- hud --pid 1",
            "activate-pane --pane-id 7",
            "activate-pane --pane-id 3",
        )
    ]


def test_wezterm_off_the_path_opens_a_strip_and_zooms(fake_program, monkeypatch, tmp_path):
    calls = fake_program("wezterm", {"list-clients": "[]"})
    monkeypatch.setenv("PATH", "/nonexistent")
    monkeypatch.setenv("WEZTERM_EXECUTABLE_DIR", str(tmp_path))
    place = Place("wezterm", "/run/one", "7", 80, rows=24)
    wezterm.split(place, Settings(), "/", ["hud"])
    assert wezterm.toggle_zoom(place)
    assert [shlex.join(call[3:]) for call in calls()[1:]] == [
        "split-pane --pane-id 7 --bottom --cells 5 --cwd / -- hud",
        "activate-pane --pane-id 7",
        "zoom-pane --pane-id 7 --toggle",
    ]


def test_a_later_kitty_is_told_which_window_to_split(fake_program):
    windows = [
        {"id": number, "columns": 80, "lines": 24, "pid": 1, "is_active": number == 2} for number in (1, 2)
    ]
    listing = [{"is_focused": True, "tabs": [{"layout": "splits", "is_active": True, "windows": windows}]}]
    calls = fake_program("kitty", {"ls": json.dumps(listing), "--help": "--next-to", "--keep-focus": "2"})
    kitty.split(Place("kitty", "unix:/one", "1", 80, rows=24), Settings(), "/", ["hud"])
    commands = [shlex.join(call[4:]) for call in calls()]
    assert commands[2].startswith("launch --next-to id:1 --match window_id:1 --location hsplit --keep-focus")
    assert not any("focus-window" in command for command in commands)


def test_a_later_zellij_is_never_asked_to_move_the_focus(fake_program, monkeypatch):
    calls = fake_program("zellij", {"--help": "--no-focus", "--no-focus": "terminal_4"})

    def size_after_the_calls(tty):
        steps = [call for call in calls() if "resize" in call]
        return Size(98 + 25 * len(steps), 46)

    monkeypatch.setattr(zellij, "size_of", size_after_the_calls)
    zellij.split(Place("zellij", "test", "terminal_0", 198, rows=46), Settings(side="left"), "/", ["hud"])
    assert [shlex.join(call[4:]) for call in calls()[1:]] == [
        "new-pane --no-focus --direction right --close-on-exit --name hud --cwd / -- hud",
        "move-pane --pane-id terminal_4 left",
        "resize --pane-id terminal_0 increase left",
        "resize --pane-id terminal_0 increase left",
    ]


def test_iterm2_commands_keep_foreign_text_out_of_the_script(fake_program, monkeypatch, tmp_path):
    calls = fake_program("osascript", {"6B1F-22": "180 50 /dev/ttys004"})
    monkeypatch.setenv("ITERM_SESSION_ID", "w0t1p0:6B1F-22")
    place = iterm2.locate("")
    assert place == Place("iterm2", "", "6B1F-22", 180, "/dev/ttys004", rows=50)
    directory = tmp_path.resolve() / 'odd" & (beep) & "\''
    directory.mkdir()
    iterm2.split(place, Settings(), str(directory), ["pwd", "-P"])
    assert iterm2.focus(place)

    _, flag, script, session, command, width, rest = calls()[1]
    assert (flag, session, width, rest) == ("-e", "6B1F-22", "48", "131")
    assert "split vertically with default profile command (item 2 of argv)" in script
    assert "beep" not in script
    assert output(*shlex.split(command)) == f"{directory}\n"
    selected = [line.split()[1] for line in calls()[2][2].splitlines() if line.endswith("to select")]
    assert selected == ["agentSession", "agentTab", "agentWindow"]

    iterm2.split(place._replace(columns=80, rows=24), Settings(), "/", ["hud"])
    _, _, script, _, _, height, rest = calls()[3]
    assert (height, rest) == ("5", "18")
    assert "split horizontally" in script
    assert "set rows of hudSession" in script


@pytest.mark.parametrize("answer", ["", "not json", "[]", '[{"pane_id": 7}]', "null"])
def test_an_answer_we_cannot_read_means_no_pane(fake_program, monkeypatch, answer):
    calls = fake_program("wezterm", {"list": answer})
    monkeypatch.setenv("WEZTERM_PANE", "7")
    with pytest.raises(HudError, match="wezterm gave an answer that hud can't read"):
        control.open_pane("claude", os.getpid(), "one", "/", Settings())
    assert [call[3] for call in calls()] == ["list"]
