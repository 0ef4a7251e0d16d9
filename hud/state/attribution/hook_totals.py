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
    if session.attribution.exact_timing:
        return ""
    return agents.client(session.agent).traits.timing_gap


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


def _add_sizes(into: HookTotals, run: HookRun) -> None:
    into.injected_chars += run.injected_chars
    if run.cut:
        into.cuts += 1
        into.delivered_chars += run.delivered_chars or 0
    else:
        into.delivered_chars += run.delivered_chars or run.injected_chars
    if run.output_chars is not None:
        into.output_chars = max(run.output_chars, into.output_chars or 0)
