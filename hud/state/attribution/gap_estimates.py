"""Estimates for hooks that no source timed, from the gaps between our own events and the client's records.

The hooks of one event start together, ours among them. So the time from our before-tool event until the tool
ran is the slowest before-tool hook, and the time from our after-tool event until delivery the slowest after.
"""

from typing import NamedTuple

from hud import agents, events
from hud.events import ConfiguredHook
from hud.state.attribution import candidates, hook_names, hook_runs, identification, known_hooks, silence
from hud.state.attribution.candidates import SAME_MOMENT
from hud.state.attribution.model import Estimate, Hook, HookRun, Measured, TurnGap
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

TURN_FLOOR_MS = 500  # a client does more around a prompt than around a call
_OVERHEAD = 1.1  # a client takes a little longer over a hook than it reports


class Gap(NamedTuple):
    """A time in which the client waited for the hooks of one event."""

    event: str
    start: float
    end: float

    @property
    def ms(self) -> float:
        return (self.end - self.start) * 1000


def record_run(session: Session, changes: RowChanges, event: events.HookRan) -> None:
    """Record a run, and let it replace what was estimated for its call."""
    for identified in identification.identify(session, changes, event):
        if recorded := hook_runs.record(session, changes, identified):
            _add_to_call(session, changes, recorded.hook, recorded.run)
            gap = session.attribution.last_gap
            if gap and gap.event == identified.event and _began_in(gap, recorded.run):
                _settle_turn_gap(session, changes, gap)


def update(session: Session, changes: RowChanges, call: Call) -> None:
    """Follow a call that has just started, finished or been delivered."""
    attribution = session.attribution
    if attribution.exact_timing:
        _adopt_early_runs(session, changes, call)
    if not attribution.configured or not _hooks_ran(call):
        return
    # Wait for the transcript, if there is one: a record there would make an estimate needless.
    if call.timing.recorded_at or (call.delivered_at and not attribution.has_transcript):
        _settle(session, changes, call)


def settle_recent(session: Session, changes: RowChanges) -> None:
    if not session.configured:
        return
    for call in map(changes.call, session.recent_calls):
        works_on = call.subagent in session.running
        if not (call.timing.settled or works_on) and _hooks_ran(call):
            _settle(session, changes, call)


def end_wait(session: Session, changes: RowChanges, event: events.HooksPassed) -> None:
    """Estimate the hooks that the client has just waited for."""
    client = agents.client(session.agent)
    if event.event == client.events.after_tool:
        _end_wait_after_call(session, changes, event.at)
        return
    if event.event == client.events.before_tool and client.traits.hooks_in_turn:
        _end_wait_before_calls(session, changes, event.at)
        return
    attribution = session.attribution
    if not _has_own_times(session, event.event):
        attribution.tells_going_on = True
    elif all(hook.type == "command" for hook in candidates.matching(session, event.event, None)):
        return
    wait = attribution.awaited
    if wait is None or wait.event != event.event or event.at < wait.since:
        return
    attribution.awaited = None
    if attribution.went_on_by and attribution.went_on_by < event.at:
        return
    if wait.event == client.events.prompt and session.turn and not session.turn.resumed_at:
        session.turn.held_until = event.at
        changes.save_turn(session.turn)
    attribution.last_gap = TurnGap(wait.event, wait.since, event.at)
    _settle_turn_gap(session, changes, attribution.last_gap)


def after_event(session: Session, call: Call) -> str:
    names = agents.client(session.agent).events
    if call.status == "failed" and not call.task:  # else it failed long after its launch
        return names.after_failure
    return names.after_tool


def _end_wait_before_calls(session: Session, changes: RowChanges, at: float) -> None:
    """The main agent's calls of one response have their hooks together, and only then begin."""
    for call in map(changes.call, session.recent_calls):
        was_waiting = (call.started_at or at) < at <= (call.ended_at or at)
        if not (was_waiting and call.hooked) or call.subagent or call.ran_from:
            continue
        call.ran_from = at
        if call.estimated and call.finished_at and not call.task:  # a hook has told of its end already
            call.duration_ms = max(call.finished_at - at, 0) * 1000


def _end_wait_after_call(session: Session, changes: RowChanges, at: float) -> None:
    has_subagents = any(actor.kind == "subagent" for actor in session.running.values())
    if has_subagents or not session.recent_calls:  # the record doesn't say whose call it follows
        return
    call = changes.call(session.recent_calls[-1])
    if call.finished_at and not call.timing.recorded_at:
        call.timing.recorded_at = at
        update(session, changes, call)


def _has_own_times(session: Session, event: str) -> bool:
    """Whether the transcript times every command of this event, silent ones too."""
    client = agents.client(session.agent)
    return event == client.events.stop and client.traits.records_failures


def _settle_turn_gap(session: Session, changes: RowChanges, wait: TurnGap) -> None:
    _withdraw(session, changes, wait.estimates)
    gap = Gap(wait.event, wait.start, wait.end)
    _estimate(session, changes, gap, _measured_in(session, wait), None, wait.estimates)


def _began_in(gap: TurnGap, run: HookRun) -> bool:
    began = run.at - (run.duration_ms or 0) / 1000
    latest = gap.end if run.duration_ms else gap.end + SAME_MOMENT
    return run.at >= gap.start - SAME_MOMENT and began <= latest and not run.background


def _measured_in(session: Session, gap: TurnGap) -> Measured:
    measured = {}
    for hook in session.hooks.values():
        for run in hook.recent:
            if run.event == gap.event and _began_in(gap, run):
                measured[hook.command] = run.duration_ms
    return measured


def _hooks_ran(call: Call) -> bool:
    return call.finished_at is not None or (call.status == "denied" and call.hooked)


def _add_to_call(session: Session, changes: RowChanges, hook: Hook, run: HookRun) -> None:
    names = agents.client(session.agent).events
    if not run.call or run.event not in names.tool_events:
        return
    call = changes.call_or_new(run.call)
    measured = call.timing.measured.setdefault(run.event, {})
    if run.background:
        measured[hook.command] = 0
    else:
        measured[hook.command] = None if run.estimated else run.duration_ms
    if call.timing.settled:
        _settle(session, changes, call)
    else:
        _sum_up(call, [])


def _adopt_early_runs(session: Session, changes: RowChanges, call: Call) -> None:
    """A quick hook is in the log before our own has told of the call."""
    names = agents.client(session.agent).events
    fired_at = call.finished_at or call.started_at
    if not fired_at:
        return
    fired = {names.after_tool, names.after_failure} if call.finished_at else {names.before_tool}
    for hook in list(session.hooks.values()):
        if not hook.recent:
            continue
        run = hook.recent[-1]
        if not run.call and run.event in fired and run.at > fired_at - SAME_MOMENT:
            run.call = call.id
            changes.save_run(hook, run)
            _add_to_call(session, changes, hook, run)


def _settle(session: Session, changes: RowChanges, call: Call) -> None:
    before = agents.client(session.agent).events.before_tool
    gaps = {before: _gap_before(call, before)}
    if call.finished_at is not None:
        after = after_event(session, call)
        gaps[after] = _gap_after(session, changes, call, after)
    _withdraw(session, changes, call.timing.estimates)
    if not silence.is_telling(session, call):  # an estimate would pass for a good run
        gaps.clear()
    estimated = []
    for event, gap in gaps.items():
        if not call.timing.silence_noted:
            silence.note_call(session, changes, event, call)
        if gap:
            measured = call.timing.measured.get(event, {})
            estimated += _estimate(session, changes, gap, measured, call, call.timing.estimates)
    call.timing.settled = True
    call.timing.silence_noted = call.timing.silence_noted or bool(gaps)
    _sum_up(call, estimated)


def _estimate(
    session: Session,
    changes: RowChanges,
    gap: Gap,
    measured: Measured,
    call: Call | None,
    made: list[Estimate],
) -> list[HookRun]:
    """Put a gap down to the hooks that no source timed, if those that were timed can't explain it."""
    call_id = call.id if call else ""
    measured = dict(measured)
    found = []
    untimed = []
    for configured in _untimed(session, gap.event, measured, call):
        if dated := _by_its_own_end(session, changes, gap, configured, call_id):
            measured[configured.command] = dated.run.duration_ms
            found.append(dated)
        else:
            untimed.append(configured)
    if untimed and not _is_explained(session, gap, measured, call):
        hook = known_hooks.for_any_of(session, changes, gap.event, untimed)
        run = _run_without_time(hook, call_id) if hook.command in measured else None
        if run:
            _give_time(changes, hook, run, gap.ms)
        else:
            estimate = events.HookRan(
                at=gap.end, event=gap.event, source="gap", call=call_id, duration_ms=gap.ms, outcome="unknown"
            )
            run = hook_runs.add(session, changes, hook, estimate)
        found.append(hook_runs.Recorded(hook, run))
    made += [Estimate(each.hook.number, each.run.number) for each in found]
    return [each.run for each in found]


def _untimed(session: Session, event: str, measured: Measured, call: Call | None) -> list[ConfiguredHook]:
    hooks = candidates.matching(session, event, call)
    if session.attribution.exact_timing or _has_own_times(session, event):  # both time only commands
        hooks = [hook for hook in hooks if hook.type != "command"]
    return [hook for hook in hooks if measured.get(hook.command) is None and not hook.obstacle]


def _by_its_own_end(
    session: Session, changes: RowChanges, gap: Gap, configured: ConfiguredHook, call: str
) -> hook_runs.Recorded | None:
    """The record of an HTTP hook's answer has no duration, but it is dated."""
    hook = session.hooks.get(hook_names.key_for(gap.event, configured.command))
    if hook is None or configured.type == "command":
        return None
    run = _run_without_time(hook, call)
    if run is None or run.exit_code is None or not gap.start < run.at <= gap.end + SAME_MOMENT:
        return None
    _give_time(changes, hook, run, (run.at - gap.start) * 1000)
    return hook_runs.Recorded(hook, run)


def _give_time(changes: RowChanges, hook: Hook, run: HookRun, ms: float) -> None:
    run.duration_ms = ms
    run.sources = ("gap", *run.sources)
    changes.save_run(hook, run)


def _is_explained(session: Session, gap: Gap, measured: Measured, call: Call | None) -> bool:
    traits = agents.client(session.agent).traits
    floor_ms = traits.gap_floor_ms if call else TURN_FLOOR_MS
    waited_ms = sum(filter(None, measured.values())) if traits.hooks_in_turn else _slowest(measured)
    return gap.ms <= waited_ms * _OVERHEAD + floor_ms


def _slowest(measured: Measured) -> float:
    return max(filter(None, measured.values()), default=0)


def _run_without_time(hook: Hook, call: str) -> HookRun | None:
    for run in reversed(hook.recent):
        if run.duration_ms is None and call in ("", run.call):
            return run
    return None


def _gap_before(call: Call, event: str) -> Gap | None:
    if call.timing.overlapped or call.timing.screened or not call.hooked:
        return None
    end = _end_of_hooks_before(call)
    return Gap(event, call.started_at, end) if call.started_at and end else None


def _end_of_hooks_before(call: Call) -> float | None:
    timing = call.timing
    was_asked = call.asked_at is not None or (call.guard and call.guard.decision == "ask")
    if was_asked:
        if timing.cleared_at is None:
            return None
        return min(timing.cleared_at, call.ran_from or timing.cleared_at)
    if call.status == "denied":
        was_by_a_hook = any(None in measured.values() for measured in timing.measured.values())
        return timing.recorded_at if was_by_a_hook else None
    return call.ran_from


def _gap_after(session: Session, changes: RowChanges, call: Call, event: str) -> Gap | None:
    start = call.finished_at
    if call.timing.overlapped or start is None:
        return None
    ends = [] if call.task else [call.timing.recorded_at]  # a later record may tell of its work
    if call.timing.batch == 1:
        ends.append(call.delivered_at)
    end = min((end for end in ends if end and end > start), default=None)
    if end is None:
        return None
    gap = Gap(event, start, end)
    return None if _holds_a_later_start(session, changes, call, gap) else gap


def _holds_a_later_start(session: Session, changes: RowChanges, call: Call, gap: Gap) -> bool:
    for id in reversed(session.recent_calls):
        if id == call.id:
            break
        if gap.start < (changes.call(id).started_at or 0) < gap.end:
            return True
    return False


def _withdraw(session: Session, changes: RowChanges, estimates: list[Estimate]) -> None:
    for estimate in estimates:
        hook = next((hook for hook in session.hooks.values() if hook.number == estimate.hook), None)
        if hook is None:
            continue
        for run in hook.recent:
            if run.number == estimate.run and run.estimated:
                _withdraw_run(session, changes, hook, run)
                break
    estimates.clear()


def _withdraw_run(session: Session, changes: RowChanges, hook: Hook, run: HookRun) -> None:
    if len(run.sources) > 1:  # only its time was estimated
        run.duration_ms = None
        run.sources = run.sources[1:]
        changes.save_run(hook, run)
        return
    hook.recent.remove(run)
    changes.runs[run.number] = None
    changes.save_hook(hook)
    known_hooks.forget_if_unused(session, changes, hook)


def _sum_up(call: Call, estimated: list[HookRun]) -> None:
    slowest = {event: _slowest(measured) for event, measured in call.timing.measured.items()}
    for run in estimated:
        slowest[run.event] = max(run.duration_ms or 0, slowest.get(run.event, 0))
    call.hook_ms = sum(slowest.values())
    call.hook_estimated = bool(estimated)
