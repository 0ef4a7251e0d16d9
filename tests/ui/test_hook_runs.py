"""The Hooks tab's effects, its offer to keep events, and a run's page."""

import pytest

from hud.base import privacy
from hud.feed.ingest import ingest_pending
from tests.diagnose.test_hook_effects import WRONG, answered


@pytest.mark.slow
async def test_from_the_offer_to_a_runs_input_and_output(claude, opened):
    claude.configure(PreToolUse=["gate.sh"])
    claude.prompt()
    answered(claude, "{}", "echo earlier")
    async with opened(160, 50, tab="hooks") as screen:
        await screen.shows("Effect  nothing 1", "p keeps recent")
        await screen.press("p")
        await screen.shows(without=["p keeps recent"])
        assert privacy.settings().payloads

        claude.now += 5
        answered(claude, WRONG, "git push [bold]")
        ingest_pending()
        await screen.shows("ignored by the client 1, nothing 1")
        await screen.press("r")
        await screen.shows(
            "Runs of gate.sh",
            '"command": "git push [bold]"',
            'stdout: {"permissionDecision": "deny"}',
            "Claude Code ignored its reply",
        )
        await screen.press("down", "enter")
        await screen.shows("(not kept)", "went on as usual", without=["Runs of gate.sh"])
        await screen.press("escape", "escape", "p")
        await screen.shows("p keeps recent")
        assert not privacy.settings().payloads
