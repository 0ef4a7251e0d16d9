"""The timeline's lanes, a turn's page, and whose changes a checkpoint shows."""

import re
import time

import pytest
from rich.cells import cell_len

from hud.base import spool
from hud.feed.ingest import ingest_pending
from hud.history.store import EVERY_CALL, CallFilter, History
from hud.history.timeline import ActorRow, CallRow, Timeline
from tests.agents.test_claude_work import notification, returns
from tests.checkpoints.test_credit import Client
from tests.long_day import BUSIEST, EVENING, long_day
from tests.sessions import Claude

HOUR = 3600


def launch(claude, id, by=None):
    call = claude.start("Agent", inside(by), description=f"Task {id}", subagent_type="Explore")
    claude.send("SubagentStart", **inside(id))
    claude.send("PostToolUse", **call, **inside(by), tool_response={"isAsync": True, "agentId": id})


def inside(id):
    return {"agent_id": id, "agent_type": "Explore"} if id else {}


def works(claude, id, command, runs=0.01):
    call = claude.start(extra=inside(id), command=command)
    claude.send("PostToolUse", runs, **call, **inside(id), tool_response="", duration_ms=runs * 1000)


def outline(only=EVERY_CALL):
    """Having checked that any page is that stretch of the whole."""
    ingest_pending()
    with History() as history:
        session, timeline = history.session("session-1"), Timeline(history)
        page = timeline.page(session, only, 0, 1000, 0)
        assert len(page.rows) == page.total
        for length in (1, 2, 5):
            for first in range(page.total - length + 1):
                stretch = timeline.page(session, only, first, length, 0).rows
                assert stretch == page.rows[first : first + length]
    return [in_words(row) for row in page.rows]


def in_words(row):
    if isinstance(row, ActorRow):
        return " " * row.depth + f"[{row.actor.title}]"
    if isinstance(row, CallRow):
        return " " * row.depth + row.call.summary
    return row.part


def bar(screen, words):
    """At 127 columns."""
    return screen.row(words)[-51:-1]


@pytest.fixture
def parallel(claude):
    claude.prompt("Split it")
    launch(claude, "a")
    launch(claude, "b")
    works(claude, "a", "a one")
    works(claude, "b", "b one")
    launch(claude, "c", by="a")
    claude.call("main one")
    works(claude, "c", "c one")
    works(claude, "a", "a two")
    claude.send("SubagentStop", **inside("b"), last_assistant_message="The answer is a walrus.")
    return claude


def test_each_actor_has_a_lane_with_its_own_calls(parallel):
    assert outline() == [
        *("prompt", "start", "Explore: Task a", "Explore: Task b", "main one", "end"),
        *("[Task a]", " a one", " Explore: Task c", " a two", " [Task c]", "  c one"),
        *("[Task b]", " b one"),
    ]


def test_a_search_keeps_the_lane_of_each_match_and_finds_replies(parallel):
    parallel.send("Stop", last_assistant_message="All walruses are counted.")
    assert outline(CallFilter("c one")) == ["prompt", "[Task c]", " c one"]
    assert outline(CallFilter("WALRUS")) == ["prompt", "end", "[Task b]"]
    assert outline(CallFilter("walrus", tool="Bash")) == []


def test_a_nested_agent_has_its_calls_and_subagents_in_its_lane(claude, project):
    claude.prompt()
    claude.start(command="claude -p review")
    started = {"type": "AgentStarted", "id": "inner", "agent": "claude"}
    spool.report("claude", claude.session, started, at=claude.now + 0.001)
    inner = Claude(project, "inner", pid=1)
    spool.report("claude", "inner", {"type": "FactsLearned", "parent": claude.session}, at=inner.now)
    inner.prompt("Review")
    inner.call("git diff")
    launch(inner, "s")
    works(inner, "s", "ls")
    assert outline()[4:] == ["[Review]", " git diff", " Explore: Task s", " [Task s]", "  ls"]
    with History() as history:
        session, timeline = history.session(claude.session), Timeline(history)
        before = timeline.page(session, EVERY_CALL, 0, 1, 0).total
        inner.call("git log")
        ingest_pending()
        assert timeline.page(session, EVERY_CALL, 0, 1, 0).total == before + 1


def test_a_page_decodes_only_its_own_calls(claude, monkeypatch):
    claude.prompt()
    for number in range(60):
        launch(claude, f"s{number}")
        works(claude, f"s{number}", f"step {number}")
    ingest_pending()
    with History() as history:
        asked = []
        read = history.numbered_calls
        monkeypatch.setattr(history, "numbered_calls", lambda *args: asked.extend(args[2]) or read(*args))
        page = Timeline(history).page(history.find(None), EVERY_CALL, 63 + 2 * 30, 4, 0)
    assert [in_words(row) for row in page.rows] == ["[Task s30]", " step 30", "[Task s31]", " step 31"]
    assert len(asked) == 2


@pytest.mark.slow
async def test_a_pause_is_short_and_not_the_models_time(opened, claude):
    claude.now -= 3 * HOUR
    claude.prompt("Build")
    claude.call("configure", runs=10)
    returns(claude, "Bash", {"backgroundTaskId": "b1"}, command="make all")
    returns(claude, "Bash", {"backgroundTaskId": "b2"}, command="make serve")
    claude.send("Stop")
    claude.now += 2 * HOUR
    claude.prompt(notification("b1", "completed", "done"))
    claude.call("install", runs=10)
    claude.send("Stop")
    async with opened(127, 30, tab="timeline") as screen:
        await screen.shows("install", "paused 2h")
        assert bar(screen, "configure") == "━" * 22 + " " * 28
        assert bar(screen, "◆ done") == " " * 22 + "·" * 6 + " " * 22
        assert bar(screen, "install") == " " * 28 + "━" * 22
        assert bar(screen, "background make all") == " " * 22 + "╌" * 6 + " " * 22
        assert bar(screen, "background make serve") == " " * 22 + "╌" * 27 + "›"
        assert screen.row("1 Build").endswith(" 20s ")


@pytest.mark.slow
async def test_a_subagent_that_outlives_its_turn_leaves_room_for_the_rest(opened, claude):
    claude.now -= 3 * HOUR
    claude.prompt()
    claude.call("configure", runs=10)
    launch(claude, "a")
    claude.send("Stop")
    works(claude, "a", "crawl", runs=HOUR)
    claude.send("SubagentStop", **inside("a"))
    async with opened(127, 30, tab="timeline") as screen:
        await screen.shows("crawl")
        assert bar(screen, "configure") == "━" * 17 + " " * 33
        assert bar(screen, "crawl") == " " * 17 + "━" * 33


@pytest.mark.slow
async def test_it_follows_the_main_agent_above_a_long_lane(opened, claude):
    claude.prompt()
    launch(claude, "a")
    for number in range(80):
        works(claude, "a", f"step {number}.")
    async with opened(100, 30, tab="timeline") as screen:
        claude.call("the main agent's")
        await screen.shows("the main agent's", "step 0.", without=["paused"])
        await screen.press("end")
        await screen.shows("step 79.", "paused")
        await screen.press("end")
        await screen.shows("the main agent's", without=["paused"])
        claude.send("Stop")
        await screen.shows("step 79.", without=["paused"])


@pytest.mark.slow
async def test_a_search_shows_where_a_long_reply_has_it(opened, claude):
    claude.prompt()
    claude.send("Stop", last_assistant_message="Much was done. " * 20 + "One walrus remains.")
    async with opened(80, 24, tab="timeline") as screen:
        await screen.press("/", *"walrus", "enter")
        await screen.shows("walrus remains.")


@pytest.mark.slow
async def test_a_turn_keeps_its_error_after_the_next_prompt(opened, claude):
    claude.prompt("First")
    claude.send("StopFailure", error="rate_limit", last_assistant_message="API Error: 429 slow down")
    claude.prompt("Second")
    async with opened(120, 35, tab="timeline") as screen:
        await screen.shows("Second", "429 slow down")
        await screen.press("home", "enter")
        await screen.shows("Turn 1", "Error", "429 slow down")


@pytest.mark.slow
async def test_enter_on_a_lane_opens_its_actor(opened, parallel):
    async with opened(100, 40, tab="timeline") as screen:
        await screen.click("Task b Explore")
        await screen.press("enter")
        await screen.shows("Subagent", "Reply", "The answer is a walrus.")


async def test_the_chart_is_against_the_limit(opened, claude):
    claude.prompt()
    claude.used("m1", 100_000)
    spool.report("claude", claude.session, {"type": "FactsLearned", "limit": 400_000})
    async with opened(67, 45, tab="timeline") as screen:
        await screen.shows("peak 100k · limit 400k", "400k " + "▔" * 60)
        assert screen.text.count("█" * 60) == 1


@pytest.mark.slow
async def test_turns_with_one_prompt_each_have_their_own_files(opened, claude, project, tmp_path):
    hooks = Client(project, tmp_path, claude.session)
    for name in ("first.txt", "second.txt"):
        claude.now = time.time()
        claude.prompt("Go on")
        hooks.prompt("Go on")
        (project / name).write_text("one\ntwo\n")
        hooks.stop()
        claude.now = time.time()
        claude.send("Stop")
    async with opened(100, 40, tab="timeline") as screen:
        await screen.press("home", "enter")
        await screen.shows("Turn 1", "A first.txt  +2", without=["second.txt"])
        await screen.press("escape", "end", "enter")
        await screen.shows("Turn 2", "A second.txt  +2", without=["first.txt"])


@pytest.mark.slow
async def test_a_running_turns_page_sums_its_edits_and_fills_in(opened, claude, project):
    claude.prompt()
    hunk = {"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": 2, "lines": ["-a", "+b", "+c"]}
    for _ in range(2):
        returns(claude, "Edit", {"structuredPatch": [hunk]}, file_path=f"{project}/app.py")
    claude.finish(claude.start("Edit", file_path=f"{project}/missed.py"), failed=True)
    async with opened(100, 40, tab="timeline") as screen:
        await screen.press("home", "enter")
        await screen.shows("app.py  +4 −2", without=["missed.py"])
        claude.send("Stop", last_assistant_message="It is edited.")
        await screen.shows("It is edited.")


@pytest.mark.slow
async def test_the_long_day_at_its_busiest(opened, tmp_path):
    with long_day(tmp_path, BUSIEST) as source:
        async with opened(127, 45, source, "timeline") as screen:
            await screen.shows("Three agents are on it.")
            for title in ("Doomed", "Survey", "Docs"):
                assert bar(screen, f"{title} general-purpose").endswith("╌" * 30 + "›")
            assert screen.text.count("▷ background until") == 2


@pytest.mark.slow
async def test_the_long_days_changes_go_to_their_authors(opened, tmp_path):
    with long_day(tmp_path, EVENING) as source:
        async with opened(120, 45, source, "checkpoints") as screen:
            await screen.shows("#5, changed by you", without=["<task"])
            assert re.search(r"#5 +\dm you before: pick a colour", screen.text)
            assert re.search(r"#4 +\dm split the work", screen.text)
            assert re.search(r"#3 +\dm split the work", screen.text)
            assert "? before: build and serve" in screen.row("#2 ")  # while a subagent's command ran
            await screen.press("2", "home", "enter")
            await screen.shows("Turn 1", "A notes.md  +1", "A surveyed", "✗ Doomed", without=["todo.txt"])
            assert "checkpoint #2" in screen.row("Before")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(100, 40), (20, 8)])
async def test_what_actors_say_stays_text(opened, claude, size):
    awkward = "[b]\x1b]0;title\x07 世界\u202e\n[/b]"
    claude.prompt()
    returns(claude, "Agent", {"isAsync": True, "agentId": "a"}, description=awkward, subagent_type=awkward)
    claude.send("SubagentStop", **inside("a"), last_assistant_message=awkward)
    returns(claude, "Bash", {"backgroundTaskId": "b"}, command=awkward, description=awkward)
    returns(claude, "Write", {}, file_path=awkward, content="")
    claude.send("Stop", last_assistant_message=awkward)
    async with opened(*size, tab="timeline") as screen:
        for keys in (["end"], ["enter"], ["escape", "home", "enter"]):
            await screen.press(*keys)
            assert {cell_len(strip.text) for strip in screen.strips} == {size[0]}
            assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", screen.text)
            assert size[0] < 100 or "[b]" in screen.text
