"""The shape of a response's usage in a transcript."""

import msgspec

from hud.agents.decoding import Count


class CacheWrites(msgspec.Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class ServerTools(msgspec.Struct, gc=False):
    web_search_requests: Count | None = None


class Tokens(msgspec.Struct, gc=False):
    input_tokens: Count = 0  # without those of the cache
    output_tokens: Count = 0
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: CacheWrites | None = None

    @property
    def read(self) -> int:
        return self.cache_read_input_tokens or 0

    @property
    def written(self) -> int:
        return self.cache_creation_input_tokens or 0

    @property
    def written_for_an_hour(self) -> int:
        if self.cache_creation and self.cache_creation.ephemeral_1h_input_tokens:
            return min(self.cache_creation.ephemeral_1h_input_tokens, self.written)
        return 0

    @property
    def sent(self) -> int:
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        return self.input_tokens + cached


class Iteration(Tokens):
    """One of the requests that the server made to give a response."""

    type: str = ""
    model: str | None = None


class Usage(Tokens):
    """The sum of its iterations of type "message"."""

    iterations: list[Iteration] | None = None
    speed: str | None = None
    inference_geo: str | None = None
    server_tool_use: ServerTools | None = None

    @property
    def searches(self) -> int:
        if self.server_tool_use is None:
            return 0
        return self.server_tool_use.web_search_requests or 0

    @property
    def context(self) -> int:
        """Each iteration sends the whole context again."""
        for iteration in reversed(self.iterations or ()):
            if iteration.type == "message":
                return iteration.sent or self.sent
        return self.sent

    def advice(self, key: str) -> dict[str, Iteration]:
        """The requests to an advisor, by keys made from the response's own."""
        return {
            f"{key} advisor {number}": iteration
            for number, iteration in enumerate(self.iterations or ())
            if iteration.type == "advisor_message"
        }
