"""What runs at this moment, as a tree: calls, subagents, background commands and nested agents."""

from collections.abc import Iterator
from typing import NamedTuple

from hud.state.calls import is_waiting
from hud.state.model import Actor, Call
from hud.ui.snapshot import Snapshot

LONG_CALL = 5  # seconds: a subagent's quicker calls are named in its own row, so that the list keeps still


class Running(NamedTuple):
    call: Call
    nested: bool = False


class AtWork(NamedTuple):
    actor: Actor
    launcher: Call | None = None
    latest: Call | None = None  # a subagent's latest call, unless that has a row
    nested: bool = False


Work = Running | AtWork


def waiting_calls(snapshot: Snapshot) -> list[Call]:
    """The longest wait first."""
    calls = [call for call in snapshot.calls if _waits(call)]
    return sorted(calls, key=lambda call: call.asked_at or 0)


def running(snapshot: Snapshot) -> list[Work]:
    """All but the calls that wait. Each stands under what launched it."""
    works = sorted(_works(snapshot), key=lambda work: (_rank(work), _started_at(work)))
    known = {id for work in works for id in _ids(work)}
    children: dict[str, list[Work]] = {}
    for work in works:
        parent = _parent(work)
        children.setdefault(parent if parent in known else "", []).append(work)

    def family(parent: str) -> Iterator[Work]:
        for work in children.pop(parent, []):
            yield work._replace(nested=bool(parent))
            for id in _ids(work):
                yield from family(id)

    rows = list(family(""))
    while children:  # launched by each other, which no client does, but nothing may go missing
        rows += family(next(iter(children)))
    return rows


def _works(snapshot: Snapshot) -> Iterator[Work]:
    calls = {call.id: call for call in snapshot.calls}
    named = set()  # the calls that an actor's row stands for
    for actor in snapshot.actors:
        launcher = calls.get(actor.call)
        if actor.kind == "agent":
            yield AtWork(actor, launcher)
            continue
        if launcher and _waits(launcher):
            continue
        named.add(actor.call)
        latest = calls.get(actor.latest_call)
        if latest is None or _needs_a_row(latest, snapshot.now):
            yield AtWork(actor, launcher)
        else:
            named.add(latest.id)
            yield AtWork(actor, launcher, latest)
    for call in snapshot.calls:
        if call.status == "running" and call.id not in named and not _waits(call):
            yield Running(call)


def _waits(call: Call) -> bool:
    return call.status == "running" and is_waiting(call)


def _needs_a_row(call: Call, now: float) -> bool:
    if call.status != "running":
        return False
    return bool(is_waiting(call) or call.task or call.spawned) or now - (call.started_at or 0) >= LONG_CALL


def _ids(work: Work) -> list[str]:
    """What its children may know it by."""
    if isinstance(work, Running):
        return [work.call.id]
    if work.actor.kind == "command" and work.actor.call:
        return [work.actor.call]
    return [work.actor.id]


def _parent(work: Work) -> str:
    if isinstance(work, Running):
        return work.call.subagent
    if work.actor.kind == "agent":
        return work.actor.call
    return work.actor.parent


def _rank(work: Work) -> int:
    """What the agent waits for comes first, because a strip may have one row for it all."""
    if isinstance(work, Running) or not work.actor.background:
        return 0
    return 2 if work.actor.kind == "command" else 1


def _started_at(work: Work) -> float:
    if isinstance(work, Running):
        return work.call.started_at or 0
    return work.actor.started_at or 0
