"""The user's `[history]` settings: what hud may keep, and for how long."""

from typing import NamedTuple

from hud.base import config


class Privacy(NamedTuple):
    days: float = 30
    max_mb: float = 500
    prompts: bool = True
    payloads: bool = False
    import_logs: bool = True  # of sessions that no hook told of


def settings() -> Privacy:
    return config.load("history", Privacy)
