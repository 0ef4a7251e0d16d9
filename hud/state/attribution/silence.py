"""A hook that should have run and left no record has run well, so its alarm may clear."""

from hud import agents
from hud.state.attribution import candidates
from hud.state.attribution.model import Hook
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

PASSES_TO_RECOVER = 10


def has_recovered(hook: Hook) -> bool:
    """Silence is only inferred, so it takes a later turn or many calls, where one good record is enough."""
    return hook.silent_turn > hook.ran_after or hook.silent_passes >= PASSES_TO_RECOVER


def note_turn(session: Session, changes: RowChanges) -> None:
    """At the end of a turn, for the hooks that run in every one."""
    if not session.hooks:
        return
    client = agents.client(session.agent)
    names = client.events
    every_turn = {names.prompt, names.stop, *client.rules.per_call_events, *client.rules.per_chunk_events}
    every_turn -= set(names.tool_events)
    for hook in session.hooks.values():
        last_over = session.turn_number
        if hook.event == names.stop:  # this turn's still run, and an interrupted turn has none
            last_over = session.attribution.stopped_turn
        if hook.event in every_turn and hook.recent and hook.ran_after < last_over:
            _note(session, changes, hook, last_over)


def is_telling(session: Session, call: Call) -> bool:
    """Whether a failure of this call's hooks would be on record. Esc, a "no" or a kill discards that."""
    if call.status == "interrupted" or (call.status == "denied" and call.asked_at is not None):
        return False
    if call.timing.recorded_at or not agents.client(session.agent).traits.records_failures:
        return True
    if call.subagent and session.attribution.has_transcript:  # its own may not have been read
        return False
    return call.delivered_at is not None or call.status == "denied"


def note_call(session: Session, changes: RowChanges, event: str, call: Call) -> None:
    recorded = call.timing.measured.get(event, {})
    silent = [hook for hook in session.hooks.values() if hook.event == event and hook.command not in recorded]
    if not silent:
        return
    expected = {hook.command for hook in candidates.matching(session, event, call)}
    for hook in silent:
        if expected.issuperset(hook.candidates or [hook.command]):
            _note(session, changes, hook, call.turn)


def _note(session: Session, changes: RowChanges, hook: Hook, turn: int) -> None:
    has_every_record = not hook.candidates and (session.attribution.exact_timing or hook.own)
    if has_every_record or not hook.recent or has_recovered(hook):
        return
    hook.silent_passes += 1
    hook.silent_turn = turn
    changes.save_hook(hook)
