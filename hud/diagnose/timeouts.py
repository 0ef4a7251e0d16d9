"""Doctor's check of a hook's timeout. Some clients count seconds, and others milliseconds."""

from collections.abc import Iterator

from hud.base import text
from hud.diagnose.findings import Finding, Level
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
    counts_milliseconds = rules.timeout_unit_ms == 1
    means = f"its timeout of {written:.10g} means {text.duration(hook.timeout_ms)}"

    if counts_milliseconds and _looks_like_seconds(written):
        level: Level = "error" if written <= _HOPELESS_MS_UP_TO else "warning"
        what = f"{means}: {rules.title} counts milliseconds, not seconds"
        meant = max(written, 1) * 1000
        yield Finding(level, "timeout_unit", what, f'write "timeout": {meant:.10g}')
    elif not counts_milliseconds and _looks_like_milliseconds(written):
        what = f"{means}: {rules.title} counts seconds, not milliseconds"
        meant = written // 1000
        yield Finding("warning", "timeout_unit", what, f'write "timeout": {meant:.10g}')
    elif _holds_up_every_call(hook) and hook.timeout_ms > _PER_CALL_LIMIT_MS:
        what = f"{means}, over {_PER_CALL_LIMIT_MS // 1000} s: if it hangs, every call waits that long"
        fix = f'write "timeout": {_PER_CALL_LIMIT_MS // rules.timeout_unit_ms} or less'
        yield Finding("warning", "timeout_long", what, fix)


def _looks_like_seconds(written: float) -> bool:
    return written <= _USUAL_SECONDS_UP_TO or written == _TEN_MINUTES


def _looks_like_milliseconds(written: float) -> bool:
    is_whole_thousands = written >= 1000 and written % 1000 == 0
    return is_whole_thousands or written > _BELIEVABLE_SECONDS_UP_TO


def _holds_up_every_call(hook: Hook) -> bool:
    if hook.background:
        return False
    return hook.event in hook.rules.per_call_events or hook.event in hook.rules.per_chunk_events
