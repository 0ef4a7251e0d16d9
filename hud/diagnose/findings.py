"""What doctor reports."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

# An error: something does not work. A warning: it probably does not do what was meant. A note is no fault.
Level = Literal["error", "warning", "note"]


class Cause(NamedTuple):
    """How a finding is worded for several hooks, where each has words of its own."""

    text: str
    fix: str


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
    cause: Cause | None = None
    others: tuple["Finding", ...] = ()  # of further hooks, with the same cause

    @property
    def members(self) -> tuple["Finding", ...]:
        """One for each hook that it is about."""
        if self.hook is None:
            return ()
        return (self, *self.others)


def from_message(kind: str, message: str, default_fix: str) -> Finding:
    """From the text of a HudError, which is the cause and then the remedy."""
    cause, _, remedy = message.partition("; ")
    return Finding("error", kind, cause, remedy or default_fix)


def grouped(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause, in the place of the first that has it."""
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(_cause_of(finding), []).append(finding)
    return [_as_one(group) for group in groups.values()]


def _cause_of(finding: Finding) -> object:
    if finding.hook is None:
        return finding
    return (finding.level, finding.cause or Cause(finding.text, finding.fix))


def _as_one(group: list[Finding]) -> Finding:
    first, *others = group
    is_worded_alike = all(other.text == first.text and other.fix == first.fix for other in others)
    if first.cause and not is_worded_alike:
        first = first._replace(text=first.cause.text, fix=first.cause.fix)
    return first._replace(others=tuple(others))
