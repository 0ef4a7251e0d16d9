"""A request to a model as the usage ledger keeps it: counts and names, and no text."""

from msgspec import Struct


class Request(Struct, gc=False):
    """No kind of token includes another."""

    key: str  # that of its `TokensUsed`. It is the same in every file that repeats the request.
    at: float
    model: str = ""  # empty where the log names none
    fresh: int = 0
    cache_write_5m: int = 0  # also where the client names no lifetime
    cache_write_1h: int = 0
    cache_read: int = 0
    output: int = 0  # with thinking
    context: int | None = None  # None for a consultation in passing, which is no step of its actor's own
    subagent: str = ""
    partial: bool = False  # it was recorded before it had finished, so its output is a lower bound
    tools: str = ""  # the names of those that it called, with a space between
    after_compaction: bool = False  # its actor's first since one
    miss_reason: str = ""  # the server's word for why the cache missed
    fast: bool = False
    region: str = ""  # that it had to be served in
    searches: int = 0  # of the web, by the server

    @property
    def cache_write(self) -> int:
        return self.cache_write_5m + self.cache_write_1h

    @property
    def input(self) -> int:
        return self.fresh + self.cache_write_5m + self.cache_write_1h + self.cache_read


class ModelCost(Struct, frozen=True):
    """A client's own running total for one model."""

    model: str
    usd: float
    fresh: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0


class CostReport(Struct, frozen=True):
    """A client's own running total for a session. That of a fork begins at its parent's."""

    at: float
    usd: float
    models: tuple[ModelCost, ...] = ()
    began: float = 0  # names the running total, which a resume and a fork carry on
