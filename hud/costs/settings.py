"""The `[prices]` section: the user's own prices, in dollars for a million tokens."""

from typing import NamedTuple

NOT_GIVEN = -1.0  # no settings file can hold a negative number


class ModelPrice(NamedTuple):
    name: str
    input: float
    output: float
    cache_read: float = NOT_GIVEN
    cache_write: float = NOT_GIVEN
    cache_write_1h: float = NOT_GIVEN
    searches: float = 0.0  # for a thousand
    fast: bool = False  # these are its prices in fast mode


class PriceSettings(NamedTuple):
    models: tuple[ModelPrice, ...] = ()
