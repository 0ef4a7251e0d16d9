"""The rules of the pane, on a real tmux."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from hud.base import paths
from hud.base.errors import HudError
from hud.pane import agent_pane_is_gone, control, jump_to, processes, records
from tests.driver.tmux import Tmux
from tests.pane.helpers import AGENT, open_pane, running_hud
from tests.support import wait_until

pytestmark = [pytest.mark.needs("tmux"), pytest.mark.usefixtures("stand_in")]


@pytest.mark.parametrize(("side", "left_edge"), [("right", "120"), ("left", "0")])
def test_opens_on_the_chosen_side_and_leaves_the_focus(tmux, start, side, left_edge):
    pane, pid = start()
    open_pane(pid, side=side, width=40)
    hud = running_hud(tmux, pane)
    assert (tmux.value(hud, "pane_left"), tmux.value(hud, "pane_width")) == (left_edge, "40")
    assert tmux.value(pane, "pane_active") == "1"


@pytest.mark.parametrize(
    ("columns", "rows", "settings", "boxes"),
    [
        (80, 24, {}, ["80x5+0+19"]),
        (100, 30, {"side": "left"}, ["100x5+0+25"]),
        (108, 18, {}, ["108x5+0+13"]),
        (109, 18, {}, ["48x18+61+0"]),
        (160, 50, {"min_agent_width": 120, "strip_height": 8}, ["160x8+0+42"]),
        (80, 17, {}, []),
        (29, 50, {}, []),
        (80, 24, {"strip_height": 0}, []),
        (80, 24, {"min_agent_height": 19}, []),
    ],
)
def test_takes_the_shape_that_fits(tmux, start, columns, rows, settings, boxes):
    pane, pid = start(columns=columns, rows=rows)
    open_pane(pid, **settings)
    assert [tmux.box(hud) for hud in tmux.beside(pane)] == boxes
    assert tmux.value(pane, "pane_active") == "1"


def test_a_zoomed_agent_gets_the_shape_that_fits_its_real_pane(tmux, start):
    pane, pid = start()
    tmux("split-window", "-dh", "-t", pane, "cat", "-")
    tmux("resize-pane", "-Z", "-t", pane)
    open_pane(pid)
    assert tmux.box(pane) == "80x44+0+0"


def test_raced_starts_of_many_sessions_give_one_pane_and_raced_ends_close_only_that(tmux, start):
    pane, pid = start(columns=400)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda session: open_pane(pid, session), "abcdef"))
        running_hud(tmux, pane)
        list(pool.map(lambda session: control.close_pane(pid, session), "abcdef" * 2))
    wait_until(lambda: tmux.panes() == [pane])


def test_the_late_end_of_an_earlier_session_leaves_the_pane(tmux, start):
    pane, pid = start()
    open_pane(pid, "old")
    open_pane(pid, "new")
    hud = running_hud(tmux, pane)
    control.close_pane(pid, "old")
    assert tmux.beside(pane) == [hud]
    control.close_pane(pid, "never announced")
    wait_until(lambda: not tmux.beside(pane))


def test_opens_again_after_we_closed_it_but_not_after_the_user_did(tmux, start):
    pane, pid = start()
    open_pane(pid)
    running_hud(tmux, pane)
    control.close_pane(pid, "one")
    wait_until(lambda: not tmux.beside(pane))
    open_pane(pid, "two")
    tmux("kill-pane", "-t", running_hud(tmux, pane))
    wait_until(lambda: not processes.huds_of(pid))
    users_own = tmux("split-window", "-t", pane, "-P", "-F", "#{pane_id}", "cat", "-").strip()
    control.close_pane(pid, "two")
    open_pane(pid, "three")
    assert tmux.beside(pane) == [users_own]


def test_a_hud_that_does_not_leave_is_ended(tmux, start, monkeypatch):
    deaf = "import signal, time; signal.signal(15, signal.SIG_IGN); print('stand-in'); time.sleep(300)"
    pane, pid = start()
    monkeypatch.setattr(processes, "hud_command", lambda pid: [sys.executable, "-c", deaf, str(pid)])
    open_pane(pid)
    running_hud(tmux, pane)
    control.close_pane(pid, "one")
    wait_until(lambda: tmux.panes() == [pane])


def test_only_our_pane_goes_when_the_agent_dies_under_remain_on_exit(tmux, start):
    pane, pid = start(stay=False)
    tmux("set", "-g", "remain-on-exit", "on")
    open_pane(pid)
    running_hud(tmux, pane)
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: tmux.panes() == [pane])


def test_goes_with_the_agents_pane_even_if_the_agent_lives_on(tmux, start):
    other, _ = start()
    pane, pid = start(["/bin/sh", "-c", 'trap "" HUP; exec "$@"', "sh", *AGENT], stay=False)
    try:
        tmux("set", "-g", "remain-on-exit", "on")
        open_pane(pid)
        running_hud(tmux, pane)
        assert not agent_pane_is_gone(pid)
        tmux("kill-pane", "-t", pane)
        wait_until(lambda: tmux.panes() == [other])
    finally:
        os.kill(pid, signal.SIGKILL)


def test_a_second_live_agent_does_not_take_the_pane_over(tmux, start):
    pane, pid = start(columns=400)
    open_pane(pid)
    hud = running_hud(tmux, pane)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as second:
        open_pane(second.pid, "two")
        control.close_pane(second.pid, "two")
        assert tmux.beside(pane) == [hud]
        assert not agent_pane_is_gone(pid)


def test_a_restarted_agent_gets_the_room_of_the_old_hud(tmux, start, monkeypatch):
    slow = "import time; print('stand-in'); time.sleep(300)"
    monkeypatch.setattr(processes, "hud_command", lambda pid: [sys.executable, "-c", slow, str(pid)])
    pane, first = start(
        ["/bin/sh", "-c", '"$@"; printf "\\033[H\\033[Jagain "; "$@"', "sh", *AGENT], columns=120
    )
    open_pane(first)
    old = running_hud(tmux, pane)
    os.kill(first, signal.SIGKILL)
    open_pane(int(tmux.wait_for(pane, "again pid", "ready").split()[2]))
    assert running_hud(tmux, pane) != old
    assert records.read(first) is None


def test_variables_inherited_from_another_pane_open_nothing(tmux, start):
    _, elsewhere = start()
    start()
    open_pane(elsewhere)
    assert len(tmux.panes()) == 2


def test_a_stale_pane_id_is_an_error_unless_the_pane_is_switched_off(tmux, start, monkeypatch):
    pane, pid = start()
    monkeypatch.setenv("TMUX_PANE", "%99")
    open_pane(pid, enabled=False)
    with pytest.raises(HudError, match="no pane %99"):
        open_pane(pid)
    assert tmux.panes() == [pane]


@pytest.mark.parametrize("target", ["", "0"])
def test_what_is_no_pane_id_opens_nothing(tmux, start, monkeypatch, target):
    pane, pid = start()
    monkeypatch.setenv("TMUX_PANE", target)
    open_pane(pid)
    assert tmux.panes() == [pane]


@pytest.mark.parametrize(
    ("client", "arguments", "variables", "opens"),
    [
        ("claude", ["-p", "hi"], {}, False),
        ("claude", [], {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, False),
        ("claude", [], {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, False),
        ("gemini", ["--prompt=hi"], {}, False),
        ("gemini", ["-i", "hi"], {"CLAUDE_CODE_SESSION_ATTENDED": "0"}, True),
        ("codex", ["-m", "gpt", "exec", "hi"], {}, False),
        ("codex", ["app-server", "--listen", "unix://"], {}, False),
        ("codex", ["--no-daemon", "-p", "exec"], {}, True),
    ],
)
def test_only_attended_runs_are_split(tmux, start, monkeypatch, client, arguments, variables, opens):
    pane, pid = start([*AGENT, *arguments])
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    open_pane(pid, client=client)
    assert len(tmux.beside(pane)) == opens


def test_a_small_pane_is_left_whole_until_it_is_large_enough(tmux, start, short_path):
    pane, pid = start(columns=108, rows=14)
    screen = Tmux(short_path / "screen", tmux.env)
    try:
        shown = screen.open(
            ["env", "-u", "TMUX", "tmux", "-S", tmux.socket, "attach"], short_path, 108, rows=15
        )
        wait_until(lambda: tmux("list-clients"))
        open_pane(pid)
        screen.wait_for(shown, "hud: the HUD needs 109 columns or 30x18 and has 108x14")
    finally:
        screen.close()
    assert not tmux.beside(pane)
    tmux("resize-window", "-t", pane, "-x", 109)
    open_pane(pid, "two")
    assert tmux.beside(pane)
    assert tmux.value(pane, "pane_width") == "60"


def test_the_hud_gets_the_hooks_folders_and_none_of_its_secrets(tmux, start, tmp_path, monkeypatch):
    tmux.env |= {"HOME": "/nonexistent", "HUD_DIR": "/stale", "XDG_CONFIG_HOME": "/stale"}
    tmux.env |= {"COLUMNS": "140", "LINES": "9", "HUD_ZOOM_KEY": "F5"}
    pane, pid = start()
    awkward = tmp_path / "a b'$(touch x)#(touch y)#{pane_id};"
    awkward.mkdir()
    monkeypatch.setenv("XDG_STATE_HOME", str(awkward))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    open_pane(pid, directory=awkward)
    hud = psutil.Process(int(tmux.value(running_hud(tmux, pane), "pane_pid")))
    seen = hud.environ()
    assert (seen["HOME"], seen["XDG_STATE_HOME"]) == (os.environ["HOME"], str(awkward))
    assert not {"HUD_DIR", "XDG_CONFIG_HOME", "ANTHROPIC_API_KEY", "COLUMNS", "LINES", "HUD_ZOOM_KEY"} & set(
        seen
    )
    assert Path(hud.cwd()) == awkward.resolve()


def test_jumps_across_sessions_also_with_the_pane_switched_off(tmux, start, short_path, tmp_path):
    far, pid = start()
    open_pane(pid, enabled=False)
    assert not tmux.beside(far)
    tmux("new-window", "-t", tmux.value(far, "session_id"), "cat", "-")
    near, _ = start()
    screen = Tmux(short_path / "screen", tmux.env)
    try:
        screen.open(["env", "-u", "TMUX", "tmux", "-S", tmux.socket, "attach", "-t", near], tmp_path)
        wait_until(lambda: tmux("list-clients", "-F", "#{pane_id}").strip() == near)
        assert jump_to(pid)
        assert tmux("list-clients", "-F", "#{pane_id}").strip() == far
    finally:
        screen.close()
    assert not jump_to(os.getpid())


@pytest.mark.parametrize("content", ["", "[]", '{"place": 1}', "\0"])
def test_a_damaged_record_is_replaced(tmux, start, content):
    pane, pid = start()
    with records.locked():
        Path(paths.state("panes", f"{pid}.v1.json")).write_text(content)
    assert not agent_pane_is_gone(pid)
    open_pane(pid)
    assert tmux.beside(pane)


def test_a_record_has_only_the_fields_that_released_huds_can_read(start):
    _, pid = start()
    open_pane(pid, enabled=False)
    record = json.loads(Path(paths.state("panes", f"{pid}.v1.json")).read_text())
    assert list(record["place"]) == ["terminal", "server", "pane", "columns", "tty", "root"]


def test_a_record_of_an_earlier_process_with_the_same_pid_does_not_count(tmux, start):
    pane, pid = start()
    open_pane(pid, enabled=False)
    records.write(records.read(pid)._replace(born=1.0, hud="opened"))
    open_pane(pid)
    assert tmux.beside(pane)
