"""The shape of a response's usage in a transcript."""

import msgspec

from hud.agents.decoding import Count


class CacheWrites(msgspec.Struct):
    ephemeral_1h_input_tokens: Count | None = None


class Tokens(msgspec.Struct):
    input_tokens: Count = 0  # without those of the cache
    output_tokens: Count = 0
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: CacheWrites | None = None


class Iteration(Tokens):
    """One of the requests that the server made to give a response."""

    type: str = ""
    model: str | None = None


class Usage(Tokens):
    """The sum of its iterations of type "message"."""

    iterations: list[Iteration] | None = None
