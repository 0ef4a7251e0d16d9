"""Which turn each request to a model was made for."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from hud.history.store import History
from hud.state.model import Response


class TurnRequest(NamedTuple):
    turn: int  # 0 in a session that has none
    actor: str  # the subagent, by the name that its calls have for it
    response: Response


def placed(history: History, session: str) -> Iterator[TurnRequest]:
    """Oldest first. A subagent's count for the turn that launched it."""
    starts = [turn.started_at for turn in history.turns(session)]
    actors = history.actors_by_name(session)
    for response in history.requests(session):
        actor = actors.get(response.subagent)
        if actor and actor.turn:
            yield TurnRequest(actor.turn, actor.id, response)
        elif starts:
            yield TurnRequest(max(bisect_right(starts, response.at), 1), response.subagent, response)
        else:
            yield TurnRequest(0, response.subagent, response)
