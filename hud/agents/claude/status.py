"""Claude Code, as `hud statusline` must know it. Keep it light: see `StatusReader` in protocol.py."""

import json
import re

from hud.agents.status_line import Skimmed, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hud.agents.status_line import Effect

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}
_SENT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LARGEST = 1e12

_AROUND_CALLS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
_AROUND_SUBAGENTS = ("SubagentStart", "SubagentStop")
# Inside a string the quotes would be escaped, so these match only a record's own fields.
_UNUSUAL = (
    b'"[Request interrupted by user',
    b'"compact_boundary"',
    b'"informational"',
    b'"isApiErrorMessage":true',
    b'"hook_blocking_error"',
    b'"hook_non_blocking_error"',
    b'"hook_cancelled"',
    b'"hookErrors":["',
)


def usage(status: dict[str, object]) -> Usage:
    window = _table(status, "context_window")
    size = _number(window, "context_window_size")
    return Usage(
        cost_usd=_number(_table(status, "cost"), "total_cost_usd"),
        limits=_limits(_table(status, "rate_limits")),
        context=_sent(_table(window, "current_usage")),
        window=int(size) if size else None,
    )


def effect(payload: dict[str, object]) -> "Effect":
    event = payload.get("hook_event_name")
    if event in _AROUND_SUBAGENTS:
        return "none"
    if event in _AROUND_CALLS:
        return "none" if payload.get("agent_id") else "work"
    if event == "UserPromptSubmit" and not str(payload.get("prompt")).startswith(
        "<"
    ):  # else the client's own
        return "begins_turn"
    if event == "Stop":
        return "ends_turn"
    return "unknown"


def skim(records: bytes) -> Skimmed | None:
    if any(mark in records for mark in _UNUSUAL):
        return None
    has_input = re.search(rb'"type": ?"user"', records) is not None
    for line in reversed(records.split(b"\n")):
        if b'"usage"' in line and (context := _context_in(json.loads(line))):
            return Skimmed(context, has_input)
    return Skimmed(None, has_input)


def _context_in(record: object) -> int | None:
    if not isinstance(record, dict) or record.get("type") != "assistant" or record.get("isSidechain"):
        return None
    return _sent(_table(_table(record, "message"), "usage"))


def _limits(rate_limits: dict[str, object]) -> dict[str, float]:
    limits = {}
    for name in rate_limits:
        percent = _number(_table(rate_limits, name), "used_percentage")
        if percent is not None:
            limits[_WINDOWS.get(name, name)] = percent
    return limits


def _sent(tokens: dict[str, object]) -> int | None:
    return int(sum(_number(tokens, kind) or 0 for kind in _SENT_TOKENS)) or None


def _table(table: dict[str, object], key: str) -> dict[str, object]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _number(table: dict[str, object], key: str) -> float | None:
    value = table.get(key)
    if isinstance(value, int | float) and 0 <= value < _LARGEST:
        return value
    return None
