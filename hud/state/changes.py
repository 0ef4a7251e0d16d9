"""The rows that a batch of events reads and changes. History supplies them, and saves them afterwards."""

from typing import Protocol

from hud.state.attribution.model import Hook, HookRun
from hud.state.model import Actor, Call, Response, Session, Turn


class DamagedRow(Exception):
    """A stored row is missing or can't be read, so the session must be made again from its events."""


class StoredRows(Protocol):
    def call(self, id: str) -> Call | None: ...

    def actor(self, id: str) -> Actor | None: ...

    def response(self, key: str) -> Response | None: ...

    def turns(self, first: int, last: int) -> list[Turn]: ...


class NoRows(StoredRows):
    def call(self, id: str) -> Call | None:
        return None

    def actor(self, id: str) -> Actor | None:
        return None

    def response(self, key: str) -> Response | None:
        return None

    def turns(self, first: int, last: int) -> list[Turn]:
        return []


class RowChanges:
    def __init__(self, stored: StoredRows | None = None) -> None:
        self._stored = stored or NoRows()
        self.calls: dict[str, Call] = {}  # all that were looked at, changed or not
        self.actors: dict[str, Actor] = {}
        self.responses: dict[str, Response] = {}
        self.turns: dict[int, Turn] = {}
        self.runs: dict[int, HookRun | None] = {}  # None: withdrawn
        self.hooks: dict[int, Hook | None] = {}
        self.out_of_order = False  # an event came too late to count as it should: see lateness.py

    def find_call(self, id: str) -> Call | None:
        call = self.calls.get(id) or self._stored.call(id)
        if call:
            self.calls[id] = call
        return call

    def call(self, id: str) -> Call:
        """One that the session refers to."""
        call = self.find_call(id)
        if call is None:
            raise DamagedRow("a call is missing")
        return call

    def call_or_new(self, id: str) -> Call:
        return self.find_call(id) or self.calls.setdefault(id, Call(id))

    def find_actor(self, session: Session, id: str) -> Actor | None:
        actor = session.running.get(id) or self.actors.get(id) or self._stored.actor(id)
        if actor and actor.same_as:
            return self.find_actor(session, actor.same_as)
        return actor and self.save_actor(actor)

    def find_response(self, key: str) -> Response | None:
        return self.responses.get(key) or self._stored.response(key)

    def turn(self, session: Session, number: int) -> Turn | None:
        """None for 0, the turn of what came before any prompt."""
        if session.turn and session.turn.number == number:
            return session.turn
        return self.turns_between(session, number, number)[0] if number else None

    def turns_between(self, session: Session, first: int, last: int) -> list[Turn]:
        if first > last:
            return []
        known = {turn.number: turn for turn in self._stored.turns(first, last)} | self.turns
        if session.turn:
            known[session.turn.number] = session.turn
        try:
            return [known[number] for number in range(first, last + 1)]
        except KeyError:
            raise DamagedRow("a turn is missing") from None

    def save_actor(self, actor: Actor) -> Actor:
        self.actors[actor.id] = actor
        return actor

    def save_turn(self, turn: Turn) -> None:
        self.turns[turn.number] = turn

    def save_hook(self, hook: Hook) -> None:
        self.hooks[hook.number] = hook

    def save_run(self, hook: Hook, run: HookRun) -> None:
        self.runs[run.number] = run
        self.save_hook(hook)
