"""What the user's variables, arguments and settings make of the limit at which the client compacts."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hud.agents.arguments import has_option, option_value
from hud.agents.claude_style import compaction
from hud.agents.launch import Launch
from hud.agents.status_line import Limit
from hud.hookconfig.documents import Dialect, Layer, merged, read_json, table

_SIZE_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
_OFF_VARIABLES = ("DISABLE_COMPACT", "DISABLE_AUTO_COMPACT")
_YES = ("1", "true", "yes", "on")
_SMALLEST = 100_000  # that it accepts
_STANDARD_WINDOW = 200_000  # a model with a larger one gets a limit from the client's servers


def find(files: list[Layer], launch: Launch) -> Limit | None:
    """None where they don't settle it."""
    if has_option(launch.arguments, "--autocompact", "--setting-sources"):
        return None
    layers = _with_launch_settings([layer for layer in files if not layer.document.flaw], launch)
    if layers is None:
        return None
    variables = {**launch.environment, **{name: str(value) for name, value in merged(layers, "env").items()}}
    if _is_turned_off(layers, variables):
        return Limit(launch.window, compacts_at=0) if launch.window else None
    chosen = _chosen_by_variable(variables) or _chosen_in_settings(layers, launch.model)
    early_percent = _early_percent(variables)
    if chosen and (launch.window or chosen <= _STANDARD_WINDOW):
        size = min(chosen, launch.window or chosen)
    elif launch.window and (launch.window <= _STANDARD_WINDOW or early_percent):
        size = launch.window
    else:
        return None
    usual = compaction.limit_of(size)
    early = int((size - compaction.REPLY_ROOM) * early_percent / 100)
    if 0 < early < usual.compacts_at:
        return Limit(early, compacts_at=early)
    return usual


def _with_launch_settings(layers: list[Layer], launch: Launch) -> list[Layer] | None:
    """None if `--settings` names no file that we can read."""
    given = option_value(launch.arguments, "--settings")
    if given is None:
        return layers
    document = read_json(os.path.join(launch.folder, given), Dialect(bom=True, empty=True))
    if not document.content:
        return None
    managed = [layer for layer in layers if layer.scope == "managed"]
    others = [layer for layer in layers if layer.scope != "managed"]
    return [*others, Layer("launch", document), *managed]


def _is_turned_off(layers: list[Layer], variables: Mapping[str, str]) -> bool:
    if any(variables.get(name, "").strip().lower() in _YES for name in _OFF_VARIABLES):
        return True
    return merged(layers).get("autoCompactEnabled") is False


def _chosen_by_variable(variables: Mapping[str, str]) -> int | None:
    digits = re.match(r"\s*([0-9]{1,12})", variables.get(_SIZE_VARIABLE, ""))
    if digits and int(digits[1]):
        return max(int(digits[1]), _SMALLEST)
    return None


def _chosen_in_settings(layers: list[Layer], model: str | None) -> int | None:
    """Within one file, a model's own entry replaces the general one."""
    name = (model or "").partition("[")[0]
    for layer in reversed(layers):
        settings: dict[str, Any] = layer.document.content
        chosen = (settings | table(settings, "modelSettings", name)).get("autoCompactWindow")
        if chosen == "auto":
            return None
        if isinstance(chosen, float) and chosen.is_integer():  # to JavaScript, 1.5e5 is a whole number
            chosen = int(chosen)
        if isinstance(chosen, int) and _SMALLEST <= chosen < 2**40:
            return chosen
    return None


def _early_percent(variables: Mapping[str, str]) -> float:
    with suppress(ValueError):
        percent = float(variables.get(compaction.EARLY_VARIABLE, ""))
        if 0 < percent <= 100:
            return percent
    return 0
