"""Which call an event is about, for a client whose hooks give no ids: name and summary must tell.

Where such hooks don't say whose a call is, that is guessed, until a transcript shows who asked for it.
"""

from hud import agents, events
from hud.state.changes import RowChanges
from hud.state.model import Actor, Call, Session

MAX_UNPAIRED = 200
_MADE_UP = "#"  # begins such an id
_SUBAGENT_START = 10  # seconds from its launch until its first message
_RECORDING_DELAY = 1  # seconds from the end of a call until its record, if the same agent made it


def latest_first(session: Session, changes: RowChanges) -> list[Call]:
    """The calls that are open or recent."""
    ids = {*session.open_calls, *session.recent_calls}
    return sorted(map(changes.call, ids), key=lambda call: call.number, reverse=True)


def clients_id(call: Call) -> str:
    """Empty if it has only the one that we made up."""
    if call.id.startswith(_MADE_UP):
        return call.key
    return call.id


def await_hooks(session: Session, call: Call) -> None:
    call.key = call.id
    session.sources.unheard_calls.append(call.id)
    del session.sources.unheard_calls[:-MAX_UNPAIRED]


def announce(session: Session, changes: RowChanges, call: Call, at: float) -> None:
    """A transcript has the request for a call that hooks will tell of."""
    if at < session.sources.heard_until and _has_subagents(session, call):
        changes.out_of_order = True  # its hook may have come already, and been guessed at
    session.sources.announced_calls.append(call.id)
    del session.sources.announced_calls[:-MAX_UNPAIRED]


def settle_owner(session: Session, changes: RowChanges, call: Call) -> None:
    """Give a call that begins to the agent that has asked for one like it."""
    announced = session.sources.announced_calls
    turn_began = session.turn.started_at if session.turn else 0
    for request in map(changes.call, announced):
        is_alike = request.name == call.name and request.summary == call.summary
        if (
            is_alike
            and _may_be_of(session, call, request.subagent)
            and (request.started_at or 0) >= turn_began
        ):
            announced.remove(request.id)
            call.key = request.id
            owner = changes.find_actor(session, request.subagent)
            if owner and owner.number:
                _name_owner(call, owner)
            elif not request.subagent:
                _name_owner(call, None)
            return


def launcher_of(session: Session, changes: RowChanges, event: events.SubagentStarted) -> Call | None:
    """The oldest open call whose subagent is not known yet, preferably one that gave it this task."""
    running = map(changes.call, session.open_calls)
    free = [call for call in running if call.kind == "agent" and not _is_taken(session, changes, call)]
    task = event.title.removesuffix("…")
    same_task = [call for call in free if call.detail.endswith(f"={task}")]
    same_start = [call for call in free if task in call.detail]
    quoted = [call for call in free if _task_of(call) in " ".join(task.split())]
    return next(iter(same_task or same_start or quoted or free), None)


def is_subagents_task(session: Session, event: events.PromptSubmitted) -> bool:
    """A subagent that shares the session's transcript begins with what looks like a prompt."""
    if not (event.from_transcript and session.turn and session.turn.hooked):
        return False
    return any(
        actor.id == actor.call and 0 <= event.at - (actor.started_at or 0) < _SUBAGENT_START
        for actor in session.running.values()
    )


def for_start(session: Session, changes: RowChanges, event: events.ToolStarted) -> Call:
    unheard = session.sources.unheard_calls
    for call in map(changes.call, unheard):
        is_alike = _looks_like(call, event) and _may_be_of(session, call, event.subagent)
        if is_alike and _may_be_heard_yet(session, call):
            unheard.remove(call.id)
            return call
    return _new_call(session, changes)


def for_finish(session: Session, changes: RowChanges, event: events.ToolFinished) -> Call:
    """The oldest open call that looks the same; a hook may have changed its input, or the turn closed it."""
    own = [
        call for call in map(changes.call, session.open_calls) if _may_be_of(session, call, event.subagent)
    ]
    running = [call for call in own if call.name == event.name]
    for call in running:
        if call.summary == event.summary:
            return call
    for call in latest_first(session, changes):
        if call.finished_at is None and call.status != "denied" and _looks_like(call, event):
            return call
    return running[0] if running else _new_call(session, changes)


def for_record(session: Session, changes: RowChanges, event: events.ToolDelivered) -> Call | None:
    """The call that a transcript's result is of. None if it is no news."""
    recorded = changes.call_or_new(event.key)
    if recorded.timing.recorded_at is not None:
        return None  # the transcript repeats a message whenever it adds to it
    if recorded.number:
        return recorded
    if event.key in session.sources.announced_calls:
        session.sources.announced_calls.remove(event.key)
    recorded.timing.recorded_at = event.at
    call = _heard_call(session, changes, event)
    if call is None:
        is_heard_elsewhere = event.subagent and session.turn and session.turn.hooked
        return None if is_heard_elsewhere else recorded
    session.sources.unrecorded_calls.remove(call.id)
    call.key = event.key
    _correct_owner(session, changes, call, event.subagent)
    return call


def _may_be_of(session: Session, call: Call, subagent: str) -> bool:
    return call.subagent == subagent or not agents.client(session.agent).traits.tags_subagents


def _has_subagents(session: Session, call: Call) -> bool:
    return bool(call.subagent) or any(actor.kind == "subagent" for actor in session.running.values())


def _is_taken(session: Session, changes: RowChanges, launcher: Call) -> bool:
    actor = changes.find_actor(session, launcher.spawned)
    return actor is not None and actor.named


def _task_of(launcher: Call) -> str:
    return launcher.summary.partition(": ")[2].removesuffix("…")


def _name_owner(call: Call, owner: Actor | None) -> None:
    call.subagent = owner.id if owner else ""
    call.role = owner.role if owner else ""


def _correct_owner(session: Session, changes: RowChanges, call: Call, subagent: str) -> None:
    guessed = changes.find_actor(session, call.subagent)
    owner = changes.find_actor(session, subagent)
    if owner is guessed or (subagent and not (owner and owner.number)):
        return
    if guessed:
        guessed.calls -= 1
        if guessed.latest_call == call.id:
            guessed.latest_call = ""
    if owner:
        owner.calls += 1
        owner.latest_call = owner.latest_call or call.id
    _name_owner(call, owner)


def _new_call(session: Session, changes: RowChanges) -> Call:
    call = changes.call_or_new(f"{_MADE_UP}{session.calls + 1}")
    session.sources.unrecorded_calls.append(call.id)
    del session.sources.unrecorded_calls[:-MAX_UNPAIRED]
    return call


def _may_be_heard_yet(session: Session, call: Call) -> bool:
    """Whether it is of the turn that the hooks are telling of, and can have had hooks."""
    return call.turn == session.sources.heard_turn and not call.timing.batch and not call.hooked


def _heard_call(session: Session, changes: RowChanges, event: events.ToolDelivered) -> Call | None:
    unrecorded = list(map(changes.call, session.sources.unrecorded_calls))
    for call in unrecorded:
        if call.key == event.key:
            return call
    own = [call for call in unrecorded if _may_be_of(session, call, event.subagent)]
    possible = [call for call in own if not call.key and _may_be_recorded_by(call, event)]
    for call in possible:
        if call.summary == event.summary:
            return call
    # A call that ran has had its hooks, and one of those may have changed its input.
    return possible[0] if possible and event.status == "ok" else None


def _may_be_recorded_by(call: Call, event: events.ToolDelivered) -> bool:
    began = call.started_at or call.finished_at or 0
    delay = event.at - (call.ended_at or event.at)
    # A subagent's calls are recorded in its own transcript, before the main one moves on.
    is_recorded_elsewhere = call.subagent and not event.subagent and delay > _RECORDING_DELAY
    return call.name == event.name and began <= event.at and not is_recorded_elsewhere


def _looks_like(call: Call, event: events.ToolEvent) -> bool:
    return call.name == event.name and call.summary == event.summary
