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
