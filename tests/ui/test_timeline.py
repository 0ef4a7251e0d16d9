import re
import threading

import pytest

from hud.feed.ingest import ingest_pending
from hud.history.replay import Replay
from hud.history.store import EVERY_CALL, CallFilter, History
from hud.history.timeline import Timeline
from hud.ui import search
from hud.ui.sources import Replayed


@pytest.fixture
def long_session(claude):
    for turn in range(1, 13):
        claude.prompt(f"Task {turn}.")
        for call in range(0 if turn == 5 else 25):
            claude.call(f"step {turn}.{call}.", failed=(turn, call) == (3, 7), output="out")
        claude.send("Stop")
    return claude


def test_any_page_is_that_stretch_of_the_whole(long_session):
    ingest_pending()
    with History() as history:
        session, timeline = history.find(None), Timeline(history)
        for only, total in ((EVERY_CALL, 12 * 3 + 11 * 25), (CallFilter("step 1"), 4 * 26)):
            whole = timeline.page(session, only, 0, 1000, 0).rows
            assert len(whole) == total
            for first in range(0, total - 7, 3):
                assert timeline.page(session, only, first, 7, 0).rows == whole[first : first + 7]
            assert timeline.page(session, only, None, 7, 0).rows == whole[-7:]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("", EVERY_CALL),
        ("tool:", EVERY_CALL),
        (
            'two  words Tool:Bash file:"a b.py" is:FAIL',
            CallFilter("two  words", ("failed",), "Bash", "a b.py"),
        ),
        ("is:nothing", CallFilter("is:nothing")),
        ("profile:x", CallFilter("profile:x")),
    ],
)
def test_a_search_is_text_and_filters(typed, meant):
    assert search.parse(typed) == meant


@pytest.mark.slow
async def test_it_follows_the_end_until_the_user_scrolls(opened, long_session):
    async with opened(100, 30) as screen:
        await screen.press("2")
        await screen.shows("step 12.24.", "275 calls")
        long_session.prompt("One more")
        await screen.shows("13 One more")
        await screen.press("home")
        await screen.shows("1 Task 1.", "step 1.0.", "paused")
        long_session.call("the newest")
        await screen.shows("276 calls", "step 1.0.")
        await screen.press(*["pagedown"] * 6)
        await screen.shows("step 4.", without=["step 1."])
        await screen.press("end")
        await screen.shows("the newest", without=["paused"])


@pytest.mark.slow
async def test_search_and_filters(opened, long_session, project):
    long_session.finish(long_session.start("Read", file_path=f"{project}/a b.py"))
    async with opened(100, 30) as screen:
        await screen.press("2", "f")
        await screen.shows("✗ Bash  step 3.7.", "1 call · is:failed", "3 Task 3.")
        await screen.press("f")
        await screen.shows("Nothing matches.")
        await screen.press("escape", "/", *"P 9.2.", "enter")
        await screen.shows("step 9.2.", "1 call ")
        await screen.press("escape", "up", "p")
        await screen.shows('1 call · file:"a b.py"')
        await screen.press("p", "up", "o")
        await screen.shows("1 call · tool:Read")


@pytest.mark.slow
async def test_a_search_typed_faster_than_its_results_still_shows_the_latest(opened, long_session):
    async with opened(100, 30) as screen:
        await screen.press("2", "home")
        answer = threading.Event()
        screen.app.hud.queries.run(screen.app, "held up", lambda _: answer.wait(60), lambda _: None)
        await screen.pilot.press("/", *"step", "enter")
        answer.set()
        await screen.shows("step 12.24.", without=["paused"])


async def test_each_part_of_a_turn_is_drawn_where_it_fell(opened, claude):
    claude.configure(PostToolUse=["~/format.sh"])
    claude.prompt()
    claude.now += 10
    claude.call("make", runs=20, after=10)
    claude.send("Stop", after=10)
    async with opened(127, 30) as screen:
        await screen.press("2")
        await screen.shows("─" * 10 + "━" * 20 + "═" * 10 + " " * 10)
        assert screen.row("◆ done").endswith(" " * 40 + "─" * 10 + " ")


async def test_the_chart_marks_compactions_and_the_largest_output(opened, claude):
    claude.prompt()
    claude.used("m1", 2000)
    claude.now += 1
    claude.record(type="system", subtype="compact_boundary")
    claude.now += 1
    claude.used("m2", 1000)
    claude.call("cat big.log", output="x" * 36_000)
    claude.call("echo small", output="small")
    claude.now += 1
    claude.used("m3", 10_000)
    async with opened(67, 45) as screen:
        await screen.press("2")
        await screen.shows("▼ 1 compaction", "1 ~9.0k Bash cat big.log", "peak 10k · limit unknown")
        assert f" 10k  {' ' * 40}{'█' * 20} " in screen.text
        assert re.search(r"\n {26}▼ {19}1 +\n", screen.text)


@pytest.mark.slow
async def test_a_replay_pauses_and_ends_on_the_screen_that_was_live(opened, long_session):
    async with opened(120) as screen:
        await screen.shows("step 12.24.")
        live = screen.text.replace("│", " ").split("\n")[3:20]
    with History() as history, Replay(history, history.find(None), speed=0.001) as replay:
        async with opened(120, source=Replayed(replay)) as screen:
            await screen.press("space")
            await screen.shows("Replay · paused", without=["step 12.24."])
            await screen.pilot.press("space", *"+" * 20)
            await screen.shows("Replay · finished · 100%", "step 12.24.")
            assert screen.text.replace("│", " ").split("\n")[4:21] == live  # the banner moves the thumbs
            assert replay.history.session("session-1") == history.session("session-1")
