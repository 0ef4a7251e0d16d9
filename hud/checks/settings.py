"""The `[checks]` settings."""

from typing import Literal, NamedTuple

from hud.base import config

Kind = Literal["lint", "types", "tests"]

_CLIENT_MARGIN = 30  # seconds for snapshots, and for ending a tool that ran out of time


class Command(NamedTuple):
    """A check of the user's own, written `[[checks.commands]]`."""

    run: tuple[str, ...]
    patterns: tuple[str, ...] = ()
    check: Kind = "lint"
    name: str = ""


class Settings(NamedTuple):
    timeout: float = 30
    project_timeout: float = 300
    disable: tuple[str, ...] = ()
    commands: tuple[Command, ...] = ()

    def limit(self, hook: str) -> float:
        return self.project_timeout if hook == "test-project" else self.timeout


def client_timeout(hook: str) -> int:
    """The seconds that a client should allow one of the check hooks: always more than we allow ourselves."""
    return round(max(config.load("checks", Settings).limit(hook), Settings().limit(hook))) + _CLIENT_MARGIN
