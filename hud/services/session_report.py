"""The parts of a session that fit in a printed report."""

import time
from collections import deque
from typing import NamedTuple

from hud.history import spending
from hud.history.spending import Spending
from hud.history.store import CallFilter, History
from hud.history.turn_time import TurnTimer
from hud.services.usage import current_prices
from hud.state.model import Actor, Call, Session, Turn
from hud.state.spans import Split

# Each table stays within a screen or two. The JSON report has everything.
LAST_TURNS = 20
_LAST_CALLS = 60
_LAST_ACTORS = 20
LARGEST_OUTPUTS = 5

_WENT_WRONG = CallFilter(statuses=("failed", "denied"))


class TimedTurn(NamedTuple):
    turn: Turn
    split: Split


def last_turns(history: History, session: Session) -> list[TimedTurn]:
    if session.turn is None:
        return []
    timer = TurnTimer(history)
    turns = history.turns(session.id, first=session.turns - LAST_TURNS + 1)
    return [TimedTurn(turn, timer.split(session, turn, time.time())) for turn in turns]


def last_actors(history: History, session: Session) -> list[Actor]:
    """With those that still run, however long ago they began."""
    latest = deque(history.actors(session.id), maxlen=_LAST_ACTORS)
    by_number = {actor.number: actor for actor in (*session.running.values(), *latest)}
    return [by_number[number] for number in sorted(by_number)]


def last_calls(history: History, session: Session) -> list[Call]:
    return history.calls(session.id, limit=_LAST_CALLS, newest=True)


def failures_before(history: History, session: Session, first_shown: Call) -> list[Call]:
    """Denials count too."""
    failures = history.calls(session.id, _WENT_WRONG, limit=_LAST_CALLS, newest=True)
    return [call for call in failures if call.number < first_shown.number]


def spending_of(history: History, session: Session) -> Spending:
    return spending.of_session(history, session, current_prices())
