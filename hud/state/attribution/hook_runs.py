"""Hook runs: each counted once, whichever sources tell of it."""

from typing import NamedTuple

from hud import agents, events
from hud.base import own_hooks
from hud.state.attribution import hook_totals, known_hooks, watched_runs
from hud.state.attribution.model import Hook, HookRun, RunningHook
from hud.state.changes import RowChanges
from hud.state.model import Session

RECENT_RUNS = 30
_SOURCES_APART = 2  # seconds between two sources' times for the end of one run
_ROUNDING_MS = 2  # by which two sources may differ on its duration
_CAUSE_DELAY = 1  # seconds from a client's warning about a hook to its record of the cause
_OWN = (*own_hooks.SCRIPTS, *own_hooks.BUNDLED)


class Recorded(NamedTuple):
    hook: Hook
    run: HookRun


def is_vague(run: HookRun | events.HookRan) -> bool:
    """Whether all that is known is that it ended badly, which a block by exit code does too."""
    return run.outcome == "failed" and run.exit_code is None and not run.error


def start(session: Session, changes: RowChanges, event: events.HookStarted) -> None:
    running = RunningHook(event.command, event.event, event.at, event.call)
    session.running_hooks[_running_key(event.command, event.call)] = running


def record(session: Session, changes: RowChanges, event: events.HookRan) -> Recorded | None:
    """Add a run, or fill in the one that another source told of. None if it was no news."""
    if event.source == "log" and event.at >= session.attribution.process_since:
        session.attribution.exact_timing = True
    if event.source == "process":
        session.attribution.watched = True
    session.running_hooks.pop(_running_key(event.command, event.call), None)
    hook = _hook_of(session, changes, event)
    if hook.command in own_hooks.BUNDLED and event.source != "self":
        _end_own(session, hook, event)
        if event.outcome != "timed_out":  # only then could it not speak for itself
            known_hooks.forget_if_unused(session, changes, hook)
            return None
    if hook.own and event.event not in hook.event.split(", "):
        hook.event += f", {event.event}"
    if run := _same_run(session, hook, event):
        _merge(run, event)
        changes.save_run(hook, run)
    else:
        run = add(session, changes, hook, event)
    hook.injected = event.injected or hook.injected
    hook.silent_passes = 0
    hook.silent_turn = 0
    return Recorded(hook, run)


def add(session: Session, changes: RowChanges, hook: Hook, event: events.HookRan) -> HookRun:
    session.attribution.runs += 1
    run = HookRun(
        number=session.attribution.runs,
        command=hook.command,
        event=event.event,
        at=event.at,
        turn=session.turn_number,
        sources=(),
        outcome="unknown",
        name=hook.name,
    )
    _merge(run, event)
    call = changes.find_call(event.call) if event.call else None
    if call and call.subagent:  # it may outlive its turn
        run.turn = call.turn or run.turn
        run.of_subagent = True
    hook.ran_after = session.turns
    hook.recent.append(run)
    if len(hook.recent) > RECENT_RUNS:
        hook_totals.fold(session, hook, hook.recent.pop(0))
    changes.save_run(hook, run)
    return run


def note_delivery(session: Session, changes: RowChanges, event: events.HookTextDelivered) -> None:
    for hook in session.hooks.values():
        for run in hook.recent:
            if run.cut and run.delivered_chars is None and run.event == event.event:
                run.delivered_chars = event.chars
                changes.save_run(hook, run)
                return


def _end_own(session: Session, hook: Hook, event: events.HookRan) -> None:
    """The client's record ends one that was killed. Where there is no call, it has an id of its own."""
    for key in (_running_key(hook.command, event.call), _running_key(hook.command, "")):
        running = session.running_hooks.get(key)
        if running and running.event == event.event and running.since <= event.at:
            del session.running_hooks[key]


def _running_key(command: str, call: str) -> str:
    return f"{command} {call}"


def _hook_of(session: Session, changes: RowChanges, event: events.HookRan) -> Hook:
    if event.source == "self" and event.command in _OWN:
        return known_hooks.for_own(session, changes, event.command, event.event)
    return known_hooks.for_command(session, changes, event.command, event.event)


def _same_run(session: Session, hook: Hook, event: events.HookRan) -> HookRun | None:
    watched = watched_runs.same_run(session, hook, event)
    if watched or event.source == "process":
        return watched
    near = []
    for run in hook.recent:
        if run.sources in (("gap",), ("process",)) or run.event != event.event:
            continue
        if event.call and run.call and _lacks_a_time(run, event):
            if run.call == event.call:
                return run
        elif event.source in run.sources:
            if _is_told_twice(session, run, event):
                return run
        elif _agree(run, event):
            near.append(run)
    return min(near, key=lambda run: abs(run.at - event.at), default=None)


def _lacks_a_time(run: HookRun, event: events.HookRan) -> bool:
    return run.estimated or run.duration_ms is None or event.duration_ms is None


def _is_told_twice(session: Session, run: HookRun, event: events.HookRan) -> bool:
    """One source may do that: a stop hook under one id, or a warning and then its cause."""
    if event.call and run.call == event.call:
        names = agents.client(session.agent).events
        if event.event in (names.stop, names.subagent_stop):
            return True
    explains_warning = is_vague(run) and not is_vague(event)
    return explains_warning and _lacks_a_time(run, event) and event.at - run.at < _CAUSE_DELAY


def _agree(run: HookRun, event: events.HookRan) -> bool:
    if abs(run.at - event.at) >= _SOURCES_APART:
        return False
    if run.estimated or run.duration_ms is None or event.duration_ms is None:
        return True
    return abs(run.duration_ms - event.duration_ms) <= _ROUNDING_MS


def _merge(run: HookRun, event: events.HookRan) -> None:
    _merge_time(run, event)
    if _knows_outcome_better(event, run):
        run.outcome = event.outcome
    if run.exit_code is None:
        run.exit_code = event.exit_code
    run.call = run.call or event.call
    run.background = run.background or event.background
    run.error = run.error or event.error
    run.voided = run.voided or event.voided
    run.ignored = run.ignored or event.ignored
    if event.effect != "unknown":
        run.effect = event.effect
    _merge_sizes(run, event)


def _merge_time(run: HookRun, event: events.HookRan) -> None:
    if event.duration_ms is not None and run.sources and run.estimated:
        run.duration_ms = None
        run.sources = run.sources[1:]
    is_outranked = run.sources[:1] == ("process",)  # by the client's own figure
    if is_outranked and event.source == "log":
        run.logged_at = event.at
    if event.duration_ms is not None and (run.duration_ms is None or is_outranked):
        run.duration_ms = event.duration_ms
        run.sources = (event.source, *(source for source in run.sources if source != event.source))
        if event.source == "process":  # a record without a time doesn't date the end either
            run.at = event.at
    elif event.source not in run.sources:
        run.sources = (*run.sources, event.source)


def _knows_outcome_better(event: events.HookRan, run: HookRun) -> bool:
    if event.outcome == "unknown":
        return False
    if event.source == "process" and run.exit_code is not None:
        return False
    if run.outcome in ("unknown", "ok"):
        return True
    if run.sources[-1] == "process" and event.source == "log":  # which knows a timeout from a kill
        return event.outcome != "ok"
    # A log knows only the exit code; the transcript also knows what the client made of the output.
    knows_more = is_vague(run) or (event.source == "transcript" and not is_vague(event))
    return knows_more and event.outcome != "ok"


def _merge_sizes(run: HookRun, event: events.HookRan) -> None:
    if event.output_chars is not None:
        run.output_chars = max(event.output_chars, run.output_chars or 0)
    run.injected_chars = run.injected_chars or event.injected_chars
    run.delivered_chars = run.delivered_chars or event.delivered_chars
    run.size_estimated = run.size_estimated or event.size_estimated
    run.cut = run.cut or event.cut
