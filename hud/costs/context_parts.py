"""What an actor's context is made of, as far as its requests' counts alone can tell."""

from typing import Literal, NamedTuple

from hud.costs.model import Request

LARGE_RESULT = 2_000  # tokens: about 150 lines of code, which is enough for most questions


class Part(NamedTuple):
    kind: Literal["start-up", "conversation", "results"]
    tool: str = ""
    is_excess: bool = False  # the tokens of large results past LARGE_RESULT


START_UP = Part("start-up")
CONVERSATION = Part("conversation")


class Result(NamedTuple):
    tool: str
    tokens: float

    @property
    def is_large(self) -> bool:
        return self.tokens > LARGE_RESULT


class ContextParts:
    """`held` always adds up to `size`. `added` and `results` are what the latest request brought."""

    def __init__(self) -> None:
        self.size = 0
        self.held: dict[Part, float] = {}
        self.added: dict[Part, float] = {}
        self.results: list[Result] = []

    def advance(self, previous: Request | None, request: Request) -> None:
        size = request.context or 0
        self.added = {}
        self.results = []
        if previous is None:
            self._add(START_UP, size)
        elif request.after_compaction:
            self._compact(size)
        elif size < self.size:
            self._shrink(size)
        else:
            self._grow(previous, size - self.size)
        self.size = size

    def _grow(self, previous: Request, growth: int) -> None:
        """By the reply, and then by its calls' results. After a reply with no call, by a prompt."""
        tools = previous.tools.split()
        if not tools:
            self._add(CONVERSATION, growth)
            return
        reply = min(previous.output, growth)
        self._add(CONVERSATION, reply)
        for tool in tools:  # the ledger has no sizes, so calls made together get equal shares
            result = Result(tool, (growth - reply) / len(tools))
            self.results.append(result)
            self._add(Part("results", tool), min(result.tokens, LARGE_RESULT))
            if result.is_large:
                self._add(Part("results", tool, is_excess=True), result.tokens - LARGE_RESULT)

    def _compact(self, size: int) -> None:
        start_up = min(self.held[START_UP], size)
        self.held = {START_UP: start_up}
        self._add(CONVERSATION, size - start_up)

    def _shrink(self, size: int) -> None:
        """Old results or thinking were dropped, or the user went back. We can't tell which."""
        start_up = self.held[START_UP]
        if size <= start_up:
            self.held = {START_UP: size}
            return
        kept = (size - start_up) / (self.size - start_up)
        self.held = {part: tokens * kept for part, tokens in self.held.items()}
        self.held[START_UP] = start_up

    def _add(self, part: Part, tokens: float) -> None:
        self.held[part] = self.held.get(part, 0) + tokens
        self.added[part] = self.added.get(part, 0) + tokens
