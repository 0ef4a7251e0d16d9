"""A hook's figures over a whole session."""

import math

from msgspec.structs import replace

from hud import agents
from hud.state.attribution.model import Hook, HookRun, HookTotals
from hud.state.model import Session

KEPT_DURATIONS = 200


def totals(hook: Hook) -> HookTotals:
    result = replace(hook.older, durations=list(hook.older.durations))
    for run in hook.recent:
        add(result, run)
    return result


def percentile(durations: list[float], percent: int) -> float | None:
    """By nearest rank, so always a time that some run really took."""
    if not durations:
        return None
    rank = math.ceil(len(durations) * percent / 100)
    return sorted(durations)[rank - 1]


def timing_caveat(session: Session) -> str:
    """What the hook timings may lack, or nothing when they are complete."""
    if session.attribution.exact_timing and not session.attribution.had_no_log:
        return ""
    if session.attribution.watched:
        return f"Very quick hooks may be missing; `hud run {session.agent}` times them all."
    return agents.client(session.agent).traits.timing_gap


def chars_in_context(session: Session, hook: Hook) -> int:
    """What the main agent got from the hook and still has: a compaction drops it."""
    older = hook.older_in_context if hook.older_until > session.compacted_at else 0
    return older + sum(_in_context(session, run) for run in hook.recent)


def fold(session: Session, hook: Hook, run: HookRun) -> None:
    """Keep only the figures of a run that is no longer recent."""
    add(hook.older, run)
    if hook.older_until <= session.compacted_at:
        hook.older_in_context = 0
    hook.older_in_context += _in_context(session, run)
    hook.older_until = max(run.at, hook.older_until)


def add(into: HookTotals, run: HookRun) -> None:
    into.runs += 1
    if run.failed:
        into.failures += 1
    if run.outcome == "blocked":
        into.blocks += 1
    if run.estimated:
        into.estimates += 1
    _add_sizes(into, run)
    if run.duration_ms is not None:
        into.max_ms = max(run.duration_ms, into.max_ms or 0)
        into.total_ms += run.duration_ms
        into.durations.append(run.duration_ms)
        del into.durations[:-KEPT_DURATIONS]


def _in_context(session: Session, run: HookRun) -> int:
    if run.of_subagent or run.at <= session.compacted_at:
        return 0
    return _delivered(run)


def _delivered(run: HookRun) -> int:
    if run.cut:
        return run.delivered_chars or 0
    return run.delivered_chars or run.injected_chars


def _add_sizes(into: HookTotals, run: HookRun) -> None:
    into.injected_chars += run.injected_chars
    if run.cut:
        into.cuts += 1
    into.delivered_chars += _delivered(run)
    if run.output_chars is not None:
        into.output_chars = max(run.output_chars, into.output_chars or 0)
