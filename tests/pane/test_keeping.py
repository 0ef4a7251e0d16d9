"""The HUD keeps its place and size on a real tmux, and gives way to the user."""

import json
import os
import time

import psutil
import pytest

from hud.base import paths
from hud.pane import tmux_keeper
from tests.pane.helpers import AGENT, open_pane, running_hud
from tests.support import wait_until

pytestmark = [pytest.mark.needs("tmux"), pytest.mark.usefixtures("stand_in")]


class Window:
    def __init__(self, tmux, agent):
        self.tmux = tmux
        self.agent = agent
        self.hud = running_hud(tmux, agent)

    def memory(self):
        return json.loads(self.tmux.value(self.hud, tmux_keeper.MEMORY_OPTION))

    def settles_at(self, box):
        """Wait until the HUD is there and has seen that it is."""

        def seen_box():
            _, _, _, [_, hud, *_], *_ = self.memory()
            return "{2}x{3}+{0}+{1}".format(*hud)

        try:
            wait_until(lambda: self.tmux.box(self.hud) == seen_box() == box)
        except Exception as error:
            raise AssertionError(self.tmux("list-panes", "-t", self.hud)) from error
        assert not os.path.exists(paths.state("lifecycle.log"))

    def resize(self, columns, rows):
        self.tmux("resize-window", "-t", self.agent, "-x", columns, "-y", rows)

    def split(self, pane, *options):
        return self.tmux(
            "split-window", "-d", "-t", pane, *options, "-P", "-F", "#{pane_id}", "cat", "-"
        ).strip()

    def split_long_ago(self, pane, *options):
        new = self.split(pane, *options)
        born = psutil.Process(int(self.tmux.value(new, "pane_pid"))).create_time()
        wait_until(lambda: time.time() - born > tmux_keeper.NEW_PANE_SECONDS)
        return new

    def add_teammate(self):
        """The commands of Claude Code's agent teams, which take the HUD for a teammate."""
        leader, *teammates = self.tmux("list-panes", "-t", self.agent, "-F", "#{pane_id}").split()
        new = self.split(teammates[(len(teammates) - 1) // 2], "-v" if len(teammates) % 2 else "-h")
        assert new
        self.tmux("set-option", "-w", "-t", self.agent, "pane-border-status", "top")
        self.tmux("select-layout", "-t", self.agent, "main-vertical")
        self.tmux("resize-pane", "-t", leader, "-x", "30%")
        return new

    def focus(self):
        return self.tmux.value(self.tmux.value(self.agent, "window_id"), "pane_id")


@pytest.fixture
def window(tmux, start):
    def window(columns=200, rows=50, **settings):
        pane, pid = start(columns=columns, rows=rows)
        open_pane(pid, **settings)
        return Window(tmux, pane)

    return window


@pytest.mark.parametrize(("side", "wide"), [("right", "48x40+102+0"), ("left", "48x40+0+0")])
def test_goes_between_strip_and_side_pane_with_the_terminal(window, side, wide):
    window = window(80, 24, side=side)
    for columns, rows, box in [
        (100, 30, "100x5+0+25"),
        (150, 40, wide),
        (108, 40, "108x5+0+35"),
        (80, 12, "80x1+0+11"),
        (150, 40, wide),
        (80, 24, "80x5+0+19"),
    ]:
        window.resize(columns, rows)
        window.settles_at(box)
        assert window.focus() == window.agent


def test_stays_at_the_side_where_strips_are_switched_off(window):
    window = window(strip_height=0)
    window.resize(100, 50)
    wait_until(lambda: window.memory()[3][0] == [100, 50])
    assert window.tmux.value(window.hud, "pane_height") == "50"
    window.resize(160, 50)
    window.settles_at("48x50+112+0")


@pytest.mark.parametrize(
    ("columns", "with_team", "leader"), [(240, "48x49+192+1", "72"), (100, "100x5+0+45", "30")]
)
def test_keeps_its_place_as_an_agent_team_grows_and_shrinks(window, columns, with_team, leader):
    window = window(columns)
    teammates = []
    for _ in range(3):
        teammates.append(window.add_teammate())
        window.settles_at(with_team)
        assert window.tmux.value(window.agent, "pane_width") == leader
    for teammate in teammates:
        window.tmux("kill-pane", "-t", teammate)
        window.settles_at(with_team)
    assert window.focus() == window.agent


@pytest.mark.parametrize(("columns", "box"), [(200, "48x50+152+0"), (100, "100x5+0+45")])
def test_keeps_its_place_through_every_layout(window, columns, box):
    window = window(columns)
    window.split_long_ago(window.agent, "-v")
    for layout in ("main-vertical", "tiled", "even-vertical", "main-horizontal"):
        window.tmux("select-layout", "-t", window.agent, layout)
        window.settles_at(box)
        assert window.focus() == window.agent


def test_a_crowded_window_also_crosses_the_threshold(window):
    window = window()
    window.split(window.agent, "-v")
    window.resize(90, 40)
    window.settles_at("90x5+0+35")
    window.resize(200, 50)
    window.settles_at("48x50+152+0")


def test_takes_back_what_a_split_took_and_gives_up_what_a_closed_pane_left(tmux, start):
    pane, pid = start(columns=300)
    neighbour = tmux("split-window", "-dh", "-t", pane, "-P", "-F", "#{pane_id}", "cat", "-").strip()
    tmux("split-window", "-dh", "-t", neighbour, "cat", "-")
    before = tmux.panes()
    open_pane(pid)
    [hud] = set(tmux.panes()) - set(before)
    tmux.wait_for(hud, "stand-in")
    new = tmux("split-window", "-dh", "-t", hud, "-P", "-F", "#{pane_id}", "cat", "-").strip()
    wait_until(lambda: tmux.value(hud, "pane_width") == "48")
    for closed in (new, neighbour):
        tmux("kill-pane", "-t", closed)
        wait_until(lambda: tmux.value(hud, "pane_width") == "48")


def test_the_users_sizes_are_kept_each_for_its_shape(window):
    window = window()
    window.split_long_ago(window.agent, "-v")  # the HUD sees nothing of this
    window.tmux("resize-pane", "-t", window.hud, "-x", 70)
    window.settles_at("70x50+130+0")
    window.resize(100, 40)
    window.settles_at("100x5+0+35")
    window.tmux("resize-pane", "-t", window.hud, "-y", 9)
    window.settles_at("100x9+0+31")
    window.resize(220, 50)
    window.settles_at("70x50+150+0")
    window.resize(100, 50)
    window.settles_at("100x9+0+41")


def test_the_user_may_leave_the_agent_less_than_the_settings_would(window):
    window = window(120)
    window.tmux("resize-pane", "-t", window.hud, "-x", 90)
    window.settles_at("90x50+30+0")
    window.resize(120, 40)
    window.settles_at("90x40+30+0")


def test_stays_where_the_user_moves_it(window):
    window = window()
    window.tmux("swap-pane", "-d", "-s", window.hud, "-t", window.agent)
    window.settles_at("151x50+0+0")
    window.resize(200, 40)
    window.settles_at("151x40+0+0")


def test_a_layout_that_the_user_asks_for_twice_stays(window):
    window = window()
    window.split_long_ago(window.agent, "-v")
    window.tmux("select-layout", "-t", window.agent, "even-vertical")
    window.settles_at("48x50+152+0")
    window.tmux("select-layout", "-t", window.agent, "even-vertical")
    window.settles_at("200x16+0+34")


@pytest.mark.parametrize("zoomed", ["hud", "agent"])
def test_a_zoomed_window_is_left_alone_until_it_is_unzoomed(window, zoomed):
    window = window()
    pane = getattr(window, zoomed)
    window.tmux("resize-pane", "-Z", "-t", pane)
    window.resize(80, 24)
    tmux_keeper.keep(window.tmux.socket, window.hud)
    assert window.tmux.box(pane) == "80x24+0+0"
    window.tmux("resize-pane", "-Z", "-t", pane)
    window.settles_at("80x5+0+19")
    assert window.focus() == pane


def test_a_plan_is_void_if_the_window_is_zoomed_before_it_is_carried_out(window, monkeypatch):
    window = window()
    plan = tmux_keeper.keeping.plan

    def zoom_meanwhile(memory, *rest):
        window.tmux("resize-pane", "-Z", "-t", window.agent)
        return plan(memory, *rest)._replace(move=True)

    monkeypatch.setattr(tmux_keeper.keeping, "plan", zoom_meanwhile)
    tmux_keeper.keep(window.tmux.socket, window.hud)
    assert window.tmux.box(window.agent) == "200x50+0+0"


def test_two_huds_in_a_window_each_stay_with_their_agent(tmux, start, monkeypatch):
    first, first_pid = start(columns=300)
    second = tmux("split-window", "-dh", "-t", first, "-P", "-F", "#{pane_id}", "--", *AGENT).strip()
    open_pane(first_pid)
    monkeypatch.setenv("TMUX_PANE", second)
    open_pane(int(tmux.wait_for(second, "ready").split()[1]))
    _, first_hud, _, second_hud = tmux.panes()
    for hud in (first_hud, second_hud):
        tmux.wait_for(hud, "stand-in")
    tmux("resize-window", "-t", first, "-x", 320)
    wait_until(lambda: [tmux.value(hud, "pane_width") for hud in (first_hud, second_hud)] == ["48", "48"])
    assert tmux.panes() == [first, first_hud, second, second_hud]


@pytest.mark.parametrize(
    ("columns", "box", "focus"), [(80, "80x5+0+45", "agent"), (200, "48x50+152+0", "hud")]
)
def test_the_hud_zooms_itself_and_a_strip_hands_the_focus_back(window, columns, box, focus):
    window = window(columns)
    window.tmux.press(window.hud, "Enter")
    window.tmux.wait_for(window.hud, "toggled True")
    assert window.tmux.box(window.hud) == f"{columns}x50+0+0"
    window.tmux.press(window.hud, "Enter")
    window.settles_at(box)
    wait_until(lambda: window.focus() == getattr(window, focus))


def test_the_users_options_keys_and_hooks_are_untouched(tmux, start):
    def everything():
        scopes = (["-g"], ["-s"], ["-gw"], ["-t", pane], ["-w", "-t", pane], ["-p", "-t", pane])
        return [tmux("list-keys"), *(tmux("show-options", "-H", *scope) for scope in scopes)]

    pane, pid = start(columns=80, rows=24)
    tmux("resize-window", "-t", pane, "-x", 80)  # which sets an option itself
    before = everything()
    open_pane(pid)
    window = Window(tmux, pane)
    window.resize(160, 50)
    window.settles_at("48x50+112+0")
    assert everything() == before
