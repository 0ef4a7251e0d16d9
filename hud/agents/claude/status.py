"""Claude Code, as `hud statusline` must know it. Keep it light: see `StatusReader` in protocol.py."""

import json
import os
import re

from hud.agents.claude_style import compaction
from hud.agents.claude_style import status_file as status_file
from hud.agents.status_line import LimitRange, Routine, Skimmed, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hud.agents.status_line import Effect

_WINDOWS = {"five_hour": "5h", "seven_day": "7d"}
_SENT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_LARGEST = 1e12
_LATEST_RECORDS = 2**16  # bytes

_SHARE_IS_OF_LIMIT = (2, 1, 358)  # in older versions it may be of the window, wherever they compact
_LIMIT_STEP = 100_000  # of the defaults, and of the choices that /autocompact offers
_TELLING_SHARE = 10  # percent. Rounding leaves the limit of a smaller share too open.
_NOTICE_ROUNDING = 500  # tokens

_AROUND_CALLS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
_QUIET_EVENTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop"),
    *("SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "TaskCreated", "TaskCompleted"),
)
_ASKING_TOOLS = ("AskUserQuestion", "ExitPlanMode", "EnterPlanMode")
# Any other may begin or end work in the background.
_PLAIN_TOOLS = (
    *("Bash", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Grep", "Glob", "LS"),
    *("WebFetch", "WebSearch", "ToolSearch", "TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet"),
)
# Inside a string the quotes would be escaped, so these match only a record's own fields.
_UNUSUAL = (
    b'"[Request interrupted by user',
    b'"<task-notification>',
    b'"<local-command-stdout>',
    b'"queue-operation"',
    b'"backgroundTaskId"',
    b'"agentId"',
    b'"compact_boundary"',
    b'"informational"',
    b'"isApiErrorMessage":true',
    b'"hook_blocking_error"',
    b'"hook_non_blocking_error"',
    b'"hook_cancelled"',
    b'"hookErrors":["',
)
_STOP_HOOKS_OVER = b'"stop_hook_summary"'
_INPUT = rb'"type": ?"user"'


def usage(status: dict[str, object]) -> Usage:
    window = _table(status, "context_window")
    found = Usage()
    found.cost_usd = _number(_table(status, "cost"), "total_cost_usd")
    found.window = int(_number(window, "context_window_size") or 0) or None
    _add_rate_limits(found, _table(status, "rate_limits"))
    if sent := _sent(_table(window, "current_usage")):
        found.context = _without_repeats(sent, status.get("transcript_path"))
        found.limit_range = _limit_range(status, sent, found.window)
    return found


def routine(payload: dict[str, object]) -> Routine:
    mode = payload.get("permission_mode")
    is_main = not payload.get("agent_id")
    return Routine(_effect(payload), mode if is_main and isinstance(mode, str) else None)


def skim(records: bytes) -> Skimmed | None:
    if any(mark in records for mark in _UNUSUAL):
        return None
    has_input = re.search(_INPUT, records) is not None
    _, summary, rest = records.rpartition(_STOP_HOOKS_OVER)
    has_stopped = bool(summary) and not (re.search(_INPUT, rest) or _latest_usage(rest.partition(b"\n")[2]))
    return Skimmed(_context(_latest_usage(records)), has_input, has_stopped)


def _effect(payload: dict[str, object]) -> "Effect":
    event = payload.get("hook_event_name")
    if event in _AROUND_CALLS:
        return _effect_of_call(payload)
    if event == "UserPromptSubmit" and not str(payload.get("prompt")).lstrip().startswith(("<", "/")):
        return "begins_turn"  # the others are the client's own, and its commands
    if event == "Stop" and not (payload.get("background_tasks") or payload.get("stop_hook_active")):
        return "ends_turn"
    return "other" if event in _QUIET_EVENTS else "unknown"


def _effect_of_call(payload: dict[str, object]) -> "Effect":
    tool = payload.get("tool_name")
    if tool in _ASKING_TOOLS:
        return "unknown"
    is_plain = tool is None or tool in _PLAIN_TOOLS or str(tool).startswith("mcp__")  # a batch names none
    if payload.get("agent_id") or not is_plain:
        return "other"
    if _table(payload, "tool_input").get("run_in_background"):
        return "other"
    return "other" if _table(payload, "tool_response").get("backgroundTaskId") else "work"


def _limit_range(status: dict[str, object], sent: int, window: int | None) -> LimitRange | None:
    share = _number(_table(status, "context_window"), "used_percentage")
    if not (window and share and 1 <= share < 100):
        return None
    if os.environ.get(compaction.EARLY_VARIABLE):  # the share takes no account of it
        return None
    least = sent * 100 / (share + 0.5) - _NOTICE_ROUNDING
    most = sent * 100 / (share - 0.5) + _NOTICE_ROUNDING
    possible = LimitRange(least, most)
    if window in possible and _version(status) < _SHARE_IS_OF_LIMIT:
        return None
    nearest = round(sent * 100 / share / _LIMIT_STEP) * _LIMIT_STEP
    likely = {size for size in (nearest, window) if 0 < size <= window and size in possible}
    if share >= _TELLING_SHARE and len(likely) == 1:
        possible.settled = compaction.limit_of(likely.pop())
    return possible


def _version(status: dict[str, object]) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"[0-9]{1,9}", str(status.get("version")))))


def _without_repeats(sent: int, transcript: object) -> int:
    """The client adds up a response's iterations, though each of them sent the whole context."""
    if not isinstance(transcript, str):
        return sent
    try:
        with open(os.open(transcript, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            start = max(os.fstat(file.fileno()).st_size - _LATEST_RECORDS, 0)
            records = os.pread(file.fileno(), _LATEST_RECORDS, start).rpartition(b"\n")[0]
        latest = _latest_usage(records.partition(b"\n")[2] if start else records)
    except (OSError, ValueError, RecursionError):
        return sent
    if _sent(latest) != sent:
        return sent
    return _context(latest) or sent


def _latest_usage(records: bytes) -> dict[str, object]:
    for line in reversed(records.split(b"\n")):
        record = json.loads(line) if b'"usage"' in line else None
        if isinstance(record, dict) and record.get("type") == "assistant" and not record.get("isSidechain"):
            tokens = _table(_table(record, "message"), "usage")
            if _sent(tokens):
                return tokens
    return {}


def _context(tokens: dict[str, object]) -> int | None:
    iterations = tokens.get("iterations")
    for iteration in reversed(iterations if isinstance(iterations, list) else []):
        if isinstance(iteration, dict) and iteration.get("type") == "message":
            return _sent(iteration) or _sent(tokens)
    return _sent(tokens)


def _add_rate_limits(found: Usage, rate_limits: dict[str, object]) -> None:
    for key in rate_limits:
        name = _WINDOWS.get(key, key)
        window = _table(rate_limits, key)
        percent = _number(window, "used_percentage")
        if percent is None:
            continue
        found.limits[name] = percent
        if resets_at := _number(window, "resets_at"):
            found.resets_at[name] = resets_at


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
