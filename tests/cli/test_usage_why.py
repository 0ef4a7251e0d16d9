"""`hud usage --why`."""

import time

import pytest

from tests.month import DAY, Conversation, write_month
from tests.support import hud, hud_json


def test_the_parts_add_up_to_what_hud_usage_says_of_the_last_week(home):
    write_month(home, time.time(), days=10)
    why = hud_json("usage", "--why")
    week = hud_json("usage", "--since", "7d")["total"]
    assert week["requests"] == why["requests"] < hud_json("usage")["total"]["requests"]
    assert sum(why["parts"].values()) == pytest.approx(week["cost_usd"], abs=1e-4)
    assert sum(tool["cost_usd"] for tool in why["tools"]) == pytest.approx(
        why["parts"]["tool_results"], abs=1e-4
    )
    assert len(why["savings"]) == 3


def test_a_session_of_any_age_has_each_miss_with_its_cause():
    log = Conversation("old-session", now=time.time() - 100 * DAY)
    log.ask("First")
    log.call("Read", 5000)
    log.reply()
    log.ask("Second", after=598)
    log.reply()
    log.ask("Third")
    log.pending += log.cached
    log.cached = 0
    log.reply(model="claude-sonnet-4-6")
    assert "no request" in hud("usage", "--why").stdout
    printed = hud("usage", "--why", "--session", "old").stdout
    assert printed.index("idle for 10m00s") < printed.rindex("change of model")
    assert "1 call, ~5.0k tokens" in printed


def test_what_has_no_price_has_no_cost():
    log = Conversation(now=time.time() - 100)
    log.reply(model="brand-new")
    why = hud_json("usage", "--why")
    assert (why["cost_usd"], why["unpriced_tokens"]) == (None, 20_100)
    assert "$" not in hud("usage", "--why").stdout
