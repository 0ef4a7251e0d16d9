import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hud.costs import prices
from hud.costs.breakdown import MISSES_KEPT, Analysis
from hud.costs.misses import LONG_LIFETIME, SHORT_LIFETIME, find_miss
from hud.costs.model import Request
from hud.costs.savings import largest_savings

MODEL = "claude-opus-4-5"
WRITE = 6.25e-6
READ = 0.5e-6
OUTPUT = 25e-6


def step(at, read, written, output=100, **facts):
    counts = {"cache_read": read, "cache_write_5m": written, "output": output}
    return Request(str(at), at, facts.pop("model", MODEL), context=read + written, **counts, **facts)


def analysed(*chains, **span):
    analysis = Analysis(prices.listed(), **span)
    for chain in chains:
        analysis.add(chain, "session")
    return analysis.result()


# A read of 10,000 tokens, a prompt of 400, and then a pause in which the cache expires.
CHAIN = [
    step(0, 0, 20_000, tools="Read"),
    step(10, 20_000, 10_100),
    step(20, 30_100, 500),
    step(1000, 0, 30_700),
]


def test_each_part_is_what_its_tokens_cost_to_add_and_to_carry():
    found = analysed(CHAIN)
    assert found.start_up == pytest.approx(20_000 * (WRITE + 3 * READ))
    assert found.tools["Read"].usd == pytest.approx(10_000 * (WRITE + 2 * READ))
    assert found.conversation == pytest.approx(700 * WRITE + (100 * 2 + 500) * READ)
    assert found.output == pytest.approx(400 * OUTPUT)
    assert found.causes["idle"].usd == found.cache_misses == pytest.approx(30_600 * (WRITE - READ))


def test_requests_before_the_span_cost_nothing_but_tell_what_is_carried():
    found = analysed(CHAIN, since=15, until=1000)
    assert found.requests == 1
    assert found.start_up == pytest.approx(20_000 * READ)
    assert found.tools["Read"].usd == pytest.approx(10_000 * READ)


def test_compaction_ends_the_carrying_of_results():
    found = analysed([*CHAIN[:2], step(20, 20_000, 1000, after_compaction=True), step(30, 21_000, 100)])
    assert found.tools["Read"].usd == pytest.approx(10_000 * WRITE)


def test_the_savings_are_the_largest_three():
    savings = {saving.kind: saving.usd for saving in largest_savings(analysed(CHAIN))}
    assert list(savings) == ["idle", "large_results", "start_up"]
    assert savings["large_results"] == pytest.approx(8000 * (WRITE + 2 * READ))


def test_only_the_costliest_misses_are_kept_but_all_are_counted():
    found = analysed([step(1000 * number, 0, 10_000 + number) for number in range(1, 502)])
    assert found.causes["idle"].count == 500
    assert len(found.costliest_misses) == MISSES_KEPT
    assert found.costliest_misses[0].miss.tokens == 10_500


counts = st.integers(0, 300_000)
requests = st.builds(
    Request,
    key=st.just(""),
    at=st.floats(0, 2e9),
    model=st.sampled_from([MODEL, "claude-sonnet-4-5", "gpt-5.5", "unknown"]),
    fresh=counts,
    cache_write_5m=counts,
    cache_write_1h=counts,
    cache_read=counts,
    output=counts,
    context=st.none() | counts,
    tools=st.sampled_from(["", "Read", "Read Bash Read"]),
    after_compaction=st.booleans(),
    searches=st.integers(0, 2),
)


@given(st.lists(requests, max_size=8))
def test_the_parts_add_up_to_the_total_and_none_is_negative(chain):
    found = analysed(chain)
    table = prices.listed()
    assert found.total == pytest.approx(sum(table.cost(each) or 0 for each in chain))
    assert found.unpriced_tokens == sum(each.input + each.output for each in chain if each.model == "unknown")
    assert min(found.start_up, found.conversation, *(tool.usd for tool in found.tools.values())) > -1e-9
    largest_savings(found)


@pytest.mark.parametrize(
    ("facts", "lifetime", "cause"),
    [
        ({"at": 301}, SHORT_LIFETIME, "idle"),
        ({"at": 301}, LONG_LIFETIME, "prompt"),
        ({"at": 301, "after_compaction": True}, SHORT_LIFETIME, "compaction"),
        ({"model": "claude-haiku-4-5"}, SHORT_LIFETIME, "model"),
        ({"miss_reason": "tools_changed"}, SHORT_LIFETIME, "tools"),
        ({"miss_reason": "unavailable"}, SHORT_LIFETIME, "prompt"),
    ],
)
def test_a_miss_has_its_cause(facts, lifetime, cause):
    miss = find_miss(step(0, 40_000, 10_000), replace(step(5, 10_000, 41_000), **facts), lifetime)
    assert (miss.tokens, miss.cause) == (40_000, cause)


def test_a_small_loss_is_no_miss():
    assert find_miss(step(0, 0, 10_000), step(5, 8000, 3000), SHORT_LIFETIME) is None
    assert find_miss(step(0, 0, 100_000), step(5, 95_000, 6000), SHORT_LIFETIME) is None


def test_an_automatic_cache_misses_only_by_much_and_only_if_it_was_in_use():
    def automatic(cached, fresh):
        return Request("", 0, "gpt-5.5", fresh, cache_read=cached, context=cached + fresh, tools="shell")

    assert find_miss(automatic(40_000, 10_000), automatic(41_000, 10_000), None) is None
    assert find_miss(automatic(40_000, 10_000), automatic(5000, 46_000), None).cause == "unknown"
    assert find_miss(automatic(0, 50_000), automatic(0, 51_000), None) is None
