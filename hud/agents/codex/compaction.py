"""Where Codex compacts: at nine tenths of the model's window, or lower where its user says so."""

import math
import os
from typing import Any, NamedTuple

from hud.agents.codex import config
from hud.agents.launch import Launch
from hud.agents.status_line import Limit
from hud.hookconfig.documents import Dialect, as_list, read_json, table

_USABLE_PERCENT = 95  # of a model's window. Codex reports that part, with model_context_window applied.


class _Model(NamedTuple):
    usable_percent: int = _USABLE_PERCENT
    limit: int | None = None


def limit(launch: Launch) -> Limit | None:
    if not launch.window or launch.window < 0:
        return None
    keys = config.in_force(launch)
    if keys.get("model_auto_compact_token_limit_scope", "total") != "total":
        return Limit(0, 0)  # it then leaves out a part of the context whose size it doesn't tell
    model = _from_catalog(keys, launch)
    whole_window = math.ceil(launch.window * 100 / model.usable_percent)
    highest = min(whole_window * 9 // 10, launch.window)
    chosen = _positive(keys.get("model_auto_compact_token_limit")) or model.limit
    size = min(chosen or highest, highest)
    return Limit(size, size)


def _from_catalog(keys: dict[str, Any], launch: Launch) -> _Model:
    """The user's own list of models, or else the server's. Those built into Codex all have the defaults."""
    path = keys.get("model_catalog_json")
    if not isinstance(path, str) or "\0" in path:
        path = "models_cache.json"
    catalog = read_json(os.path.join(config.home_of(launch), os.path.expanduser(path)), Dialect())
    for entry in map(table, as_list(catalog.content.get("models"))):
        if launch.model and entry.get("slug") == launch.model:
            percent = _positive(entry.get("effective_context_window_percent")) or _USABLE_PERCENT
            return _Model(percent, _positive(entry.get("auto_compact_token_limit")))
    return _Model()


def _positive(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None
