"""What follows from the `[checkpoints]` settings: a refusal, and the limits for pruning by hand."""

import os
import sys
from contextlib import suppress
from typing import Any, NamedTuple

from hud.base import config, paths
from hud.base.checkpoint_settings import Settings, load
from hud.base.errors import ConfigError, HudError

_LIMIT_TYPES = {"keep": (int,), "days": (int, float), "quota_mb": (int, float)}


class Refused(HudError):
    """This folder gets no checkpoints, on purpose."""


class PruneLimits(NamedTuple):
    settings: Settings
    mistake: str  # in the settings files; empty if there is none


def prune_limits(project: str) -> PruneLimits:
    """For pruning by hand, which must work with broken settings.

    A mistake may hide a higher limit than the default, so then only limits that are plainly written apply.
    """
    try:
        return PruneLimits(load(project), "")
    except ConfigError as error:
        mistake = str(error)
    unlimited = Settings(keep=sys.maxsize, days=float("inf"), quota_mb=float("inf"))
    try:
        overrides, trusted = config.project_values("checkpoints", Settings, project)
    except ConfigError:  # it may have been trusted, and may raise any of the user's limits
        return PruneLimits(unlimited, mistake)
    written = _valid_limits_in(paths.config_file())
    if trusted:
        written |= overrides
    return PruneLimits(unlimited._replace(**written), mistake)


def _valid_limits_in(path: str) -> dict[str, Any]:
    import tomllib  # slow to load

    table = None
    if os.path.isfile(path):
        with suppress(OSError, ValueError, RecursionError), open(path, encoding="utf-8-sig") as file:
            document = tomllib.loads(file.read(config.MAX_BYTES + 1))
            table = document.get("checkpoints")
    if not isinstance(table, dict):
        return {}
    return {key: value for key, value in table.items() if _is_valid_limit(key, value)}


def _is_valid_limit(key: str, value: Any) -> bool:
    return type(value) in _LIMIT_TYPES.get(key, ()) and value >= 0
