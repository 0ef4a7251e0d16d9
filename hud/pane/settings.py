"""The user's `[pane]` settings."""

from typing import Literal, NamedTuple

from hud.base import config
from hud.base.errors import ConfigError

MIN_WIDTH = 30
MIN_STRIP_HEIGHT = 3
BORDER = 1  # cells between two panes


class Settings(NamedTuple):
    enabled: bool = True
    side: Literal["right", "left"] = "right"
    width: int = 48
    min_agent_width: int = 60
    strip_height: int = 5
    min_agent_height: int = 12

    @property
    def columns_needed(self) -> int:
        return self.min_agent_width + BORDER + self.width


def load(project: str) -> Settings:
    settings = config.load("pane", Settings, project)
    if settings.enabled and settings.width < MIN_WIDTH:
        raise ConfigError(
            f"pane.width is {settings.width}; make it {MIN_WIDTH} columns or more, or set enabled = false"
        )
    if settings.enabled and settings.strip_height != 0 and settings.strip_height < MIN_STRIP_HEIGHT:
        raise ConfigError(
            f"pane.strip_height is {settings.strip_height}; "
            f"make it {MIN_STRIP_HEIGHT} rows or more, or 0 for no strip"
        )
    return settings
