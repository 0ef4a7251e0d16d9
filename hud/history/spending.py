"""What a session has cost, worked out from its requests as they are read. No dollars are stored."""

from typing import NamedTuple

from hud.costs.prices import Prices
from hud.history.store import History
from hud.state import usage
from hud.state.carrying import Carrying, Cost, cost_of
from hud.state.model import Response, Session


class SessionCost(NamedTuple):
    cost: Cost
    estimated: bool  # else it is the client's own figure, and current


class _Paid(NamedTuple):
    at: float
    input: int
    output: int
    cost: Cost


_NOTHING = _Paid(0, 0, 0, Cost())


class Spending:
    """Keep one while a session is on screen: `follow` reads only the requests that are new."""

    def __init__(self, prices: Prices) -> None:
        self._prices = prices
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

    def carrying(self, subagent: str = "") -> Carrying:
        """By the name that the requests have for it."""
        return self._chains.get(subagent) or Carrying()

    def owner_of(self, request: str) -> str | None:
        """The name of the subagent whose chain has that request: hooks may know it by another."""
        return self._owners.get(request)

    def of_result(self, call: str) -> Cost | None:
        return self.carrying(self._readers.get(call, "")).of_result(call)

    def total(self, session: Session) -> SessionCost | None:
        """The client's own figure, and list prices for the requests that came after it."""
        if session.cost_usd is None:
            return SessionCost(self._since(0), estimated=True) if self._paid else None
        told = Cost(session.cost_usd)
        if usage.cost_is_old(session):
            return SessionCost(told + self._since(session.cost_at), estimated=True)
        return SessionCost(told, estimated=False)

    def _forget(self, session: str) -> None:
        self._session = session
        self._events: int = 0
        self._row = 0
        self._paid: dict[str, _Paid] = {}
        self._input = 0
        self._output = 0
        self._chains: dict[str, Carrying] = {}
        self._owners: dict[str, str] = {}  # by request
        self._readers: dict[str, str] = {}  # by call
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
        if chain.step and response.step.number < chain.step.number:
            return False
        chain.add(response.step, request, rates)
        self._owners[response.key] = response.subagent
        self._readers.update(dict.fromkeys(response.step.results, response.subagent))
        return True

    def _since(self, at: float) -> Cost:
        if at != self._summed_after:
            self._summed_after = at
            self._sum = sum((paid.cost for paid in self._paid.values() if paid.at > at), Cost())
        return self._sum


def of_session(history: History, session: Session, prices: Prices) -> Spending:
    spending = Spending(prices)
    spending.follow(history, session)
    return spending


def _step_number(response: Response) -> int:
    return response.step.number if response.step else 0
