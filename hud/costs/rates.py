"""One set of prices, and what a request costs by it."""

from msgspec import Struct

from hud.costs.model import Request


class Rates(Struct, frozen=True):
    """Dollars for one token of each kind, and for one search of the web."""

    fresh: float
    cache_write_5m: float
    cache_write_1h: float
    cache_read: float
    output: float
    search: float = 0.0

    def cost(self, request: Request) -> float:
        return self.input_cost(request) + request.output * self.output + request.searches * self.search

    def input_cost(self, request: Request) -> float:
        return self.uncached_cost(request) + request.cache_read * self.cache_read

    def uncached_cost(self, request: Request) -> float:
        """Of the input that was not read from the cache."""
        return (
            request.fresh * self.fresh
            + request.cache_write_5m * self.cache_write_5m
            + request.cache_write_1h * self.cache_write_1h
        )

    def uncached_rate(self, request: Request) -> float:
        """What the request paid, on average, for a token that was not read from the cache."""
        tokens = request.fresh + request.cache_write
        if not tokens:
            return self.fresh
        return self.uncached_cost(request) / tokens

    def scaled(self, factor: float) -> "Rates":
        return Rates(
            fresh=self.fresh * factor,
            cache_write_5m=self.cache_write_5m * factor,
            cache_write_1h=self.cache_write_1h * factor,
            cache_read=self.cache_read * factor,
            output=self.output * factor,
            search=self.search,
        )
