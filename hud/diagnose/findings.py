"""What doctor reports."""

from typing import Literal, NamedTuple

# An error: something does not work. A warning: it probably does not do what was meant. A note is no fault.
Level = Literal["error", "warning", "note"]


class Finding(NamedTuple):
    level: Level
    kind: str
    text: str
    fix: str
    agent: str | None = None
    event: str | None = None
    hook: str | None = None
    command: str | None = None
    file: str | None = None
    line: int | None = None


def from_message(kind: str, message: str, default_fix: str) -> Finding:
    """From the text of a HudError, which is the cause and then the remedy."""
    cause, _, remedy = message.partition("; ")
    return Finding("error", kind, cause, remedy or default_fix)
