"""Estimates for silent hooks, from the gaps between our own events.

The hooks of one event start together, ours among them. So the time from our before-tool event until the tool
ran is the slowest before-tool hook, and the time from our after-tool event until delivery the slowest after.
"""

from hud import events
from hud.agents import part
from hud.agents.traits import traits_of
from hud.base import own_hooks
from hud.events import ConfiguredHook
from hud.state import hook_runs
from hud.state.model import Call, Hook, HookRun, Ledger, RunningHook, Session

SAME_MOMENT = 0.3  # seconds between the starts of one event's hooks


def record_run(session: Session, ledger: Ledger, event: events.HookRan) -> None:
    """Record a measured run, and let it replace what was estimated for its call."""
    if (recorded := hook_runs.record(session, ledger, event)) is None:
        return
    hook, run = recorded
    traits = traits_of(session.agent)
    if run.event not in (traits.before_tool, traits.after_tool, traits.after_failure):
        return
    if not run.call and (nearest := _call_around(session, ledger, run, run.event == traits.before_tool)):
        run.call = nearest.id
    if run.call:
        call = ledger.calls.get(run.call) or ledger.calls.setdefault(run.call, Call(run.call))
        call.measured += ((run.event, hook.command, run.duration_ms or 0),)
        if call.settled:
            _settle(session, ledger, call)
        else:
            _sum_up(call, [])


def update(session: Session, ledger: Ledger, call: Call) -> None:
    """Follow a call that has just finished or been delivered."""
    if not session.configured or call.finished_at is None:
        return
    traits = traits_of(session.agent)
    if traits.reports_delivery and call.delivered_at is None:
        event = traits.after_failure if call.status == "failed" else traits.after_tool
        if not (call.confounded or session.open_calls) and (hooks := _matching(session, event, call)):
            names = " or ".join(hook.name or hook_runs.short_name(hook.command) for hook in hooks)
            session.running_hooks["gap"] = RunningHook(
                names, event, call.finished_at, call.id, estimated=True
            )
        return
    session.running_hooks.pop("gap", None)
    # Wait for the transcript, if there is one: a record there would make an estimate needless.
    if call.delivered_at is not None and (call.recorded or not session.has_transcript):
        _settle(session, ledger, call)


def settle_recent(session: Session, ledger: Ledger) -> None:
    session.running_hooks.pop("gap", None)
    for id in session.recent_calls if session.configured else ():
        if not (call := ledger.calls[id]).settled and call.finished_at is not None:
            _settle(session, ledger, call)


def note_silent_prompt_hooks(session: Session) -> None:
    traits, turn = traits_of(session.agent), session.turn
    for hook in session.hooks.values() if traits.records_failures and turn else ():
        if turn and hook.event == traits.prompt and hook.recent and hook.recent[-1].turn < turn.number:
            _note_silence(hook, turn.number)


def _settle(session: Session, ledger: Ledger, call: Call) -> None:
    first_time, call.settled = not call.settled, True
    _withdraw(session, ledger, call)
    traits = traits_of(session.agent)
    after = traits.after_failure if call.status == "failed" else traits.after_tool
    estimated = []
    for event, span in ((traits.before_tool, _span_before(call)), (after, _span_after(call))):
        measured = {command: ms for name, command, ms in call.measured if name == event}
        silent = [hook for hook in _matching(session, event, call) if hook.command not in measured]
        if not silent or session.exact_timing or traits.gap_floor_ms is None:
            continue
        for configured in silent if first_time and traits.records_failures else ():
            if hook := session.hooks.get(f"{event} {configured.command}"):
                _note_silence(hook, call.turn)
        if span is None:
            continue
        gap_ms = (span[1] - span[0]) * 1000
        if gap_ms > max(measured.values(), default=0) * 1.1 + traits.gap_floor_ms:
            hook = _suspect(session, event, silent)
            ran = events.HookRan(
                at=span[1], event=event, source="gap", call=call.id, duration_ms=gap_ms, outcome="unknown"
            )
            call.estimates += ((hook_runs.key_of(hook), hook_runs.add(session, ledger, hook, ran).number),)
            estimated.append((event, gap_ms))
        elif first_time and (group := session.hooks.get(f"{event} {_group_command(silent)}")):
            _note_silence(group, call.turn)
    _sum_up(call, estimated)


def _span_before(call: Call) -> tuple[float, float] | None:
    if call.confounded or call.asked_at is not None or (call.guard and call.guard.decision == "ask"):
        return None
    if call.started_at is None or call.ran_from is None:
        return None
    return call.started_at, call.ran_from


def _span_after(call: Call) -> tuple[float, float] | None:
    if call.confounded or call.batch != 1 or call.finished_at is None or call.delivered_at is None:
        return None
    return call.finished_at, call.delivered_at


def _matching(session: Session, event: str, call: Call) -> list[ConfiguredHook]:
    """Other people's hooks that the client waits for at this event of this call."""
    matches = part(session.agent, "rules").matches
    found = {
        hook.command: hook
        for hook in session.configured
        if hook.event == event
        and not (hook.disabled or hook.background or own_hooks.name_of(hook.command))
        and matches(hook.matcher, call.name)
    }
    return list(found.values())


def _group_command(hooks: list[ConfiguredHook]) -> str:
    return " or ".join(hook.command for hook in hooks)


def _suspect(session: Session, event: str, silent: list[ConfiguredHook]) -> Hook:
    hook = hook_runs.hook_for(session, _group_command(silent), event)
    if len(silent) > 1:
        hook.candidates = tuple(one.command for one in silent)
        hook.name = " or ".join(one.name or hook_runs.short_name(one.command) for one in silent)
        hook.source_file = ", ".join(dict.fromkeys(one.source for one in silent))
    return hook


def _note_silence(hook: Hook, turn: int) -> None:
    hook.silent_passes, hook.silent_turn = hook.silent_passes + 1, turn


def _withdraw(session: Session, ledger: Ledger, call: Call) -> None:
    for key, number in call.estimates:
        hook = session.hooks.get(key)
        if hook and any(run.number == number for run in hook.recent):
            hook.recent = [run for run in hook.recent if run.number != number]
            ledger.runs[number] = None
            if not hook.recent and not hook.older.runs:
                del session.hooks[key]
    call.estimates = ()


def _sum_up(call: Call, estimated: list[tuple[str, float]]) -> None:
    slowest: dict[str, float] = {}
    for event, ms in [*((event, ms) for event, _, ms in call.measured), *estimated]:
        slowest[event] = max(ms, slowest.get(event, 0))
    call.hook_ms, call.hook_estimated = sum(slowest.values()), bool(estimated)


def _call_around(session: Session, ledger: Ledger, run: HookRun, before: bool) -> Call | None:
    """A log names no call, but its hook started when ours did."""
    began = run.at - (run.duration_ms or 0) / 1000
    distances = []
    for call in map(ledger.calls.__getitem__, session.recent_calls):
        moment = call.started_at if before else call.finished_at
        if moment is not None and abs(moment - began) < SAME_MOMENT:
            distances.append((abs(moment - began), call.number, call))
    return min(distances)[2] if distances else None
