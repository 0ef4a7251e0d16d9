"""How a client's payloads and records become events: the protocols, and what their implementations share."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any, NamedTuple, Protocol, TypeVar

import msgspec

from hud.agents.payload import Payload
from hud.agents.withholding import Site, Sites
from hud.base.privacy import Privacy
from hud.base.redaction import redact, redact_part
from hud.base.request import ToolRequest
from hud.events import (
    Event,
    HookRan,
    HookSource,
    HookTextDelivered,
    Noticed,
    PromptSubmitted,
    TurnEnded,
    Unread,
)
from hud.hookconfig.replies import HookVerdict

PREVIEW = 1000
LONG_TEXT = 16_000
HOOK_OUTPUT = 4000
WORD = 40  # of a client's word for why a session began or ended
_NAME = 100
_LATEST_TIME = 2**33  # the year 2242

Shape = TypeVar("Shape")
Count = Annotated[int, msgspec.Meta(ge=-(2**40), le=2**40)]
Milliseconds = Annotated[float, msgspec.Meta(ge=0, le=2**40)]


class Malformed(Exception):
    """Input that is not what its client sends."""


class Context(NamedTuple):
    privacy: Privacy
    sites: Sites


class Follow(NamedTuple):
    """A transcript to read from now on."""

    path: str
    subagent: str = ""
    finished: bool = False  # its subagent has stopped


class ReaderMemory(msgspec.Struct, omit_defaults=True):
    """What one record of a file says about later ones. Set it only at a record that gives no event."""

    model: str | None = None
    cwd: str = ""
    turn: str = ""
    raised_from: int = 0  # the limit before the client raised it
    raised_to: int = 0
    begun_at: float = 0  # the file; older records are copies of another session's
    restating: bool = False  # the client is writing earlier messages again
    prompted: bool = False  # the turn is the agent's work, and not a command to the client
    planning: bool = False  # it is in plan mode
    itemised: bool = False  # each request has a record of its own, which the running totals only repeat
    total: str = ""  # the latest running total
    total_at: float = 0  # when it was first recorded
    responded_at: float = 0
    response: str = ""  # the key of the latest
    answering: bool = False  # a response has begun, and its tokens have not been told yet
    answer_began_at: float = 0
    has_message: bool = False  # since the latest response began, the model has got more than results
    had_message: bool = False  # the same, before that response
    threshold: float | None = None  # the share of the window at which the client compacts; 0: unknown

    def begin_response(self) -> None:
        self.had_message = self.has_message
        self.has_message = False


class Source(NamedTuple):
    """Where a record came from."""

    context: Context
    path: str
    session: str
    cwd: str
    subagent: str
    memory: ReaderMemory
    # The records just before this one that hold some bytes, the latest first.
    look_back: Callable[[bytes], Iterator[bytes]]

    def site(self, cwd: str = "") -> Site:
        return self.context.sites.of(self.session, cwd or self.memory.cwd or self.cwd)


class Decoded(NamedTuple):
    session: str
    cwd: str
    events: list[Event]
    follow: Follow | None = None
    model: str | None = None
    window: int | None = None
    mode: str | None = None
    detached: bool = False  # the hook's parent is a helper, and not the client
    fired_at: float = 0  # where the event's hooks may start long after one another


class HookDecoder(Protocol):
    def decode(self, raw: bytes, at: float, context: Context) -> Decoded:
        """One payload that the capture hook got at that time. Raises Malformed."""

    def described_calls(self, payload: Payload) -> list[ToolRequest]:
        """The calls that a payload tells of in other fields than a tool's name and input."""
        return []


class RecordReader(Protocol):
    """Reads a file that the client appends to."""

    separator: bytes  # ends each record
    rewinds: bool = False  # the client may take the latest records back, and write on from there

    def translate(self, raw: bytes, source: Source) -> Iterable[Event | Follow]:
        """One record. An event without a time gets that of the one before. Raises Malformed."""


class TranscriptReader(RecordReader, Protocol):
    """It must give a whole session, with its turns and calls, even where no hook tells of them."""

    def refusal_alone(self, text: str) -> str:
        """The result of a refused call, without anything that it repeats of the call."""
        return text


def validate(decoder: msgspec.json.Decoder[Shape], raw: bytes) -> Shape:
    try:
        try:
            return decoder.decode(raw)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeError):
            return decoder.decode(mended(raw))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise Malformed(str(error)) from None


def mended(raw: bytes) -> bytes:
    """Node writes a lone surrogate for a string cut inside an emoji, which only json accepts."""
    value = json.loads(raw.decode("utf-8-sig", "replace"))
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def parse_timestamp(timestamp: str | None, default: float = 0) -> float:
    """An ISO time as seconds since the epoch."""
    if not timestamp:
        return default
    try:
        seconds = datetime.fromisoformat(timestamp).timestamp()
    except (ValueError, OverflowError):
        return default
    return seconds if 0 < seconds < _LATEST_TIME else default


def redact_and_truncate(text: str, limit: int) -> str:
    """The start of `text`, redacted."""
    if len(text) <= limit:
        return redact(text)
    return f"{redact_part(text, 0, limit)[:limit]}…"


def redact_keeping_ends(text: str, limit: int) -> str:
    """The start and the end of `text`, redacted: a command's verdict tends to come last."""
    if len(text) <= limit:
        return redact(text)
    half = limit // 2
    end = redact_part(text, len(text) - half, len(text))
    return f"{redact_and_truncate(text, half)}\n…{end[-half:]}"


def text_of(content: Any) -> str:
    """The text in a tool's result, whether a string, a list of blocks or an object around such a list."""
    if isinstance(content, dict):
        content = content.get("text") or content.get("content") or ""
    if isinstance(content, list):
        blocks = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(block for block in blocks if isinstance(block, str))
    return content if isinstance(content, str) else ""


def unknown(at: float, name: str) -> Unread:
    return Unread(at=at, why="unknown", name=redact_and_truncate(name, _NAME))


def fault(error: Exception, at: float) -> Noticed:
    """A bug of ours, pinned. If raised, it would recur at every read and hold up all later events."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]  # not the message, which may quote the event
    where = f"{type(error).__name__} in {frame.name}, line {frame.lineno}"
    return Noticed(at=at, kind="internal_error", text=f"hud skipped an event ({where}); please report this")


def prompt(
    context: Context, at: float, text: str, key: str = "", by_machine: bool = False
) -> PromptSubmitted:
    kept = redact_and_truncate(text, PREVIEW) if context.privacy.prompts else ""
    return PromptSubmitted(at=at, text=kept, key=key, by_machine=by_machine)


def reply(context: Context, text: str | None) -> str:
    """An agent's last words. A question for the user tends to close them."""
    if not (text and context.privacy.prompts):
        return ""
    return redact_keeping_ends(text.strip(), PREVIEW)


def recorded_prompt(
    source: Source, at: float, text: str, key: str = "", by_machine: bool = False
) -> PromptSubmitted:
    event = prompt(source.context, at, text, key, by_machine)
    event.from_transcript = True
    return event


def tentative_end(at: float, key: str = "") -> TurnEnded:
    return TurnEnded(at=at, key=key, from_transcript=True, tentative=True)


def in_transcript_of(subagent: str, traces: Iterable[Event]) -> Iterator[Event]:
    """A hook's text goes to the agent in whose transcript it is."""
    for trace in traces:
        if isinstance(trace, HookRan | HookTextDelivered):
            trace.subagent = subagent
        yield trace


def unsigned_run(at: float, event: str, verdict: HookVerdict, call: str = "") -> HookRan:
    """A run known only by its effect. Its text isn't kept: the record doesn't show a suppressOutput."""
    run = hook_run(at, "", event, "transcript", verdict)
    run.call = call
    run.injected = ""
    return run


def hook_run(at: float, command: str, event: str, source: HookSource, verdict: HookVerdict) -> HookRan:
    """A run as its client read it. A hook that asks for its output to be hidden keeps only its sizes."""
    run = HookRan(
        at=at,
        command=redact_and_truncate(command, LONG_TEXT),
        event=event,
        source=source,
        outcome=verdict.outcome,
        injected_chars=len(verdict.injected),
        cut=verdict.cut,
        voided=verdict.voided,
        ignored=verdict.ignored[:PREVIEW],
    )
    if not verdict.suppressed:
        run.injected = redact_and_truncate(verdict.injected, LONG_TEXT)
        run.error = redact_and_truncate(verdict.error, PREVIEW)
    return run


def note_reply(run: HookRan, verdict: HookVerdict, stdout: str, stderr: str) -> None:
    """For a record that has all that the hook printed."""
    run.effect = verdict.effect
    if not verdict.suppressed:
        streams = {"stdout": stdout.strip(), "stderr": stderr.strip()}
        parts = (
            f"{name}: {redact_keeping_ends(said, HOOK_OUTPUT)}" for name, said in streams.items() if said
        )
        run.output = "\n".join(parts)
