"""Keys, the mouse, the palette and the help."""

import os
import subprocess
import sys
import threading

import pytest
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.widgets import OptionList

from hud import pane
from hud.ui import tabs
from hud.ui.widgets.tools import Tools
from tests.sessions import Claude


@pytest.fixture
def calls(claude):
    claude.prompt()
    for number in range(60):
        claude.call(f"step {number}.", output="out")
    claude.send("Stop")
    return claude


@pytest.mark.slow
async def test_j_and_k_move(opened, calls):
    async with opened() as screen:
        await screen.press("j", "j", "j", "k")
        assert "step 59." in screen.row("▌")  # the prompt comes first


@pytest.mark.slow
async def test_every_tab_is_named_and_clicked_in_a_narrow_pane(opened):
    async with opened(45, 40) as screen:
        row = screen.text.split("\n")[38]
        for tab, name in reversed(list(zip(tabs.TABS, row.split(), strict=True))):
            await screen.pilot.click(offset=(row.index(name), 38))
            await screen.until(lambda tab=tab: screen.app.current_mode == tab)
            await screen.settle()


async def test_it_opens_on_the_tab_that_was_asked_for(opened, calls):
    async with opened(tab="timeline") as screen:
        await screen.shows("60 calls")


@pytest.mark.slow
def test_no_other_tab_and_no_search_box_is_loaded_before_it_is_used(project):
    program = """
import asyncio, sys
from hud import ui
from hud.ui.app import HudApp
from hud.ui.sources import Live

async def main():
    async with HudApp(Live(), ui.load_settings()).run_test() as pilot:
        await pilot.pause()

asyncio.run(main())
print(*sorted(name for name in sys.modules if name.startswith("hud.ui.screens.") or "search_box" in name))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["hud.ui.screens.base", "hud.ui.screens.live"]


async def test_keys_that_arrive_at_once_run_in_order(opened, calls):
    async with opened(100, 30) as screen:
        for key, character in (("2", "2"), ("slash", "/")):
            screen.app.post_message(events.Key(key, character))
        screen.app.post_message(events.Paste("step\n17."))
        screen.app.post_message(events.Key("enter", "\r"))
        await screen.shows("1 call · step 17.")


@pytest.mark.slow
async def test_the_search_has_a_caret(opened, calls):
    async with opened(100, 30, tab="timeline") as screen:
        await screen.press("/", *"p 7.", "left", "left", "4", "enter")
        await screen.shows("1 call · p 47.")


@pytest.mark.slow
async def test_the_palette_has_every_key_that_applies_and_runs_it(opened, calls):
    async with opened(100, 30, tab="timeline") as screen:
        await screen.shows("60 calls")
        bound = {active.binding.tooltip for active in screen.app.screen.active_bindings.values()}
        await screen.press("ctrl+p")
        listed = screen.app.screen.query_one(OptionList).options
        titles = {str(option.prompt).rpartition("  (")[0].lower() for option in listed}
        assert titles == {does.lower() for does in bound} - {"find a command"}
        await screen.press(*"failur", "enter")
        await screen.shows("Nothing matches.", "is:failed")


@pytest.mark.slow
async def test_a_click_on_a_command_that_has_left_the_palette_does_nothing(opened):
    async with opened(100, 30) as screen:
        await screen.press("ctrl+p")
        palette = screen.app.screen
        commands = palette.query_one(OptionList)
        painted = Style(meta={"option": commands.option_count - 1})
        await screen.press(*"theme")
        commands.post_message(events.Click(commands, 1, 1, 0, 0, 1, False, False, False, style=painted))
        await screen.settle()
        assert screen.app.screen is palette
        await screen.click("heme  (")
        await screen.shows("Theme: ")


@pytest.mark.slow
async def test_paging_in_a_palette_that_is_not_laid_out_yet_does_nothing(opened):
    async with opened(100, 30) as screen:
        await screen.press("ctrl+p", *"zzzz")
        commands = screen.app.screen.query_one(OptionList)
        commands.display = False
        await screen.settle()
        commands.set_options(["one", "two"]).highlighted = 0
        commands.action_page_down()
        assert commands.highlighted == 0


@pytest.mark.slow
async def test_a_press_on_a_notice_that_has_just_gone_selects_nothing(opened):
    async with opened(100, 30) as screen:
        screen.app.notify("Fleeting")
        await screen.shows("Fleeting")
        x, y = screen.where("Fleeting")
        with screen.app.batch_update():  # holds back the new layout
            await screen.app.screen.query_one("Toast").remove()
            await screen.app.on_event(events.MouseDown(None, x, y, 0, 0, 1, False, False, False))
        assert not screen.app.screen.selections


@pytest.mark.slow
async def test_the_help_has_every_binding_of_every_tab(opened):
    async with opened(100, 120) as screen:
        await screen.press("?")
        for tab in tabs.TABS:
            for _, binding in tabs.screen_class(tab)._merged_bindings:
                assert isinstance(binding, Binding)
                assert binding.tooltip and binding.tooltip in screen.text, binding


@pytest.mark.slow
async def test_a_drag_selects_text_in_a_scrolled_list_and_c_copies_it(opened, calls):
    async with opened(100, 30, tab="timeline") as screen:
        await screen.shows("step 59.")
        x, y = screen.where("step 58.")
        screen.post_mouse(events.MouseDown, x, y)
        screen.post_mouse(events.MouseMove, x + 7, y + 1)
        screen.post_mouse(events.MouseUp, x + 7, y + 1)
        await screen.shows("c copy")
        await screen.press("c")
        first, second = screen.app.clipboard.split("\n")
        assert first.startswith("step 58.")
        assert second == "✓ Bash  step 59."


@pytest.mark.slow
async def test_the_wheel_scrolls_and_the_bar_follows(opened, calls):
    async with opened() as screen:
        x, y = screen.where("step 59.")
        assert screen.row("step 59.").endswith("│")
        for _ in range(30):
            screen.post_mouse(events.MouseScrollDown, x, y, button=0)
        await screen.until(lambda: "✓ Bash  step 0." in screen.text)
        await screen.settle()
        assert screen.row("✓ Bash  step 0.").endswith("│")


@pytest.mark.slow
async def test_a_strip_shows_the_status_the_running_call_and_an_alert_and_zooms(opened, calls, monkeypatch):
    threads = []
    monkeypatch.setattr(pane, "toggle_zoom", lambda: threads.append(threading.current_thread()))
    calls.prompt()
    calls.hook_ran("~/scan.sh", "hook_non_blocking_error", exitCode=127, stderr="sh: scan.sh: not found")
    calls.start(command="make all")
    async with opened(80, 4) as screen:
        await screen.shows("WORKING", "▶ Bash", "make all", "can't start", "z full HUD")
        await screen.press("z")
        await screen.shows("can't zoom")
        assert len(threads) == 1
        assert threads[0] is not threading.current_thread()
        await screen.resize(80, 40)
        await screen.shows("Hook timings", "Output sizes")


@pytest.mark.slow
async def test_a_snapshot_that_changes_nothing_paints_nothing(opened, calls, monkeypatch):
    async with opened() as screen:
        await screen.shows("step 59.")
        await screen.settle()
        painted = []
        for widget in (screen.app.screen, screen.app.screen.query_one(Tools)):
            monkeypatch.setattr(widget, "refresh", lambda *regions, **how: painted.append((regions, how)))
        screen.app.screen.show(screen.app.hud.snapshot)
        await screen.settle()
        assert painted == []


@pytest.mark.slow
async def test_markup_stays_text_in_the_search_the_palette_and_notifications(opened, claude, project):
    hostile = "[bold]x[/no] [@click=app.quit]\x1b[2J"
    shown = "[bold]x[/no] [@click=app.quit]␛[2J"
    claude.prompt(hostile)
    claude.finish(claude.start(hostile, file_path=f"{project}/{hostile}"))
    (web := project.parent / "[bold]web").mkdir()
    other = Claude(web, "session-2", pid=os.getppid())
    other.send("PermissionRequest", **other.start(command="npm install"))
    async with opened(160, 30) as screen:
        await screen.press("a")
        await screen.shows("no pane for claude in", "/[bold]web.")
        screen.app.notify(f"Said {hostile}")
        await screen.shows(f"Said {shown}", without=["no pane"])
        screen.app.clear_notifications()
        await screen.press("down", "enter")
        await screen.shows("esc back", "[bold]x[/no]", without=["\x1b"])
        for keys in (["6", "/"], ["enter", "ctrl+p"]):
            await screen.press(*keys)
            screen.app.post_message(events.Paste(hostile))
            await screen.until(lambda: screen.app.focused.value == shown)
            await screen.settle()
            assert shown in screen.text.split("\n")[screen.app.focused.content_region.y]
            assert "\x1b" not in screen.text


async def test_a_timer_that_is_late_from_the_start_still_fires(opened):
    async with opened() as screen:
        fired = []
        screen.app.set_timer(1e-9, lambda: fired.append(True))
        await screen.until(lambda: fired)


@pytest.mark.slow
async def test_a_strip_that_grows_by_two_rows_uses_them(opened, calls):
    async with opened(120, 35) as screen:
        await screen.resize(80, 4)
        await screen.shows("Go on", "step 59.", without=["step 58."])
        await screen.resize(80, 6)
        await screen.shows("step 57.", "Sessions", without=["step 56."])
