"""Which subagents run, and which call launched each."""

from hud import events
from hud.state import calls, pairing
from hud.state.changes import RowChanges
from hud.state.model import Call, Session

MAX_RUNNING = 64  # a client may never tell of a subagent's end, and all that is lost is its type's name


def start(session: Session, changes: RowChanges, event: events.SubagentStarted) -> None:
    session.subagents[event.id] = event.role
    if len(session.subagents) > MAX_RUNNING:
        del session.subagents[next(iter(session.subagents))]
    launchers = [call for call in pairing.latest_first(session, changes) if call.kind == "agent"]
    if any(call.spawned == event.id for call in launchers):
        return
    if launcher := _likeliest_launcher(launchers, event.role):
        launcher.spawned = event.id


def stop(session: Session, changes: RowChanges, event: events.SubagentStopped) -> None:
    session.subagents.pop(event.id, None)
    for call in calls.open_calls(session, changes):
        if event.id and call.subagent == event.id:
            calls.close(session, call, "unknown", calls.INFERRED, event.at)


def _likeliest_launcher(latest_first: list[Call], role: str) -> Call | None:
    """The oldest that still runs, preferably one that names the role; else the latest."""
    free = [call for call in latest_first if not call.spawned]
    running = [call for call in reversed(free) if call.status == "running"]
    naming_role = [call for call in running if call.summary.startswith(f"{role}:")]
    return next(iter(naming_role or running or free), None)
