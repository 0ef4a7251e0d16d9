"""Actors: when each subagent, background command and nested agent begins and ends, and how."""

from hud import events
from hud.events import ActorKind, CallStatus
from hud.state import calls, repeats
from hud.state.changes import RowChanges
from hud.state.model import Actor, Call, Session

MAX_RUNNING = 100  # a client may never tell of an end


def find_or_new(session: Session, changes: RowChanges, id: str) -> Actor:
    return changes.find_actor(session, id) or changes.save_actor(Actor(id))


def running_of_kind(session: Session, kind: ActorKind) -> list[Actor]:
    return [actor for actor in session.running.values() if actor.kind == kind]


def duration_ms(actor: Actor) -> float | None:
    """None while it runs, and where nothing told when it began or ended."""
    if actor.started_at is None or actor.ended_at is None or actor.status == "unknown":
        return None
    return max(actor.ended_at - actor.started_at, 0) * 1000


def begin(session: Session, changes: RowChanges, actor: Actor, at: float | None) -> None:
    """Give it its place in the session. News of its end may have come first."""
    if at is not None:
        actor.started_at = min(at, actor.started_at or at)
    changes.save_actor(actor)
    if actor.number:
        return
    session.actors += 1
    actor.number = session.actors
    actor.turn = actor.turn or session.turn_number
    if actor.status == "running":
        _add_to_running(session, changes, actor)


def resume(session: Session, changes: RowChanges, actor: Actor, at: float) -> None:
    """A subagent that has stopped goes on, at a message or because its own background work has ended."""
    if actor.ended_at is None or at <= actor.ended_at:
        return
    actor.status = "running"
    actor.certainty = 0
    actor.ended_at = None
    actor.resumed_at = at
    _add_to_running(session, changes, actor)
    send_to_background(session, changes, actor)


def send_to_background(session: Session, changes: RowChanges, actor: Actor) -> None:
    """From now on the call that launched it runs for as long as it does."""
    actor.background = True
    changes.save_actor(actor)
    if actor.call:
        changes.call(actor.call).task = actor.id
        _update_launcher(session, changes, actor)


def end(
    session: Session, changes: RowChanges, actor: Actor, status: CallStatus, certainty: int, at: float
) -> None:
    if at < actor.resumed_at:  # late news of an earlier stop
        return
    if status in ("unknown", "running"):
        status = "interrupted" if actor.cut_short else "unknown"
        certainty = 0
    if certainty > actor.certainty or actor.status == "running":
        actor.status = status
        actor.certainty = certainty
    actor.ended_at = min(at, actor.ended_at or at)
    changes.save_actor(actor)
    session.running.pop(actor.id, None)
    _update_launcher(session, changes, actor)
    if actor.kind == "subagent" and actor.number:
        _clear_up_after(session, changes, actor, at)


def stop_subagent(session: Session, changes: RowChanges, event: events.SubagentStopped) -> None:
    if event.id:
        actor = find_or_new(session, changes, event.id)
        _take_reply(actor, event.reply, event.at)
        end(session, changes, actor, event.status, calls.RECORDED, event.at)


def end_work(session: Session, changes: RowChanges, event: events.WorkEnded) -> None:
    launcher = changes.find_call(event.call) if event.call else None
    id = event.id or (launcher and (launcher.task or launcher.spawned))
    if not id:
        return
    actor = find_or_new(session, changes, id)
    if actor.ended_at is None or event.at < actor.ended_at:
        # A hook hears of a command's end only once the agent is free to be told.
        actor.estimated = not event.from_transcript and actor.kind != "agent"
    if event.exit_code is not None:
        actor.exit_code = event.exit_code
    _take_reply(actor, event.reply, event.at)
    end(session, changes, actor, event.status, calls.STATED, event.at)


def follow_list(session: Session, changes: RowChanges, event: events.WorkListed) -> None:
    """The client's own list makes up for any start or end that went untold."""
    listed = {work.id for work in event.running}
    for actor in list(session.running.values()):
        is_older = (actor.started_at or 0) <= event.at
        is_awaited = not actor.background and actor.parent in listed  # the list has only background work
        if actor.id not in listed and actor.kind != "agent" and is_older and not is_awaited:
            actor.estimated = True
            end(session, changes, actor, "unknown", calls.INFERRED, event.at)
    for work in event.running[:MAX_RUNNING]:
        actor = find_or_new(session, changes, work.id)
        if not actor.number:
            actor.kind = work.kind
            begin(session, changes, actor, None)
        actor.role = actor.role or work.role
        actor.title = actor.title or work.title
        if actor.status == "running":
            send_to_background(session, changes, actor)


def end_with_launchers(session: Session, changes: RowChanges, at: float) -> None:
    """A subagent in the foreground lasts no longer than the call that waits for it."""
    for actor in running_of_kind(session, "subagent"):
        if actor.background or not actor.call:
            continue
        launcher = changes.call(actor.call)
        if launcher.status != "running":
            end(session, changes, actor, launcher.status, launcher.certainty, launcher.ended_at or at)


def abandon(session: Session, changes: RowChanges, at: float) -> None:
    for actor in list(session.running.values()):
        end(session, changes, actor, "unknown", calls.INFERRED, max(at, actor.resumed_at))


def note_call(session: Session, changes: RowChanges, call: Call, at: float) -> None:
    """A hook has told of a subagent's new call, so that subagent is at work."""
    actor = find_or_new(session, changes, call.subagent)
    begin(session, changes, actor, at)
    if actor.status in ("ok", "unknown"):  # one that was stopped may have got this call out just before
        resume(session, changes, actor, at)


def note_context(session: Session, changes: RowChanges, subagent: str, tokens: int | None) -> None:
    actor = find_or_new(session, changes, subagent)
    actor.context = tokens
    changes.save_actor(actor)


def _take_reply(actor: Actor, reply: str, at: float) -> None:
    if reply and at >= actor.resumed_at:
        actor.reply = reply


def _add_to_running(session: Session, changes: RowChanges, actor: Actor) -> None:
    session.running[actor.id] = actor
    if len(session.running) > MAX_RUNNING:
        oldest = next(iter(session.running.values()))
        end(session, changes, oldest, "unknown", calls.INFERRED, max(session.updated_at, oldest.resumed_at))


def _update_launcher(session: Session, changes: RowChanges, actor: Actor) -> None:
    call = changes.find_call(actor.call) if actor.call else None
    if call is None or call.task != actor.id:
        return
    has_news = call.status != actor.status
    call.status = actor.status
    call.certainty = actor.certainty
    call.ended_at = actor.ended_at
    call.exit_code = actor.exit_code
    if not call.timed:
        call.duration_ms = duration_ms(actor)
        call.estimated = actor.estimated and call.duration_ms is not None
    if call.id in session.open_calls:
        session.open_calls.remove(call.id)
    if has_news:
        repeats.count(session, call)


def _clear_up_after(session: Session, changes: RowChanges, subagent: Actor, at: float) -> None:
    fate: CallStatus = "interrupted" if subagent.status == "interrupted" else "unknown"
    for call in calls.open_calls(session, changes):
        if call.subagent == subagent.id:
            calls.close(session, call, fate, calls.INFERRED, at)
    session.repeats.pop(subagent.id, None)
    if session.question and session.question.subagent == subagent.id:
        session.question = None
    turn = changes.turn(session, subagent.turn)
    if turn and subagent.background and subagent.status != "unknown":
        turn.worked_until = max(subagent.ended_at or at, turn.worked_until)
        changes.save_turn(turn)
