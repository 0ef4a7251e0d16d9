"""The user's `[pane]` settings."""

from typing import Literal, NamedTuple

from hud.base import config
from hud.base.errors import ConfigError

MIN_WIDTH = 30
BORDER_COLUMNS = 1  # between two panes


class Settings(NamedTuple):
    enabled: bool = True
    side: Literal["right", "left"] = "right"
    width: int = 48
    min_agent_width: int = 60

    @property
    def columns_needed(self) -> int:
        return self.min_agent_width + BORDER_COLUMNS + self.width


def load(project: str) -> Settings:
    settings = config.load("pane", Settings, project)
    if settings.enabled and settings.width < MIN_WIDTH:
        raise ConfigError(
            f"pane.width is {settings.width}; make it {MIN_WIDTH} columns or more, or set enabled = false"
        )
    return settings
