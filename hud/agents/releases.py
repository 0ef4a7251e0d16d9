"""A client's versions, and what each supports."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Version(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class Releases(NamedTuple):
    package: str  # its name on npm
    oldest: Version  # that hud supports
    # The first version to know each event that would upset an earlier one.
    newer_events: Mapping[str, Version] = MappingProxyType({})
    has_namesake: bool = False  # an unrelated program goes by the same name

    def knows(self, version: Version, event: str) -> bool:
        """False if naming the event would upset that version."""
        since = self.newer_events.get(event)
        return since is None or version >= since
