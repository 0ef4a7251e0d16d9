"""OpenCode's messages and their parts, as its bus tells them and as database.py hands them on."""

from typing import Annotated, Any, Literal

import msgspec

from hud.agents.decoding import Count, text_of
from hud.agents.payload import table
from hud.events import TokenKinds

Outcome = Literal["done", "error", "interrupted", "refused"]
Time = Annotated[float, msgspec.Meta(ge=0, le=2**43)]  # milliseconds since the epoch

_GOES_ON = ("", "tool-calls", "unknown")  # reasons for a response's end


class Failure(msgspec.Struct):
    name: str = ""
    data: Any = None

    @property
    def words(self) -> str:
        return text_of(table(self.data).get("message")) or self.name

    @property
    def outcome(self) -> Outcome:
        return "interrupted" if self.name == "MessageAbortedError" else "error"


class _Cache(msgspec.Struct, frozen=True):
    read: Count = 0
    write: Count = 0


class Tokens(msgspec.Struct):
    total: Count | None = None
    input: Count = 0  # without what was cached
    output: Count = 0
    reasoning: Count = 0
    cache: _Cache = _Cache()

    @property
    def all_input(self) -> int:
        return max(self.input, 0) + self.cache.read + self.cache.write

    @property
    def kinds(self) -> TokenKinds:
        return TokenKinds(
            fresh=max(self.input, 0),
            cache_write_5m=self.cache.write,
            cache_read=self.cache.read,
            output=self.output if self._output_has_reasoning else self.output + self.reasoning,
        )

    @property
    def _output_has_reasoning(self) -> bool:
        """So it was in 1.2, and is no longer. Records from before the total was kept are all that old."""
        if self.total is None:
            return self.output >= self.reasoning
        return self.total == self.all_input + self.output


class _Span(msgspec.Struct, frozen=True):
    start: Time = 0
    end: Time = 0


class ToolState(msgspec.Struct):
    status: str = ""  # pending, running, completed or error
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: dict[str, Any] | None = None
    time: _Span = _Span()

    def failed_with(self, beginnings: tuple[str, ...]) -> bool:
        return self.error.removeprefix("Error: ").startswith(beginnings)  # 1.2 has that word


class PartData(msgspec.Struct):
    type: str = ""
    text: str = ""
    synthetic: bool = False  # OpenCode wrote it
    ignored: bool = False  # the model doesn't get it
    metadata: dict[str, Any] | None = None
    tool: str = ""
    call: str = msgspec.field(default="", name="callID")
    state: ToolState | None = None
    tokens: Tokens | None = None  # of a "step-finish"
    prompt: str = ""  # of a "subtask"
    auto: bool = False  # of a "compaction"


class Part(msgspec.Struct):
    id: str
    data: PartData


class _Life(msgspec.Struct):
    created: Time
    completed: Time = 0


class MessageData(msgspec.Struct):
    role: str
    time: _Life
    model: str = msgspec.field(default="", name="modelID")
    finish: str = ""
    error: Failure | None = None
    summary: Any = None  # True for the response that compacts


class Step(msgspec.Struct):
    """One request to the model."""

    key: str
    tokens: Tokens


class Message(msgspec.Struct):
    id: str
    data: MessageData
    parts: list[Part]

    @property
    def began_at(self) -> float:
        return self.data.time.created / 1000

    @property
    def ended_at(self) -> float:
        return max(self.data.time.completed / 1000, self.began_at)

    @property
    def is_summary(self) -> bool:
        return self.data.summary is True

    def parts_of(self, kind: str) -> list[PartData]:
        return [part.data for part in self.parts if part.data.type == kind]

    def steps(self) -> list[Step]:
        """A fork gives its copy of a message another id, so a key is made of what stays."""
        times = self.data.time
        told = [part.tokens for part in self.parts_of("step-finish") if part.tokens and part.tokens.all_input]
        return [
            Step(f"{times.created:.0f}-{times.completed:.0f}-{number}-{tokens.all_input}", tokens)
            for number, tokens in enumerate(told)
        ]


class Session(msgspec.Struct):
    id: str
    root: str  # the one that a person runs
    directory: str = ""
    title: str = ""
    created: Time = 0

    def is_copy(self, message: Message) -> bool:
        """Whether it came from the session that this one was forked from."""
        return message.data.time.created < self.created


class Record(msgspec.Struct):
    session: Session
    messages: list[Message]


RECORD = msgspec.json.Decoder(Record)


def is_last(finish: str) -> bool:
    """Whether a response that ended for this reason is the agent's answer."""
    return finish not in _GOES_ON
