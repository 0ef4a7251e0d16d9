"""The rates of a model that has no price, worked back from what a client says that it cost."""

import math
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hud.costs.model import ModelCost
from hud.costs.rates import Rates

SAME_COST = 1e-6  # a client adds up floats, so its total differs from ours only in the last digits


def learn(name: str, costs: Sequence[ModelCost], known: Mapping[str, Rates]) -> Rates | None:
    """A total can't be split into five rates, so their proportions are borrowed from a known model.

    A new model mostly takes over an older one's prices. Rates that give every total exactly are therefore
    preferred. Failing that, those of the model with the most similar name are scaled to fit.
    """
    costs = [cost for cost in costs if _is_usable(cost)]
    candidates = [rates for rates in _most_similar_first(name, known) if rates.fresh and rates.output]
    if not costs or not candidates:
        return None
    for rates in candidates:
        if all(_gives_exactly(rates, cost) for cost in costs):
            return rates
    return _scaled_to_fit(candidates[0], costs)


def _is_usable(cost: ModelCost) -> bool:
    """A client may report $0 for a model that it can't price."""
    tokens = cost.fresh + cost.cache_write + cost.cache_read + cost.output
    return tokens > 0 and 0 < cost.usd < math.inf


def _most_similar_first(name: str, known: Mapping[str, Rates]) -> list[Rates]:
    """Among equals, the last in the alphabet is likely the newest."""
    names = sorted(known, key=lambda other: (_shared_start(name, other), other), reverse=True)
    return [known[other] for other in names]


def _shared_start(one: str, other: str) -> int:
    for place, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return place
    return min(len(one), len(other))


def _total(rates: Rates, cost: ModelCost, write_rate: float) -> float:
    return (
        cost.fresh * rates.fresh
        + cost.cache_write * write_rate
        + cost.cache_read * rates.cache_read
        + cost.output * rates.output
    )


def _gives_exactly(rates: Rates, cost: ModelCost) -> bool:
    """A report doesn't say how long its cache writes were for."""
    totals = [_total(rates, cost, rate) for rate in (rates.cache_write_5m, rates.cache_write_1h)]
    return any(math.isclose(total, cost.usd, rel_tol=SAME_COST) for total in totals)


def _scaled_to_fit(rates: Rates, costs: Sequence[ModelCost]) -> Rates | None:
    reported = sum(cost.usd for cost in costs)
    least = sum(_total(rates, cost, rates.cache_write_5m) for cost in costs)
    most = sum(_total(rates, cost, rates.cache_write_1h) for cost in costs)
    if least <= 0:
        return None
    if least <= reported <= most:
        return rates  # a mix of the two kinds of write explains it
    # With one rate for both kinds, the reported total comes out whatever the mix was.
    one_write_rate = replace(rates, cache_write_1h=rates.cache_write_5m)
    return one_write_rate.scaled(reported / least)
