"""What a session has cost, worked out from its requests as they are read. No dollars are stored."""

from typing import TYPE_CHECKING, NamedTuple

from hud.base import text
from hud.costs.model import Request
from hud.history.store import History
from hud.state import usage
from hud.state.carrying import Carrying, Cost, cost_of
from hud.state.model import Response, Session

if TYPE_CHECKING:  # the first paint needs no price
    from hud.costs.prices import Prices


class SessionCost(NamedTuple):
    cost: Cost
    estimated: bool  # else it is the client's own figure, and current

    def __str__(self) -> str:
        return str(self.cost) if self.estimated else text.dollars(self.cost.usd)


class _Paid(NamedTuple):
    at: float
    input: int
    output: int
    cost: Cost


_NOTHING = _Paid(0, 0, 0, Cost())


class Spending:
    """Keep one while a session is on screen: `follow` reads only the requests that are new."""

    def __init__(self, prices: "Prices") -> None:
        self._prices = prices
        self._events = 0
        self._forget("")

    def follow(self, history: History, session: Session) -> None:
        if session.id != self._session or session.events < self._events:
            self._forget(session.id)
        if session.events == self._events:
            return
        if not self._read_on(history, session):
            self._forget(session.id)
            self._read_on(history, session)
        self._events = session.events

    @property
    def has_unpriced(self) -> bool:
        return bool(self._unpriced)

    def learn(self, prices: "Prices") -> None:
        """Begin again with these, if they have a price that was missing."""
        if any(map(prices.rates, self._unpriced.values())):
            self._prices = prices
            self._forget("")

    def carrying(self) -> Carrying | None:
        """The main agent's."""
        return self._chains.get("")

    def carrying_with(self, request: str) -> Carrying | None:
        """That of the actor which made the request. Hooks may know a subagent by another name."""
        return self._by_request.get(request)

    def of_result(self, call: str) -> Cost | None:
        chain = self._by_call.get(call)
        return chain.of_result(call) if chain else None

    def total(self, session: Session) -> SessionCost | None:
        """The client's own figure, and list prices for the requests that came after it."""
        if session.cost_usd is None:
            return SessionCost(self._since(0), estimated=True) if self._paid else None
        if usage.cost_is_old(session):
            return SessionCost(Cost(session.cost_usd) + self._since(session.cost_at), estimated=True)
        return told_cost(session)

    def _forget(self, session: str) -> None:
        self._session = session
        self._events = 0
        self._row = 0
        self._paid: dict[str, _Paid] = {}
        self._input = 0
        self._output = 0
        self._chains: dict[str, Carrying] = {}
        self._by_request: dict[str, Carrying] = {}
        self._by_call: dict[str, Carrying] = {}
        self._unpriced: dict[str, Request] = {}  # one for each model
        self._summed_after = 0.0
        self._sum = Cost()

    def _read_on(self, history: History, session: Session) -> bool:
        """False if rows have been missed, as when the session was made again."""
        self._row, responses = history.responses_after(session.id, self._row)
        is_in_order = True
        for response in sorted(responses, key=_step_number):
            if not response.compaction:
                is_in_order = self._add(response) and is_in_order
        has_all = self._input >= (session.input_tokens or 0) and self._output >= (session.output_tokens or 0)
        return is_in_order and has_all

    def _add(self, response: Response) -> bool:
        """False for one that comes before the latest of its chain."""
        request = usage.as_request(response)
        rates = self._prices.rates(request)
        if rates is None:
            self._unpriced[request.model] = request
        earlier = self._paid.get(response.key, _NOTHING)
        paid = _Paid(response.at, response.input, response.output, cost_of(request, rates))
        self._paid[response.key] = paid
        self._input += paid.input - earlier.input
        self._output += paid.output - earlier.output
        if earlier.at > self._summed_after:
            self._sum -= earlier.cost
        if paid.at > self._summed_after:
            self._sum += paid.cost
        if response.step is None:
            return True
        chain = self._chains.setdefault(response.subagent, Carrying())
        if response.step.number < chain.steps:
            return False
        chain.add(response.step, request, rates)
        self._by_request[response.key] = chain
        self._by_call.update(dict.fromkeys(response.step.results, chain))
        return True

    def _since(self, at: float) -> Cost:
        if at != self._summed_after:
            self._summed_after = at
            self._sum = sum((paid.cost for paid in self._paid.values() if paid.at > at), Cost())
        return self._sum


def told_cost(session: Session) -> SessionCost | None:
    """The client's own figure, if that is current."""
    if session.cost_usd is None or usage.cost_is_old(session):
        return None
    return SessionCost(Cost(session.cost_usd), estimated=False)


def of_session(history: History, session: Session, prices: "Prices") -> Spending:
    spending = Spending(prices)
    spending.follow(history, session)
    return spending


def _step_number(response: Response) -> int:
    return response.step.number if response.step else 0
