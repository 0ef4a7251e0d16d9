"""Which call launched each actor. A subagent's start doesn't say, so it is guessed until a result tells."""

from msgspec.structs import replace

from hud import agents, events
from hud.state import actors, calls, pairing
from hud.state.changes import RowChanges
from hud.state.model import Actor, Call, Chain, Session


def start_subagent(session: Session, changes: RowChanges, event: events.SubagentStarted) -> None:
    if not event.id:
        return
    if not agents.client(session.agent).traits.tags_subagents:
        _name_subagent(session, changes, event)
        return
    actor = actors.find_or_new(session, changes, event.id)
    actor.role = event.role or actor.role
    actor.title = actor.title or event.title
    actors.begin(session, changes, actor, event.at)
    actors.resume(session, changes, actor, event.at)
    if event.call:
        launcher: Call | None = changes.call_or_new(event.call)
    else:
        launcher = None if actor.call else _likeliest_launcher(session, changes, event.role)
    if launcher is None:
        return
    _link_subagent(session, changes, launcher, actor)
    if launcher.status == "ok" and event.at > (launcher.ended_at or 0):
        actors.send_to_background(session, changes, actor)


def start_agent(session: Session, changes: RowChanges, event: events.AgentStarted) -> None:
    actor = actors.find_or_new(session, changes, event.id)
    actor.kind = "agent"
    actor.role = event.agent
    if not actor.call and (command := _likeliest_command(session, changes, event)):
        _adopt(command, actor)
    actors.begin(session, changes, actor, event.at)


def note_start(session: Session, changes: RowChanges, call: Call) -> None:
    if call.kind != "agent":
        return
    if not (call.spawned or agents.client(session.agent).traits.tags_subagents):
        call.spawned = call.id  # its hooks have no other name for the subagent
    if call.spawned:
        actor = actors.find_or_new(session, changes, call.spawned)
        _adopt(call, actor)
        actors.begin(session, changes, actor, call.started_at)


def note_result(session: Session, changes: RowChanges, call: Call, event: events.ToolFinished) -> None:
    if event.spawned or call.spawned or (event.task and call.kind == "agent"):
        _note_subagents_result(session, changes, call, event)
    elif event.task or call.task:
        _note_commands_result(session, changes, call, event)


def _name_subagent(session: Session, changes: RowChanges, event: events.SubagentStarted) -> None:
    """Its own transcript has begun. Hooks know it only as the work of the call that launched it."""
    if event.at < session.sources.heard_until:
        changes.out_of_order = True
    launcher = pairing.launcher_of(session, changes, event)
    if launcher is None:
        return
    if launcher.spawned:
        _note_other_name(session, changes, event.id, launcher.spawned)
    actor = actors.find_or_new(session, changes, event.id)
    actor.named = True
    _link_subagent(session, changes, launcher, actor)
    actors.begin(session, changes, actor, launcher.started_at)


def _note_subagents_result(
    session: Session, changes: RowChanges, call: Call, event: events.ToolFinished
) -> None:
    named = event.spawned or event.task
    if named and call.spawned == call.id:
        _note_other_name(session, changes, named, call.id)
    actor = actors.find_or_new(session, changes, named or call.spawned)
    _link_subagent(session, changes, call, actor)
    actors.begin(session, changes, actor, call.ran_from or call.started_at)
    if event.task or call.task or _has_returned_early(session, call, actor, event):
        actors.send_to_background(session, changes, actor)
    elif call.status != "running":
        actors.end(session, changes, actor, call.status, call.certainty, call.ended_at or event.at)


def _has_returned_early(session: Session, call: Call, actor: Actor, event: events.ToolFinished) -> bool:
    """Where hooks tell of subagents, one's stop comes before the result of a call that waits for it."""
    if event.spawned or event.from_transcript or not agents.client(session.agent).traits.tags_subagents:
        return False
    return call.status == "ok" and actor.status == "running"


def _note_commands_result(
    session: Session, changes: RowChanges, call: Call, event: events.ToolFinished
) -> None:
    actor = actors.find_or_new(session, changes, call.task or event.task)
    if actor.call not in ("", call.id):
        actor = _reuse_id(session, changes, actor, event.at)
    actor.kind = "command"
    _adopt(call, actor)
    actors.begin(session, changes, actor, call.ran_from or call.approved_at or call.started_at)
    if calls.is_last_result(call, event):
        actors.end(session, changes, actor, event.status, calls.STATED, event.at)
    elif call.finished_at is not None and not call.task:  # a hook has told of its end before this launch
        actors.end(session, changes, actor, call.status, call.certainty, call.finished_at)
    actors.send_to_background(session, changes, actor)


def _reuse_id(session: Session, changes: RowChanges, earlier: Actor, at: float) -> Actor:
    """A client may count from one again after a resume. The earlier command is over, and gets another id."""
    actors.end(session, changes, earlier, "unknown", calls.INFERRED, at)
    renamed = changes.save_actor(replace(earlier, id=f"{earlier.id} of {earlier.call}"))
    changes.call(earlier.call).task = renamed.id
    return changes.save_actor(Actor(earlier.id))


def _note_other_name(session: Session, changes: RowChanges, name: str, id: str) -> None:
    other = actors.find_or_new(session, changes, name)
    if other.id != id and not (other.named or other.background):
        actor = actors.find_or_new(session, changes, id)
        actor.context = other.context or actor.context
        if not actor.chain.steps:
            actor.chain = other.chain
            other.chain = Chain()
        actor.reply = other.reply or actor.reply
        other.same_as = id
        other.number = 0
        session.running.pop(name, None)
        changes.save_actor(other)
        changes.save_actor(actor)


def _link_subagent(session: Session, changes: RowChanges, call: Call, actor: Actor) -> None:
    """Where they were launched side by side and guessed the wrong way round, the two calls swap."""
    displaced = changes.find_actor(session, call.spawned) if call.spawned else None
    guessed = changes.call(actor.call) if actor.call else None
    if displaced and displaced is not actor:
        displaced.call = ""
    if guessed and guessed is not call:
        _hand_over(session, changes, guessed, None if displaced is actor else displaced)
    call.spawned = actor.id
    _adopt(call, actor)
    if call.task:
        actors.send_to_background(session, changes, actor)


def _hand_over(session: Session, changes: RowChanges, call: Call, actor: Actor | None) -> None:
    """Give a call whose subagent was another's the one that is left, if there is one."""
    call.spawned = actor.id if actor else ""
    if actor:
        _adopt(call, actor)
    if actor and call.task:
        actors.send_to_background(session, changes, actor)
    elif call.task:
        call.task = ""
        calls.close(session, call, "unknown", calls.INFERRED, session.updated_at)


def _adopt(call: Call, actor: Actor) -> None:
    actor.call = call.id
    if not call.number:
        return
    actor.turn = call.turn
    actor.parent = call.subagent
    actor.title = call.summary
    if call.kind == "agent":
        role, _, actor.title = call.summary.partition(": ")
        actor.role = actor.role or role


def _likeliest_launcher(session: Session, changes: RowChanges, role: str) -> Call | None:
    """The oldest that still runs, preferably one that names the role; else the latest that went well."""
    recent = pairing.latest_first(session, changes)
    free = [call for call in recent if call.kind == "agent" and not call.spawned]
    running = [call for call in reversed(free) if call.status == "running"]
    naming_role = [call for call in running if call.summary.startswith(f"{role}:")]
    returned = [call for call in free if call.status == "ok"]
    return next(iter(naming_role or running or returned), None)


def _likeliest_command(session: Session, changes: RowChanges, event: events.AgentStarted) -> Call | None:
    """The latest that names the client, or else the only one that was running."""
    in_background = [changes.call(actor.call) for actor in session.running.values() if actor.call]
    known = {call.id: call for call in (*pairing.latest_first(session, changes), *in_background)}
    commands = [call for call in known.values() if call.kind == "shell" and _was_running(call, event.at)]
    for call in commands:
        if event.agent in (call.detail or call.summary):
            return call
    return commands[0] if len(commands) == 1 else None


def _was_running(call: Call, at: float) -> bool:
    return (call.started_at or 0) <= at <= (call.ended_at or at)
