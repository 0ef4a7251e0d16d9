"""The HUD with nothing installed: the sessions come from the clients' own logs."""

import os

import pytest

from hud.history.ledger import schema
from hud.ui.sources import Live
from tests.past.logs import DAY, Log


@pytest.mark.slow
async def test_the_past_shows_and_a_live_session_takes_its_place(opened, project, claude):
    Log(project).turn("Fix the login", command="pytest login")
    old = Log("/srv/billing", "s2", age=400 * DAY)
    old.turn("Round the totals", command="make totals")
    old.turn("Then the invoices")
    async with opened(100, 30) as screen:
        await screen.shows("Past session", "ENDED", "pytest login")
        await screen.press("6")
        await screen.shows("Fix the login", "Round the totals")
        await screen.press("/", *"invo", "enter")
        await screen.shows("Round the totals", "not read yet", without=["Fix the login"])
        await screen.press("enter")
        await screen.shows("Another session", "make totals")
        await screen.press("escape")
        claude.prompt("Something live")
        await screen.shows("WORKING", "Something live", without=["Past session"])


@pytest.mark.slow
async def test_a_pane_beside_an_agent_reads_no_log_unasked(opened, project, claude):
    Log(project).turn("Fix the login")
    async with opened(source=Live(pid=os.getpid())) as screen:
        await screen.shows("Waiting for the agent")
        claude.prompt("Something live")
        await screen.shows("Something live")
        assert not os.path.exists(schema.path())
        await screen.press("6")
        await screen.shows("Fix the login")


async def test_a_question_shows_its_choices_as_text(opened, claude):
    options = [{"label": "Redis", "description": "[b]In memory"}, {"label": "Postgres"}]
    claude.prompt()
    call = claude.start("AskUserQuestion", questions=[{"question": "Which store?", "options": options}])
    claude.send("PermissionRequest", **call)
    async with opened(160, 40) as screen:
        for tab in "16":
            await screen.press(tab)
            await screen.shows("Which store?", "1  Redis  [b]In memory", "2  Postgres", without=['"label"'])
