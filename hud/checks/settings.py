"""The `[checks]` settings."""

from typing import Literal, NamedTuple

from hud.base import config
from hud.base.errors import ConfigError

Kind = Literal["lint", "types", "tests"]

SUITE = "test-project"
KINDS: dict[str, Kind] = {
    "lint-changed": "lint",
    "typecheck-changed": "types",
    "test-changed": "tests",
    SUITE: "tests",
}

_CLIENT_MARGIN = 30  # seconds for snapshots, and for ending a tool that ran out of time


class Command(NamedTuple):
    """A check of the user's own, written `[[checks.commands]]`."""

    run: tuple[str, ...]
    patterns: tuple[str, ...] = ()
    check: Kind = "lint"


class Settings(NamedTuple):
    timeout: float = 30
    project_timeout: float = 300
    disable: tuple[str, ...] = ()
    commands: tuple[Command, ...] = ()

    def limit(self, hook: str) -> float:
        return self.project_timeout if hook == SUITE else self.timeout


def client_timeout(hook: str) -> int:
    """The seconds that a client should allow one of the check hooks: always more than we allow ourselves."""
    return round(max(config.load("checks", Settings).limit(hook), Settings().limit(hook))) + _CLIENT_MARGIN


def load(project: str, by_hand: bool) -> tuple[Settings, bool]:
    """The settings, and whether the project has commands that wait for the user's trust."""
    values = config.user_values("checks", Settings)
    overrides, trusted = config.project_values("checks", Settings, project)
    settings = Settings(**values | (overrides if trusted else {}))
    if not (settings.timeout and settings.project_timeout):
        raise ConfigError("a time limit in [checks] is 0; give it the seconds that a check may take")
    if not all(command.run and command.run[0] for command in settings.commands):
        raise ConfigError('an entry of checks.commands names no program; write run = ["program", "{files}"]')
    if not by_hand:  # the client's timeout follows the user's own file, so a project cannot go beyond that
        most = Settings(**values)
        settings = settings._replace(
            timeout=min(settings.timeout, max(most.timeout, Settings().timeout)),
            project_timeout=min(
                settings.project_timeout, max(most.project_timeout, Settings().project_timeout)
            ),
        )
    return settings, not trusted and bool(overrides.get("commands"))
