"""What the clients' decoders share: validation, and cutting text down to what history may keep."""

import json
import string
from datetime import datetime
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from hud.agents.replies import Reading
from hud.base.privacy import Privacy
from hud.base.redaction import MASK, redact
from hud.base.secret_paths import SecretPaths
from hud.events import Event, HookRan, HookSource, Noticed, PromptSubmitted, Unread

PREVIEW = 1000
LONG_TEXT = 16_000
_MARGIN = 400  # redaction looks this far past a cut, so that the cut can't hide a secret from it
_KEY_SIZE = 4000  # a private key's body means nothing to redaction without its first line
_WORD = string.ascii_letters + string.digits + "_-.+/="

Shape = TypeVar("Shape")
Count = Annotated[int, msgspec.Meta(ge=-(2**40), le=2**40)]
Milliseconds = Annotated[float, msgspec.Meta(ge=0, le=2**40)]


class Malformed(Exception):
    """Input that is not what its client sends."""


class Context(NamedTuple):
    privacy: Privacy
    secrets: SecretPaths


class Follow(NamedTuple):
    """A transcript to read from now on."""

    path: str
    subagent: str = ""


class Source(NamedTuple):
    """Where a transcript's record came from."""

    context: Context
    path: str
    session: str
    cwd: str
    subagent: str


class Decoded(NamedTuple):
    session: str
    cwd: str
    events: list[Event]
    follow: Follow | None = None
    model: str | None = None
    window: int | None = None


def validate(decoder: msgspec.json.Decoder[Shape], raw: bytes) -> Shape:
    try:
        try:
            return decoder.decode(raw)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeError):
            # Node writes a lone "\ud83d" for a string cut inside an emoji, which only json accepts.
            value = json.loads(raw.decode("utf-8-sig", "replace"))
            return decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise Malformed(str(error)) from None


def moment(timestamp: str | None, default: float = 0) -> float:
    """An ISO time as seconds since the epoch."""
    try:
        seconds = datetime.fromisoformat(timestamp).timestamp() if timestamp else 0
    except (ValueError, OverflowError):
        return default
    return seconds if 0 < seconds < 2**33 else default


def keep(text: str, limit: int) -> str:
    """The start of `text`, redacted."""
    if len(text) <= limit:
        return redact(text)
    start = redact(text[: limit + _MARGIN])
    if len(start) < limit + _MARGIN and MASK in start:  # the masks have drawn a halved word into view
        start = start.rstrip(_WORD)
    return f"{start[:limit]}…"


def keep_ends(text: str, limit: int) -> str:
    """The start and the end of `text`, redacted: a command's verdict tends to come last."""
    if len(text) <= limit:
        return redact(text)
    half = limit // 2
    reach = _KEY_SIZE if "-----" in text[-half - _KEY_SIZE :] else _MARGIN
    end = redact(text[-half - reach :])
    if len(text) > half + reach:
        end = end.lstrip(_WORD)  # it may be the rest of a long token
    return f"{keep(text, half)}\n…{end[-half:]}"


def text_of(content: Any) -> str:
    """The text in a tool's result, whether a string, a list of blocks or an object around such a list."""
    if isinstance(content, dict):
        content = content.get("text") or content.get("content") or ""
    if isinstance(content, list):
        blocks = (block.get("text") if isinstance(block, dict) else block for block in content)
        return "\n".join(block for block in blocks if isinstance(block, str))
    return content if isinstance(content, str) else ""


def unknown(at: float, name: str) -> Unread:
    return Unread(at=at, why="unknown", name=keep(name, 100))


def fault(error: Exception, at: float) -> Noticed:
    """A bug of ours, pinned. If raised, it would recur at every read and hold up all later events."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]  # not the message, which may quote the event
    where = f"{type(error).__name__} in {frame.name}, line {frame.lineno}"
    return Noticed(at=at, kind="internal_error", text=f"hud skipped an event ({where}); please report this")


def prompt(
    context: Context, at: float, text: str, key: str = "", by_machine: bool = False
) -> PromptSubmitted:
    kept = keep(text, PREVIEW) if context.privacy.prompts else ""
    return PromptSubmitted(at=at, text=kept, key=key, by_machine=by_machine)


def unsigned_run(at: float, event: str, reading: Reading, call: str = "") -> HookRan:
    """A run known only by its effect. Its text isn't kept: the record doesn't show a suppressOutput."""
    run = hook_run(at, "", event, "transcript", reading)
    run.call, run.injected = call, ""
    return run


def hook_run(at: float, command: str, event: str, source: HookSource, reading: Reading) -> HookRan:
    """A run as its client read it. A hook that asks for its output to be hidden keeps only its sizes."""
    return HookRan(
        at=at,
        command=keep(command, LONG_TEXT),
        event=event,
        source=source,
        outcome=reading.outcome,
        injected_chars=len(reading.injected),
        cut=reading.cut,
        voided=reading.voided,
        injected="" if reading.suppressed else keep(reading.injected, LONG_TEXT),
        error="" if reading.suppressed else keep(reading.error, PREVIEW),
    )
