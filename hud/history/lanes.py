"""Which calls stand in which actor's lane, and in what order the lanes stand. No call is decoded for it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hud.history.store import EVERY_CALL, CallFilter, History

MAIN = ""


class Batch(NamedTuple):
    """Calls of one actor in one turn, which for a nested agent is a turn of its own session."""

    session: str
    turn: int
    numbers: list[int]


class Lane:
    __slots__ = ("batches", "calls", "id", "is_wanted", "parent", "session")

    def __init__(self, session: str, id: str, parent: str = MAIN) -> None:
        self.session = session  # the one that knows the actor
        self.id = id
        self.parent = parent
        self.batches: list[Batch] = []
        self.calls = 0
        self.is_wanted = id == MAIN  # for its own sake, and not for that of its calls

    def add(self, batch: Batch) -> None:
        self.batches.append(batch)
        self.calls += len(batch.numbers)

    def stretch(self, offset: int, length: int) -> Iterator[Batch]:
        for batch in self.batches:
            if numbers := batch.numbers[offset : offset + length]:
                yield batch._replace(numbers=numbers)
            length -= len(numbers)
            offset = max(offset - len(batch.numbers), 0)


class Placed(NamedTuple):
    lane: Lane
    depth: int  # 0 for one that the main agent started


class TurnLanes:
    def __init__(self, session: str) -> None:
        self.main = Lane(session, MAIN)
        self.actors: dict[str, Lane] = {}  # in the order in which they began

    @property
    def calls(self) -> int:
        return self.main.calls + sum(lane.calls for lane in self.actors.values())

    def in_order(self) -> Iterator[Placed]:
        """Each lane is followed by those of the actors that it started."""
        children = defaultdict(list)
        for lane in self.actors.values():
            children[lane.parent if lane.parent in self.actors else MAIN].append(lane)
        while children:  # more than once only if actors launched each other, as in no client
            roots = children.pop(MAIN if MAIN in children else next(iter(children)))
            waiting = [Placed(lane, 0) for lane in reversed(roots)]
            while waiting:
                placed = waiting.pop()
                yield placed
                below = children.pop(placed.lane.id, [])
                waiting += [Placed(lane, placed.depth + 1) for lane in reversed(below)]


def by_turn(
    history: History, session: str, only: CallFilter = EVERY_CALL, outer: frozenset[str] = frozenset()
) -> dict[int, TurnLanes]:
    """The lanes that have something to show. `outer` are the sessions that this one is nested in."""
    turns: dict[int, TurnLanes] = defaultdict(lambda: TurnLanes(session))
    by_text_alone = only == CallFilter(only.text)
    for place in history.actor_places(session, saying=only.text):
        lane = Lane(session, place.id, place.parent)
        lane.is_wanted = by_text_alone and place.says_it
        turns[place.turn].actors[place.id] = lane
        if place.kind == "agent" and place.id not in outer:
            nested = by_turn(history, place.id, only, outer | {session})
            _graft(nested, lane, turns[place.turn])
    for group in history.call_numbers(session, only):
        lanes = turns[group.turn]
        lane = lanes.main
        if group.subagent:
            lane = lanes.actors.setdefault(group.subagent, Lane(session, group.subagent))
        lane.add(Batch(session, group.turn, group.numbers))
    for lanes in turns.values():
        lanes.actors = {id: lane for id, lane in lanes.actors.items() if lane.calls or lane.is_wanted}
    return {number: lanes for number, lanes in turns.items() if lanes.main.calls or lanes.actors}


def _graft(nested: dict[int, TurnLanes], agent: Lane, into: TurnLanes) -> None:
    """All the turns of a nested agent are part of the one that started it."""
    for _, lanes in sorted(nested.items()):
        for batch in lanes.main.batches:
            agent.add(batch)
        for lane in lanes.actors.values():
            lane.parent = lane.parent or agent.id
            known = into.actors.setdefault(lane.id, lane)
            if known is not lane:
                for batch in lane.batches:
                    known.add(batch)
