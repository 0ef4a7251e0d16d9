"""A hook that should have run and left no record has run well, so its alarm may clear."""

from hud import agents
from hud.state.attribution import candidates
from hud.state.attribution.model import Hook
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

PASSES_TO_RECOVER = 10


def has_recovered(hook: Hook) -> bool:
    """Silence is only inferred, so it takes a later turn or many calls, where one good record is enough."""
    return hook.silent_turn > hook.recent[-1].turn or hook.silent_passes >= PASSES_TO_RECOVER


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
        if hook.event == names.stop:  # this turn's still run
            last_over -= 1
        if hook.event in every_turn and hook.recent and hook.recent[-1].turn < last_over:
            _note(session, changes, hook, last_over)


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
