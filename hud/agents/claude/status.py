"""What Claude Code hands to a status line command. It loads with `hud statusline`: keep it light."""

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}


def usage(status: dict[str, object]) -> tuple[float | None, dict[str, float], int | None]:
    """The session's cost, the percent used of each rate limit, and the size of the context window."""
    rate_limits = status.get("rate_limits")
    used: dict[str, float | None] = {
        _WINDOWS.get(name) or name: _number(window, "used_percentage")
        for name, window in (rate_limits.items() if isinstance(rate_limits, dict) else ())
    }
    size = _number(status.get("context_window"), "context_window_size")
    limits = {name: percent for name, percent in used.items() if percent is not None}
    return _number(status.get("cost"), "total_cost_usd"), limits, int(size) if size else None


def context(status: dict[str, object]) -> int | None:
    """The tokens of the latest request."""
    window = status.get("context_window")
    latest = window.get("current_usage") if isinstance(window, dict) else None
    parts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return int(sum(_number(latest, part) or 0 for part in parts)) or None


def _number(table: object, key: str) -> float | None:
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, int | float) and 0 <= value < 1e12 else None
