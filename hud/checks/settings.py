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

FILES = "{files}"  # in a command, it stands for the changed files

_CLIENT_MARGIN = 30  # seconds for snapshots, and for ending a tool that ran out of time


class Command(NamedTuple):
    """A check of the user's own, written `[[checks.commands]]`."""

    run: tuple[str, ...]
    patterns: tuple[str, ...] = ()
    check: Kind = "lint"

    @property
    def is_suite(self) -> bool:
        """A test command that takes no files is the whole suite, which waits for the end of the turn."""
        return self.check == "tests" and FILES not in self.run


class Settings(NamedTuple):
    timeout: float = 30
    project_timeout: float = 300
    disable: tuple[str, ...] = ()
    commands: tuple[Command, ...] = ()

    def time_limit(self, hook: str) -> float:
        return self.project_timeout if hook == SUITE else self.timeout


def client_timeout(hook: str) -> int:
    """The seconds that a client should allow one of the check hooks: always more than we allow ourselves."""
    users = config.load("checks", Settings)
    return round(_longest_allowed(users).time_limit(hook)) + _CLIENT_MARGIN


def load(project: str, by_hand: bool) -> tuple[Settings, bool]:
    """The settings, and whether the project has commands that wait for the user's trust."""
    user_values = config.user_values("checks", Settings)
    project_values, trusted = config.project_values("checks", Settings, project)
    users = Settings(**user_values)
    settings = users._replace(**project_values) if trusted else users
    _validate(settings)
    if not by_hand:  # the client's timeout follows the user's own file, so a project cannot go beyond that
        longest = _longest_allowed(users)
        settings = settings._replace(
            timeout=min(settings.timeout, longest.timeout),
            project_timeout=min(settings.project_timeout, longest.project_timeout),
        )
    has_untrusted_commands = not trusted and bool(project_values.get("commands"))
    return settings, has_untrusted_commands


def _longest_allowed(users: Settings) -> Settings:
    """The time limits that a client waits for: the user's, and at least the defaults."""
    defaults = Settings()
    return Settings(
        timeout=max(users.timeout, defaults.timeout),
        project_timeout=max(users.project_timeout, defaults.project_timeout),
    )


def _validate(settings: Settings) -> None:
    if settings.timeout == 0 or settings.project_timeout == 0:
        raise ConfigError("a time limit in [checks] is 0; give it the seconds that a check may take")
    if not all(command.run and command.run[0] for command in settings.commands):
        raise ConfigError('an entry of checks.commands names no program; write run = ["program", "{files}"]')
