"""The Usage tab, over made-up logs."""

import os
import time
from datetime import date, timedelta

import pytest

from hud.base import files, paths
from hud.history.ledger import schema
from hud.services.usage_levels import Cost
from hud.ui.widgets.usage_chart import Days
from tests.month import DAY, Conversation
from tests.sessions import Claude
from tests.support import write_config


def worked(session, project, days_ago, **how):
    """Two turns, with a pause between in which the cache expires. At list prices it costs $0.42."""
    log = Conversation(session, cwd=f"/srv/{project}", now=time.time() - days_ago * DAY - 3000)
    log.ask(f"Study [b]{project}[/b]")
    log.call("Read", 9000, **how)
    log.reply(**how)
    log.ask("Run the tests", after=900)
    log.call("Bash", 3000, **how)
    log.reply(**how)
    return log


@pytest.mark.slow
async def test_it_drills_down_to_a_call_and_back(opened):
    worked("one", "api", 2)
    worked("two", "web", 3)
    worked("three", "web", 4)
    async with opened(45, 40, tab="usage") as screen:
        await screen.shows("30 days · ~$1.26", "by day", "cache misses", "idle for 15m", "save ~$0.50")
        await screen.press("down", "down", "enter")
        await screen.shows("Sessions ─", "Study [b]api[/b]", "Why api · 30 days")
        await screen.press("down", "enter")
        await screen.shows("by turn", "2 Run the tests", "Why session one")
        await screen.press("down", "enter")
        await screen.shows("Calls api › session one", "orders.py")
        await screen.press("down", "enter")
        await screen.shows("what Read gave", without=["Calls"])
        await screen.press("escape", "escape", "escape", "escape")
        await screen.shows("Projects", "▌api", "Why api · 30 days")


@pytest.mark.slow
async def test_p_changes_the_period_and_w_says_why_in_full(opened):
    worked("one", "api", 2)
    worked("two", "web", 20)
    async with opened(80, 50, tab="usage") as screen:
        await screen.shows("web", "api")
        await screen.press("p")
        await screen.shows("7 days · ~$0.42", without=["web"])
        await screen.press("w")
        await screen.shows("Read", "Answer before the cache expires", "not a bill", without=["Projects"])
        await screen.press("escape", "p")
        await screen.shows("No request in this period")


@pytest.mark.slow
async def test_a_search_narrows_the_list(opened):
    worked("one", "api", 2)
    worked("two", "web", 3)
    async with opened(80, 30, tab="usage") as screen:
        await screen.shows("web")
        await screen.press("/", *"API", "enter")
        await screen.shows(" api ", without=["web"])
        await screen.press("escape")
        await screen.shows("web")


@pytest.mark.slow
async def test_an_old_past_shows_and_a_session_outlives_its_log(opened):
    log = worked("one", "api", 100)
    async with opened(120, 30, tab="usage") as screen:
        await screen.shows("all time · ~$0.42")
        log.path.unlink()
        await screen.press("down", "enter")
        await screen.shows("session one")
        await screen.press("down", "enter")
        await screen.shows("session's log has been deleted", "Why session one", "start-up")


async def test_unpriced_tokens_are_told_and_never_cost_nothing(opened):
    worked("one", "api", 2)
    worked("two", "web", 3, model="brand-new")
    async with opened(120, 40, tab="usage") as screen:
        await screen.shows("~$0.42+", "leaves out 111k unpriced tokens", "brand-new")
        assert "unpriced" in screen.row(" web ")


@pytest.mark.slow
async def test_a_recorded_session_counts_as_it_goes_though_no_log_is_read(opened, claude):
    write_config("[history]\nimport_logs = false\n")
    claude.prompt()
    claude.used("m1", 4000)
    async with opened(80, 30, tab="usage") as screen:
        await screen.shows("4.0k unpriced")
        claude.used("m2", 5000)
        claude.call()
        await screen.shows("9.0k unpriced")


async def test_a_mistake_in_the_prices_is_shown_in_place(opened):
    worked("one", "api", 2)
    write_config("[[prices.models]]\nname = 'x'\ninput = 1\n")
    async with opened(200, 30, tab="usage") as screen:
        await screen.shows("config.toml", "lacks")


@pytest.mark.slow
async def test_enter_on_a_pinned_session_still_opens_it(opened, claude, project):
    other = Claude(project, "session-2", pid=os.getppid())
    other.prompt("Publish it")
    other.send("PermissionRequest", tool_name="Bash", tool_input={"command": "npm publish"})
    claude.now += 10
    claude.prompt()
    async with opened(80, 30, tab="usage") as screen:
        await screen.click("npm publish")
        await screen.press("enter")
        await screen.shows("Another session")


@pytest.mark.slow
async def test_the_screen_goes_on_while_the_logs_are_being_read(opened, claude):
    worked("one", "api", 2)
    claude.prompt()
    claude.call("echo recorded")
    files.private_dir(paths.state())
    async with opened(80, 30) as screen:
        with files.locked(schema.lock(), 60):
            await screen.pilot.press("7")
            await screen.shows("Reading the logs")
            await screen.pilot.press("2")
            await screen.shows("echo recorded")
        await screen.press("7")
        await screen.shows("~$0.42", without=["so far"])


@pytest.mark.parametrize(("columns", "unit"), [(400, "by day"), (60, "by week"), (14, "by month")])
def test_a_chart_that_groups_days_loses_none(columns, unit):
    today = date(2026, 3, 4)
    costs = {today - timedelta(days=age): Cost(1.0) for age in range(365)}
    series = Days(costs, min(costs), today, today).series(columns)
    assert series.unit == unit
    assert sum(bar.cost.usd for bar in series.bars) == 365
    assert [bar.is_marked for bar in series.bars].index(True) == len(series.bars) - 1
