"""zellij and kitty for real; WezTerm and iTerm2 by the exact commands that they get."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from hud.pane import control, iterm2, jump_to, processes, wezterm
from hud.pane.place import Place, columns_of
from hud.pane.settings import Settings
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


@pytest.mark.needs("zellij", "tmux")
@pytest.mark.parametrize("side", ["right", "left"])
def test_zellij_inside_tmux(agent, short_path, monkeypatch, side):
    script, adopt = agent
    monkeypatch.setenv("ZELLIJ_SOCKET_DIR", str(short_path))
    monkeypatch.setenv("TMPDIR", str(short_path))
    config = short_path / "config.kdl"
    config.write_text(f'default_shell "{script}"\nshow_startup_tips false\nshow_release_notes false\n')
    screen = Tmux(short_path / "screen", dict(os.environ))
    zellij = ["zellij", "--session", "test", "action"]
    try:
        pane = screen.open(["zellij", "--config", config, "--session", "test"], short_path, columns=200)
        pid = adopt()
        tty = processes.describe(pid).tty
        wait_until(lambda: "terminal_0" in output(*zellij, "list-clients") and columns_of(tty) == 198)
        control.open_pane("claude", pid, "one", "/", Settings(side=side))
        row = next(line for line in screen.wait_for(pane, "stand-in /").splitlines() if "stand-in" in line)
        assert (row.index("stand-in") > 100) == (side == "right")
        assert 48 <= 196 - columns_of(tty) < 58
        assert "terminal_0" in output(*zellij, "list-clients")
        assert screen.panes() == [pane]

        output(*zellij, "move-focus", side)
        wait_until(lambda: "terminal_1" in output(*zellij, "list-clients"))
        assert jump_to(pid)
        assert "terminal_0" in output(*zellij, "list-clients")

        control.close_pane(pid, "one")
        wait_until(lambda: columns_of(tty) == 198)
    finally:
        output("zellij", "kill-session", "test")
        screen.close()


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x600x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.needs("kitty", "Xvfb")
@pytest.mark.parametrize(("layout", "side"), [("splits", "right"), ("splits", "left"), ("fat", "right")])
def test_kitty(agent, short_path, display, layout, side):
    script, adopt = agent
    socket = f"unix:{short_path}/kitty"
    options = ["allow_remote_control=socket-only", f"enabled_layouts={layout}", "remember_window_size=no"]
    options += ["initial_window_width=160c", "initial_window_height=20c", "update_check_interval=0"]
    command = [
        "kitty",
        "--config",
        "NONE",
        "--listen-on",
        socket,
        *(f"--override={o}" for o in options),
        script,
    ]

    def remote(*words):
        return output("kitty", "@", "--to", socket, *words)

    def windows():
        return json.loads(remote("ls"))[0]["tabs"][0]["windows"]

    with subprocess.Popen(command, env=os.environ | {"DISPLAY": display}, stderr=subprocess.DEVNULL) as kitty:
        try:
            pid = adopt()
            control.open_pane("claude", pid, "one", "/", Settings(side=side))
            ours, hud = sorted(windows(), key=lambda window: window["id"])
            assert ours["is_active_window"]
            wait_until(lambda: "stand-in /" in remote("get-text", "-m", "id:2"))
            if layout == "splits":
                assert abs(hud["columns"] - 48) <= 1
                leftmost = remote("get-text", "--match", "num:0")
                assert ("stand-in" in leftmost) == (side == "left")
            remote("focus-window", "--match", f"id:{hud['id']}")
            assert jump_to(pid)
            assert [window["id"] for window in windows() if window["is_active_window"]] == [ours["id"]]
            control.close_pane(pid, "one")
            wait_until(lambda: len(windows()) == 1)
        finally:
            kitty.terminate()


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
    assert place == Place("wezterm", "/run/one", "7", 180, "/dev/pts/9")
    monkeypatch.setenv("WEZTERM_UNIX_SOCKET", "/run/another")
    assert wezterm.split(place, Settings(side="left", width=44), "/my project", ["hud", "--pid", "1"])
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


def test_iterm2_commands_keep_foreign_text_out_of_the_script(fake_program, monkeypatch, tmp_path):
    calls = fake_program("osascript", {"6B1F-22": "180 /dev/ttys004"})
    monkeypatch.setenv("ITERM_SESSION_ID", "w0t1p0:6B1F-22")
    place = iterm2.locate("")
    assert place == Place("iterm2", "", "6B1F-22", 180, "/dev/ttys004")
    directory = tmp_path.resolve() / 'odd" & (beep) & "\''
    directory.mkdir()
    assert iterm2.split(place, Settings(), str(directory), ["pwd", "-P"])
    assert iterm2.focus(place)

    _, flag, script, session, command, width, rest = calls()[1]
    assert (flag, session, width, rest) == ("-e", "6B1F-22", "48", "131")
    assert "split vertically with default profile command (item 2 of argv)" in script
    assert "beep" not in script
    assert output(*shlex.split(command)) == f"{directory}\n"
    assert "tell agentSession to select" in calls()[2][2]


@pytest.mark.parametrize("answer", ["", "not json", "[]", '[{"pane_id": 7}]', "null"])
def test_an_answer_we_cannot_read_means_no_pane(fake_program, monkeypatch, answer):
    calls = fake_program("wezterm", {"list": answer})
    monkeypatch.setenv("WEZTERM_PANE", "7")
    control.open_pane("claude", os.getpid(), "one", "/", Settings())
    assert [call[3] for call in calls()] == ["list"]
