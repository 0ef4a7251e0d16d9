"""Estimates for hooks that no source timed, from the gaps between our own events and the client's records.

The hooks of one event start together, ours among them. So the time from our before-tool event until the tool
ran is the slowest before-tool hook, and the time from our after-tool event until delivery the slowest after.
"""

from itertools import takewhile

from hud import events
from hud.agents import part
from hud.agents.traits import traits_of
from hud.state import hook_runs, suspects
from hud.state.model import Call, Hook, HookRun, Ledger, Session

TURN_FLOOR_MS = 500  # a client does more around a prompt than around a call

Gap = tuple[float, float]


def record_run(session: Session, ledger: Ledger, event: events.HookRan) -> None:
    """Record a run, and let it replace what was estimated for its call."""
    for identified in suspects.identify(session, ledger, event):
        if recorded := hook_runs.record(session, ledger, identified):
            _add_to_call(session, ledger, *recorded)


def update(session: Session, ledger: Ledger, call: Call) -> None:
    """Follow a call that has just started, finished or been delivered."""
    if session.exact_timing:
        _adopt_early_runs(session, ledger, call)
    if not session.configured or not _hooks_ran(call):
        return
    # Wait for the transcript, if there is one: a record there would make an estimate needless.
    if call.recorded_at or (call.delivered_at and not session.has_transcript):
        _settle(session, ledger, call)


def settle_recent(session: Session, ledger: Ledger) -> None:
    for id in session.recent_calls if session.configured else ():
        if not (call := ledger.calls[id]).settled and _hooks_ran(call):
            _settle(session, ledger, call)


def end_wait(session: Session, ledger: Ledger, event: events.HooksPassed) -> None:
    """Estimate the hooks that the client has just waited for."""
    if event.event == traits_of(session.agent).after_tool:
        call = ledger.calls[session.recent_calls[-1]] if session.recent_calls else None
        if call and call.finished_at and not call.recorded_at:
            call.recorded_at = event.at
            update(session, ledger, call)
        return
    session.tells_going_on, wait = True, session.awaited
    if wait is None or wait.event != event.event or event.at < wait.since:
        return
    session.awaited = None
    if event.at > (session.went_on_by or event.at):
        return
    measured = {
        hook.command: run.duration_ms
        for hook in session.hooks.values()
        for run in hook.recent
        if run.event == wait.event and run.at >= wait.since - suspects.SAME_MOMENT
    }
    _estimate(session, ledger, wait.event, (wait.since, event.at), measured, None)


def note_silent_turn(session: Session) -> None:
    """A hook that runs in every turn and left no record in this one has run well."""
    traits, rules = traits_of(session.agent), part(session.agent, "rules")
    number = session.turn.number if session.turn else 0
    every_turn = {traits.prompt, traits.stop, *rules.PER_CALL, *rules.PER_CHUNK}
    every_turn -= {traits.before_tool, traits.after_tool, traits.after_failure}
    for hook in session.hooks.values():
        last_over = number - (hook.event == traits.stop)  # this turn's stop hooks still run
        if hook.event in every_turn and hook.recent and hook.recent[-1].turn < last_over:
            _note_silence(session, hook, last_over)


def _hooks_ran(call: Call) -> bool:
    return call.finished_at is not None or (call.status == "denied" and call.started_at is not None)


def _add_to_call(session: Session, ledger: Ledger, hook: Hook, run: HookRun) -> None:
    traits = traits_of(session.agent)
    if not run.call or run.event not in (traits.before_tool, traits.after_tool, traits.after_failure):
        return
    call = ledger.calls.get(run.call) or ledger.calls.setdefault(run.call, Call(run.call))
    others = tuple(entry for entry in call.measured if entry[:2] != (run.event, hook.command))
    call.measured = (*others, (run.event, hook.command, None if run.estimated else run.duration_ms))
    if call.settled:
        _settle(session, ledger, call)
    else:
        _sum_up(call, [])


def _adopt_early_runs(session: Session, ledger: Ledger, call: Call) -> None:
    """A quick hook is in the log before our own has told of the call."""
    traits = traits_of(session.agent)
    moment = call.finished_at or call.started_at
    names = (traits.after_tool, traits.after_failure) if call.finished_at else (traits.before_tool,)
    for hook in list(session.hooks.values()) if moment else ():
        run = hook.recent[-1] if hook.recent else None
        if moment and run and not run.call and run.event in names and run.at > moment - suspects.SAME_MOMENT:
            run.call, ledger.runs[run.number] = call.id, run
            _add_to_call(session, ledger, hook, run)


def _settle(session: Session, ledger: Ledger, call: Call) -> None:
    first_time, call.settled = not call.settled, True
    _withdraw(session, ledger, call)
    traits = traits_of(session.agent)
    gaps = {traits.before_tool: _gap_before(call)}
    if call.finished_at is not None:
        after = traits.after_failure if call.status == "failed" else traits.after_tool
        gaps[after] = _gap_after(session, ledger, call)
    estimated = []
    for event, gap in gaps.items():
        measured = {command: ms for name, command, ms in call.measured if name == event}
        if first_time:
            _note_silent_pass(session, event, call, measured)
        if gap and (run := _estimate(session, ledger, event, gap, measured, call)):
            estimated.append((event, run.duration_ms or 0))
    _sum_up(call, estimated)


def _estimate(
    session: Session,
    ledger: Ledger,
    event: str,
    gap: Gap,
    measured: dict[str, float | None],
    call: Call | None,
) -> HookRun | None:
    """Put a gap down to the hooks that no source timed, if those that were timed can't explain it."""
    gap_ms, longest = (gap[1] - gap[0]) * 1000, max((ms or 0 for ms in measured.values()), default=0)
    floor_ms = traits_of(session.agent).gap_floor_ms if call else TURN_FLOOR_MS
    if session.exact_timing or gap_ms <= longest * 1.1 + floor_ms:
        return None
    hooks = suspects.matching(session, event, call)
    if not (untimed := [hook for hook in hooks if measured.get(hook.command) is None and not hook.obstacle]):
        return None
    hook = suspects.one_or_group(session, event, untimed)
    recorded = [run for run in hook.recent if run.duration_ms is None and (not call or run.call == call.id)]
    if hook.command in measured and recorded:  # its record has no time
        run = recorded[-1]
        run.duration_ms, run.sources, ledger.runs[run.number] = gap_ms, ("gap", *run.sources), run
    else:
        ran = events.HookRan(at=gap[1], event=event, source="gap", duration_ms=gap_ms, outcome="unknown")
        ran.call = call.id if call else ""
        run = hook_runs.add(session, ledger, hook, ran)
    if call:
        call.estimates += ((hook_runs.key_of(hook), run.number),)
    return run


def _gap_before(call: Call) -> Gap | None:
    if call.confounded or call.screened or call.started_at is None:
        return None
    if call.asked_at is not None or (call.guard and call.guard.decision == "ask"):
        end = call.cleared_at and min(call.cleared_at, call.ran_from or call.cleared_at)
    elif call.status == "denied":  # by a hook: a user's refusal has no record of a run
        end = call.recorded_at if any(ms is None for _, _, ms in call.measured) else None
    else:
        end = call.ran_from
    return (call.started_at, end) if end else None


def _gap_after(session: Session, ledger: Ledger, call: Call) -> Gap | None:
    start = call.finished_at
    if call.confounded or start is None:
        return None
    ends = [call.recorded_at, call.delivered_at if call.batch == 1 else None]
    end = min((end for end in ends if end and end > start), default=None)
    later = takewhile(lambda id: id != call.id, reversed(session.recent_calls))
    if end is None or any(start < (ledger.calls[id].started_at or 0) < end for id in later):
        return None
    return start, end


def _note_silent_pass(session: Session, event: str, call: Call, measured: dict[str, float | None]) -> None:
    known = [hook for hook in session.hooks.values() if hook.event == event and hook.command not in measured]
    ran = {hook.command for hook in suspects.matching(session, event, call)} if known else set()
    for hook in known:
        if ran.issuperset(hook.candidates or [hook.command]):
            _note_silence(session, hook, call.turn)


def _note_silence(session: Session, hook: Hook, turn: int) -> None:
    if hook.candidates or not (session.exact_timing or hook.own):  # the others have a record of every run
        hook.silent_passes, hook.silent_turn = hook.silent_passes + 1, turn


def _withdraw(session: Session, ledger: Ledger, call: Call) -> None:
    for key, number in call.estimates:
        hook = session.hooks.get(key)
        run = next((run for run in hook.recent if run.number == number), None) if hook else None
        if hook is None or run is None or not run.estimated:
            continue
        if len(run.sources) > 1:
            run.duration_ms, run.sources, ledger.runs[number] = None, run.sources[1:], run
            continue
        hook.recent.remove(run)
        ledger.runs[number] = None
        if not hook.recent and not hook.older.runs:
            del session.hooks[key]
    call.estimates = ()


def _sum_up(call: Call, estimated: list[tuple[str, float]]) -> None:
    slowest: dict[str, float] = {}
    for event, ms in [*((event, ms or 0) for event, _, ms in call.measured), *estimated]:
        slowest[event] = max(ms, slowest.get(event, 0))
    call.hook_ms, call.hook_estimated = sum(slowest.values()), bool(estimated)
