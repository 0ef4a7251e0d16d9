"""What each turn of a session cost, and each call's result."""

from typing import NamedTuple

from hud.costs.prices import Prices
from hud.history import spending, turn_requests
from hud.history.store import History
from hud.state import sizes, usage
from hud.state.carrying import cost_of
from hud.state.model import Call, Turn


class TurnCost(NamedTuple):
    turn: Turn
    requests: int = 0  # with those of its subagents
    input: int = 0  # fresh
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    cost_usd: float | None = None  # at list prices; None if no request of it has a price
    unpriced_tokens: int = 0  # that this leaves out


class CallCost(NamedTuple):
    call: Call
    tokens: int | None  # of its result
    estimated: bool
    cost_usd: float | None  # in all the requests that have read it; None if none has, or none has a price
    unpriced: bool  # some of those requests have no price


def turn_costs(history: History, session_id: str, prices: Prices) -> list[TurnCost]:
    """In the order of the turns. A subagent's requests count for the turn that launched it."""
    rows = {turn.number: TurnCost(turn) for turn in history.turns(session_id)}
    if not rows:
        return []
    for turn, _, response in turn_requests.placed(history, session_id):
        row = rows[turn]
        request = usage.as_request(response)
        cost = cost_of(request, prices.rates(request))
        cost_usd = row.cost_usd
        if not cost.unpriced:
            cost_usd = (cost_usd or 0) + cost.usd
        rows[turn] = TurnCost(
            row.turn,
            requests=row.requests + 1,
            input=row.input + request.fresh,
            cache_write=row.cache_write + request.cache_write,
            cache_read=row.cache_read + request.cache_read,
            output=row.output + request.output,
            cost_usd=cost_usd,
            unpriced_tokens=row.unpriced_tokens + round(cost.unpriced),
        )
    return list(rows.values())


def call_costs(history: History, session_id: str, turn: int, prices: Prices) -> list[CallCost]:
    """In the order of the calls. A result is paid for in later turns too, so these can exceed the turn's."""
    session = history.session(session_id)
    if session is None:
        return []
    spent = spending.of_session(history, session, prices)
    rows = []
    for call in history.calls_of_turn(session_id, turn, after=0, limit=-1):
        size = sizes.of_result(call)
        cost = spent.of_result(call.id)
        if cost is None:
            rows.append(CallCost(call, size.tokens, size.estimated, None, unpriced=False))
        else:
            rows.append(CallCost(call, size.tokens, size.estimated, cost.known_usd, cost.unpriced > 0))
    return rows
