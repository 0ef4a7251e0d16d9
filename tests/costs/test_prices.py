from datetime import UTC, datetime

import pytest

from hud.base.errors import ConfigError
from hud.costs import prices
from hud.costs.model import ModelCost, Request
from tests.support import write_config

MILLION = 1_000_000
SPRING = datetime(2026, 4, 1, tzinfo=UTC).timestamp()


def request(model, at=SPRING, context=1000, **counts):
    return Request("key", at, model, context=context, **counts)


def per_million(model, table=None, **facts):
    return (table or prices.load()).cost(request(model, fresh=MILLION, **facts))


def test_each_kind_of_token_has_its_own_price():
    counts = {"fresh": 10, "cache_write_5m": 200, "cache_write_1h": 3000, "cache_read": 40_000, "output": 500}
    cost = prices.load().cost(request("claude-opus-4-5", searches=2, **counts))
    assert cost == pytest.approx((10 * 5 + 200 * 6.25 + 3000 * 10 + 40_000 * 0.5 + 500 * 25) / MILLION + 0.02)


@pytest.mark.parametrize(
    "name",
    [
        "claude-sonnet-4-5-20250929",
        "Claude-Sonnet-4-5[1m]",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-5@20250929",
        "anthropic/claude-sonnet-4.5",
    ],
)
def test_a_model_is_known_by_the_names_that_clients_and_clouds_give_it(name):
    assert per_million(name) == pytest.approx(3)


@pytest.mark.parametrize("name", ["", "claude-opus-4-59", "claude-opus-4-5-mini", "gpt-5.99", "my-gpt-5"])
def test_a_name_that_only_resembles_a_known_one_is_unpriced(name):
    assert per_million(name) is None


def test_the_tier_goes_by_the_context_and_the_price_by_the_date():
    cut = datetime(2026, 3, 13, tzinfo=UTC).timestamp()  # when long contexts ceased to cost more
    assert per_million("claude-opus-4-6", at=cut - 1, context=200_000) == pytest.approx(5)
    assert per_million("claude-opus-4-6", at=cut - 1, context=200_001) == pytest.approx(10)
    assert per_million("claude-opus-4-6", at=cut - 1, context=None) == pytest.approx(10)
    assert per_million("claude-opus-4-6", at=cut, context=200_001) == pytest.approx(5)
    assert 200_000 in prices.load().tiers


def test_fast_mode_has_its_own_price_or_none():
    assert per_million("claude-opus-4-8", fast=True) == pytest.approx(10)
    assert per_million("claude-opus-4-5", fast=True) is None


def test_the_users_prices_come_first():
    write_config(
        "\ufeff[[prices.models]]\r\nname = 'Claude-Opus-4-5'\r\ninput = 1\r\noutput = 2\r\ncache_read = 0\r\n"
        "[[prices.models]]\r\nname = 'claude-opus-4-5'\r\ninput = 30\r\noutput = 60\r\nfast = true\r\n"
        "[[prices.models]]\r\nname = 'local/llama'\r\ninput = 0\r\noutput = 0\r\n"
    )
    rates = prices.load().rates(request("claude-opus-4-5-20251101"))
    assert (rates.fresh, rates.cache_write_1h, rates.cache_read, rates.output) == (1e-6, 1e-6, 0, 2e-6)
    assert per_million("claude-opus-4-5", fast=True) == pytest.approx(30)
    assert per_million("local/llama") == 0


@pytest.mark.parametrize("lines", ["input = 1", "input = -1\noutput = 1", "input = nan\noutput = 1"])
def test_a_mistake_in_them_is_named(lines):
    write_config(f"[[prices.models]]\nname = 'x'\n{lines}\n")
    with pytest.raises(ConfigError, match=r"prices\.models"):
        prices.load()


def report(model, rates):
    counts = {"fresh": 123, "cache_write": 4567, "cache_read": 89_012, "output": 345}
    usd = sum(count * rate for count, rate in zip(counts.values(), rates, strict=True)) / MILLION
    return ModelCost(model, usd, **counts)


def test_a_new_model_gets_the_known_rates_that_give_the_clients_total():
    table = prices.load().with_learned([report("claude-opus-99[1m]", (3, 6, 0.3, 15))])
    assert table.rates(request("claude-opus-99")) == table.rates(request("claude-sonnet-4-5"))
    assert per_million("claude-opus-98", table) is None


def test_rates_that_nothing_has_are_fitted_to_the_clients_total():
    told = report("claude-opus-99", (77, 99, 11, 333))
    table = prices.load().with_learned([told])
    same = request("claude-opus-99", fresh=123, cache_write_1h=4567, cache_read=89_012, output=345)
    assert table.cost(same) == pytest.approx(told.usd)


def test_a_report_changes_no_listed_price_and_one_of_nothing_teaches_nothing():
    table = prices.load().with_learned([report("claude-opus-4-5", (9, 9, 9, 9)), report("new", (0, 0, 0, 0))])
    assert per_million("claude-opus-4-5", table) == pytest.approx(5)
    assert per_million("new", table) is None
