"""Whether the user is needed, and what goes on if not."""

from hud import agents, events
from hud.state import actors, context, permissions
from hud.state.changes import RowChanges
from hud.state.model import Phase, Session, Status

_SIGNS_OF_WORK = (
    events.PromptSubmitted,
    events.TurnEnded,
    events.ToolEvent,
    events.TokensUsed,
    events.SubagentStarted,
    events.SubagentStopped,
    events.WaitEnded,
    events.CompactionStarted,
    events.Compacted,
    events.HookStarted,
    events.HookRan,
)
_ENDS_OF_COMPACTION = (events.CompactionEnded, events.TurnEnded, events.SessionStarted, events.SessionEnded)
_MAIN_AGENTS_WORK = (events.Compacted, events.ToolStarted, events.TokensUsed)


def update(session: Session, changes: RowChanges, event: events.Event) -> None:
    """Call after the event is applied."""
    if event.at > session.active_at and isinstance(event, _SIGNS_OF_WORK):
        session.active_at = event.at
    if session.compacting_since and event.at > session.compacting_since and _ends_compaction(event):
        session.compacting_since = None
    session.wants = permissions.oldest_want(session, changes)
    work_since = _work_since(session)
    status = _status(session, is_at_work=work_since is not None)
    if status == "waiting" and session.wants:
        session.status_since = session.wants.since
    elif status == "working" and work_since is not None:
        session.status_since = work_since
    elif status != session.status or not session.status_since:
        session.status_since = event.at
    session.status = status
    session.phase = _phase(session)


def start_compaction(session: Session, changes: RowChanges, event: events.CompactionStarted) -> None:
    if event.if_full and not _is_full(session):
        return
    if event.at > session.compacted_at:  # else the record of its end came first
        session.compacting_since = event.at


def note_seen(session: Session, changes: RowChanges, event: events.ReplySeen) -> None:
    session.seen_at = max(event.at, session.seen_at)


def _is_full(session: Session) -> bool:
    limit = context.limit(session)
    return limit is not None and (session.context or 0) >= limit


def _ends_compaction(event: events.Event) -> bool:
    if isinstance(event, events.StatusSeen):
        return event.status == "idle"
    if isinstance(event, _MAIN_AGENTS_WORK):
        return not event.subagent
    return isinstance(event, _ENDS_OF_COMPACTION)


def _work_since(session: Session) -> float | None:
    """None if no agent works. A background command doesn't count: it may never end."""
    turn = session.turn
    starts = []
    if turn and (turn.is_open or _runs_stop_hooks(session)):
        starts.append(turn.resumed_at or turn.started_at)
    if turn is None and session.sources.told_busy:  # with subagents that have outlived /clear
        starts.append(max(session.sources.status_told_at, session.started_at))
    if session.compacting_since:
        starts.append(session.compacting_since)
    for actor in actors.running_of_kind(session, "subagent"):
        starts.append(actor.resumed_at or actor.started_at or session.status_since)
    return min(starts, default=None)


def _runs_stop_hooks(session: Session) -> bool:
    if not session.running_hooks:
        return False
    stop = agents.client(session.agent).events.stop
    return any(hook.event == stop for hook in session.running_hooks.values())


def _status(session: Session, is_at_work: bool) -> Status:
    if session.ended:
        return "ended"
    if session.wants:
        return "waiting"
    if is_at_work:
        return "working"
    if session.turn and session.turn.outcome in ("interrupted", "refused"):
        return "interrupted"
    return "idle"


def _phase(session: Session) -> Phase:
    if session.status == "working" and session.compacting_since:
        return "compacting"
    if session.status == "working" and _runs_stop_hooks(session):
        return "stop_hooks"
    if session.status != "idle" or session.turn is None:
        return ""
    if session.turn.outcome == "error":
        return "api_error"
    if session.turn.outcome == "done" and session.stopped_at > session.seen_at:
        return "unseen"
    return ""
