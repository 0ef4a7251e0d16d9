"""What the clients' decoders share: validation, and cutting text down to what history may keep."""

import json
from datetime import datetime
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from hud.agents.replies import Reading
from hud.base.privacy import Privacy
from hud.base.redaction import redact
from hud.base.secret_paths import SecretPaths
from hud.events import Event, HookRan, HookSource, PromptSubmitted, Unread

PREVIEW = 1000
LONG_TEXT = 16_000
_MARGIN = 400  # redaction looks this far past a cut, so that the cut can't hide a secret from it
_KEY_SIZE = 4000  # a private key's body means nothing to redaction without its first line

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
        return datetime.fromisoformat(timestamp).timestamp() if timestamp else default
    except (ValueError, OverflowError):
        return default


def keep(text: str, limit: int) -> str:
    """The start of `text`, redacted."""
    if len(text) <= limit:
        return redact(text)
    return f"{redact(text[: limit + _MARGIN])[:limit]}…"


def keep_ends(text: str, limit: int) -> str:
    """The start and the end of `text`, redacted: a command's verdict tends to come last."""
    if len(text) <= limit:
        return redact(text)
    half = limit // 2
    reach = _KEY_SIZE if "-----" in text[-half - _KEY_SIZE :] else _MARGIN
    return f"{keep(text, half)}\n…{redact(text[-half - reach :])[-half:]}"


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


def prompt(
    context: Context, at: float, text: str, key: str = "", by_machine: bool = False
) -> PromptSubmitted:
    kept = keep(text, PREVIEW) if context.privacy.prompts else ""
    return PromptSubmitted(at=at, text=kept, key=key, by_machine=by_machine)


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
