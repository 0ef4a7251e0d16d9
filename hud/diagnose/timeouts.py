"""Doctor's check of a hook's timeout. Some clients count seconds, and others milliseconds."""

from collections.abc import Iterator

from hud.base import text
from hud.diagnose.findings import Cause, Finding, Level
from hud.hookconfig.hook_tables import Hook

_PER_CALL_LIMIT_MS = 30_000

# Figures that people write when they mean seconds.
_USUAL_SECONDS_UP_TO = 300
_TEN_MINUTES = 600
_HOPELESS_MS_UP_TO = 120  # hardly any script ends this soon
_BELIEVABLE_SECONDS_UP_TO = 7200


def check(hook: Hook) -> Iterator[Finding]:
    if hook.timeout_ms is None:
        return
    rules = hook.rules
    written = hook.timeout_ms / rules.timeout_unit_ms
    means = f"its timeout of {written:.10g} means {text.duration(hook.timeout_ms)}"
    if (meant := in_right_unit(hook)) is not None:
        yield _wrong_unit(hook, means, written, meant)
    elif _holds_up_every_call(hook) and hook.timeout_ms > _PER_CALL_LIMIT_MS:
        harm = f"over {_PER_CALL_LIMIT_MS // 1000} s: if it hangs, every call waits that long"
        cause = Cause(f"each has a timeout {harm}", _shorter(hook))
        yield Finding("warning", "timeout_long", f"{means}, {harm}", _shorter(hook), cause=cause)


def check_absent(hook: Hook, level: Level) -> Iterator[Finding]:
    """With no timeout a hook has its client's default, which is longer than most that people write."""
    limit_ms = hook.rules.time_limit_ms(hook.event, None)
    if hook.timeout_ms is None and hook.is_command and _holds_up_every_call(hook):
        what = f"it has no timeout, so if it hangs, every call waits {limit_ms / 1000:.0f} s"
        yield Finding(level, "timeout_long", what, _shorter(hook))


def in_right_unit(hook: Hook) -> int | None:
    """What was meant by a timeout that looks written in the other unit."""
    if hook.timeout_ms is None:
        return None
    written = hook.timeout_ms / hook.rules.timeout_unit_ms
    if hook.rules.timeout_unit_ms == 1:
        return round(max(written, 1) * 1000) if _looks_like_seconds(written) else None
    return int(written // 1000) if _looks_like_milliseconds(written) else None


def _wrong_unit(hook: Hook, means: str, written: float, meant: int) -> Finding:
    level: Level = "warning"
    counts = f"{hook.rules.title} counts seconds, not milliseconds"
    remedy = "divide each by 1000"
    if hook.rules.timeout_unit_ms == 1:
        level = "error" if written <= _HOPELESS_MS_UP_TO else "warning"
        counts = f"{hook.rules.title} counts milliseconds, not seconds"
        remedy = "multiply each by 1000"
    cause = Cause(f"their timeouts are in the wrong unit: {counts}", remedy)
    return Finding(level, "timeout_unit", f"{means}: {counts}", f'write "timeout": {meant}', cause=cause)


def _shorter(hook: Hook) -> str:
    return f'write "timeout": {_PER_CALL_LIMIT_MS // hook.rules.timeout_unit_ms} or less'


def _looks_like_seconds(written: float) -> bool:
    return written <= _USUAL_SECONDS_UP_TO or written == _TEN_MINUTES


def _looks_like_milliseconds(written: float) -> bool:
    is_whole_thousands = written >= 1000 and written % 1000 == 0
    return is_whole_thousands or written > _BELIEVABLE_SECONDS_UP_TO


def _holds_up_every_call(hook: Hook) -> bool:
    if hook.background:
        return False
    return hook.event in hook.rules.per_call_events or hook.event in hook.rules.per_chunk_events
