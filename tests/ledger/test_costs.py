"""List prices, and the client's own word on the cost."""

import pytest
from pytest import approx

from hud.costs import prices
from hud.costs.model import Request
from tests.ledger.transcripts import MODEL, NOON, Transcript, costs, table
from tests.support import write_config

DAY = 86_400
MILLION = 1_000_000


@pytest.fixture
def listed():
    """Dollars for that much fresh input, in a small context."""
    return lambda tokens: prices.listed().cost(Request("", NOON, MODEL, fresh=tokens, context=1))


def test_each_request_has_the_tier_of_its_own_context():
    log = Transcript()
    sizes = [150_000, 150_000, 250_000]
    for number, size in enumerate(sizes):
        log.respond(f"m{number}", size, 0, model="claude-sonnet-4-5")
    each = [prices.listed().cost(Request("", NOON, "claude-sonnet-4-5", fresh=size)) for size in sizes]
    assert each[2] / 250_000 > each[0] / 150_000
    assert costs() == {"s1": approx(sum(each))}


def test_a_model_with_no_price_is_unpriced_until_the_user_gives_one(listed):
    log = Transcript()
    log.respond("m1", 1000, 0)
    log.respond("m2", MILLION, 0, model="home-made")
    found = table("model")
    assert {row.key: row.cost_usd for row in found.rows} == {MODEL: approx(listed(1000)), "home-made": None}
    assert (found.total.unpriced_tokens, found.unpriced_models) == (MILLION, ["home-made"])
    write_config('[[prices.models]]\nname = "home-made"\ninput = 2\noutput = 3')
    assert costs("model")["home-made"] == approx(2)


def test_the_clients_own_cost_is_shared_among_the_days_and_later_requests_are_estimated(listed):
    log = Transcript()
    log.respond("m1", 1000, 0)
    log.now += DAY
    log.respond("m2", 3000, 0)
    log.report(8, 4000)
    assert [(row.cost_usd, row.estimated) for row in table("day").rows] == [(2, False), (6, False)]
    assert costs(since=NOON + DAY) == {"s1": 6}
    log.respond("m3", 500, 0)
    assert (table().total.cost_usd, table().total.estimated) == (approx(8 + listed(500)), True)


def test_what_the_client_counts_beyond_its_requests_is_not_itemised(listed):
    log = Transcript()
    log.respond("m1", 1000, 0)
    log.report(1, 5000)
    assert costs("model") == {MODEL: approx(listed(1000)), "(not itemised)": approx(1 - listed(1000))}
    assert (table().total.input, table().total.cost_usd) == (1000, approx(1))


def test_a_resume_carries_the_total_on_and_a_fork_leaves_out_its_parents(listed):
    parent = Transcript("parent")
    parent.respond("m1", 100, 0)
    parent.report(1, 100)
    parent.respond("m2", 100, 0)
    parent.report(2, 200)
    fork = Transcript("fork", now=NOON + 10)
    fork.respond("m2", 0, 0, requestSessionId="parent")
    fork.respond("m3", 100, 0)
    fork.report(5, 300)
    parent.now += 100
    parent.respond("m4", 100, 0)
    parent.report(2.5, 300)
    assert costs() == {"parent": approx(2.5), "fork": approx(3)}


def test_a_report_that_cannot_be_the_sessions_whole_cost_is_not_used(listed):
    orphan = Transcript("orphan")
    orphan.respond("m0", 0, 0, requestSessionId="deleted")
    orphan.respond("m1", 100, 0)
    orphan.report(50, 9000)
    killed = Transcript("killed")
    killed.respond("m2", 100, 0)
    killed.respond("m3", 100, 0)
    killed.report(50, 100, began=2)
    guessed = Transcript("guessed")
    guessed.respond("m4", 100, 0)
    guessed.report(50, 100, began=3, hasUnknownModelCost=True)
    assert costs() == approx({"orphan": listed(100), "killed": listed(200), "guessed": listed(100)})


def test_one_report_prices_an_unknown_model_in_other_sessions_too():
    reported = Transcript("reported")
    reported.respond("m1", 1000, 0, model="claude-new-9")
    reported.report(0.007, 1000, model="claude-new-9")
    Transcript("other").respond("m2", 2000, 0, model="claude-new-9")
    assert {row.key: (row.cost_usd, row.estimated) for row in table().rows} == {
        "reported": (approx(0.007), False),
        "other": (approx(0.014), True),
    }


def test_the_users_own_price_outranks_the_clients_report():
    log = Transcript()
    log.respond("m1", MILLION, 0)
    log.report(5, MILLION)
    write_config(f'[[prices.models]]\nname = "{MODEL}"\ninput = 1\noutput = 1')
    assert costs() == {"s1": approx(1)}
