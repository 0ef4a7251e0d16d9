"""List prices by model, date and size of context: the shipped table, the user's own, and learned ones."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache

from msgspec import Struct, json

from hud.base import config
from hud.costs.learning import learn
from hud.costs.model import ModelCost, Request
from hud.costs.rates import Rates
from hud.costs.settings import NOT_GIVEN, ModelPrice, PriceSettings

__all__ = ["Prices", "Rates", "listed", "load"]

TABLE = os.path.join(os.path.dirname(__file__), "prices.json")  # made by scripts/update-prices

_EPOCH = date(1970, 1, 1)
_DAY = 86_400
_MILLION = 1_000_000
# What a client or a cloud adds to a model's name without meaning another model, in the order of removal.
_DECORATIONS = (
    r"\[\w+\]$",  # claude-opus-4-6[1m]
    r"^.*/|^([a-z-]+\.)?(anthropic|openai)\.",  # models/gemini-2.5-pro, us.anthropic.claude-opus-4-6-v1
    r"-v\d+(:\d+)?$",
    r"[-@](20\d{6}|20\d\d-\d\d-\d\d|latest)$",
)


class _Row(Struct, frozen=True):
    """Prices as makers list them: dollars for a million tokens, or for a thousand searches."""

    input: float
    output: float
    cache_read: float = NOT_GIVEN
    cache_write: float = NOT_GIVEN
    cache_write_1h: float = NOT_GIVEN
    searches: float = 0.0
    fast: bool = False
    since: date = _EPOCH  # in UTC
    over: int = 0  # tokens of context


class _Model(Struct, frozen=True):
    names: list[str]
    prices: list[_Row]  # by date, and then by tier


class _Table(Struct, frozen=True):
    source: str
    dated: str
    models: list[_Model]


class _Price(Struct, frozen=True):
    rates: Rates
    fast: bool = False
    since: float = 0.0
    over: int = 0


class Prices:
    def __init__(
        self, table: _Table, own: Iterable[ModelPrice] = (), learned: Mapping[str, Rates] | None = None
    ) -> None:
        self.dated = table.dated  # as YYYY-MM-DD
        self.source = table.source
        self.tiers = tuple(sorted({row.over for model in table.models for row in model.prices if row.over}))
        self._table = table
        self._own = tuple(own)
        self._learned = dict(learned or {})
        self._listed = {name: model.prices for model in table.models for name in model.names}
        self._by_model: dict[str, list[_Price]] = {}

    def rates(self, request: Request) -> Rates | None:
        """None if its model has no price, or it was fast and the model has no price for that."""
        context = request.context
        if context is None:
            context = request.input
        for price in self._prices_of(request.model):
            in_force = not price.since or request.at >= price.since
            in_tier = not price.over or context > price.over
            if in_force and in_tier and price.fast == request.fast:
                return price.rates
        return None

    def cost(self, request: Request) -> float | None:
        rates = self.rates(request)
        if rates is None:
            return None
        return rates.cost(request)

    def is_own(self, model: str) -> bool:
        """Whether the user has set its price."""
        return bool(self._own) and any(self._own_prices(model))

    def is_learned(self, model: str) -> bool:
        return _plain_name(model) in self._learned

    def with_learned(self, costs: Iterable[ModelCost]) -> "Prices":
        """These prices, and rates for the models that only a client's own reports put a cost on."""
        unpriced: defaultdict[str, list[ModelCost]] = defaultdict(list)
        for cost in costs:
            if cost.model and (self.is_learned(cost.model) or not self._prices_of(cost.model)):
                unpriced[_plain_name(cost.model)].append(cost)
        if not unpriced:
            return self
        known = {model.names[0]: _latest_base_rates(model) for model in self._table.models}
        learned = dict(self._learned)
        for name, reports in unpriced.items():
            if rates := learn(name, reports, known):
                learned[name] = rates
        return Prices(self._table, self._own, learned)

    def _prices_of(self, model: str) -> list[_Price]:
        """Of those that apply to a request, the first stands."""
        prices = self._by_model.get(model)
        if prices is None:
            prices = [*self._own_prices(model), *self._listed_prices(model)]
            if not prices and self.is_learned(model):
                rates = self._learned[_plain_name(model)]
                prices = [_Price(rates), _Price(rates, fast=True)]  # a report covers both speeds
            self._by_model[model] = prices
        return prices

    def _own_prices(self, model: str) -> Iterator[_Price]:
        for name in _spellings(model):
            for own in reversed(self._own):
                if own.name.strip().lower() == name:
                    yield _Price(_rates(own), own.fast)

    def _listed_prices(self, model: str) -> list[_Price]:
        for name in _spellings(model):
            if rows := self._listed.get(name):
                return [_listed_price(row) for row in reversed(rows)]
        return []


def load() -> Prices:
    """Raises ConfigError if the user's settings can't be read."""
    return Prices(_shipped_table(), config.load("prices", PriceSettings).models)


def listed() -> Prices:
    """Without the user's own."""
    return Prices(_shipped_table())


@cache
def _shipped_table() -> _Table:
    with open(TABLE, "rb") as file:
        return json.decode(file.read(), type=_Table)


def _spellings(model: str) -> list[str]:
    """The name as given, and then ever plainer. A dated version may have a price of its own."""
    names = [model.strip().lower()]
    for decoration in _DECORATIONS:
        plainer = re.sub(decoration, "", names[-1])
        if plainer != names[-1]:
            names.append(plainer)
    return names


def _plain_name(model: str) -> str:
    return _spellings(model)[-1]


def _listed_price(row: _Row) -> _Price:
    return _Price(_rates(row), row.fast, (row.since - _EPOCH).days * _DAY, row.over)


def _latest_base_rates(model: _Model) -> Rates:
    return _rates([row for row in model.prices if not row.fast and not row.over][-1])


def _rates(row: _Row | ModelPrice) -> Rates:
    """Cached input with no price of its own costs as much as other input."""
    cache_write = _given(row.cache_write, row.input)
    return Rates(
        fresh=row.input / _MILLION,
        cache_write_5m=cache_write / _MILLION,
        cache_write_1h=_given(row.cache_write_1h, cache_write) / _MILLION,
        cache_read=_given(row.cache_read, row.input) / _MILLION,
        output=row.output / _MILLION,
        search=row.searches / 1000,
    )


def _given(price: float, otherwise: float) -> float:
    if price == NOT_GIVEN:
        return otherwise
    return price
