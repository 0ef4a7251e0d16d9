"""Adds up tokens and dollars. Where a client has reported a session's cost, the dollars add up to that."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from hud.costs.model import CostReport, Request

_ROUNDING = 1e-6  # dollars


class Total(Struct):
    key: str = ""
    input: int = 0  # fresh
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    cost_usd: float | None = None  # of what is priced; None if nothing is
    unpriced_tokens: int = 0
    estimated: bool = False  # some of the cost is from list prices, and not the client's own
    not_itemised_usd: float = 0  # the part of the cost that the client reported, but logged no request for
    requests: int = 0
    unfinished_requests: int = 0  # their output is a lower bound

    @property
    def tokens(self) -> int:
        return self.input + self.cache_write + self.cache_read + self.output

    def add(self, other: "Total") -> None:
        self.input += other.input
        self.cache_write += other.cache_write
        self.cache_read += other.cache_read
        self.output += other.output
        if other.cost_usd is not None:
            self.cost_usd = (self.cost_usd or 0) + other.cost_usd
        self.unpriced_tokens += other.unpriced_tokens
        self.estimated = self.estimated or other.estimated
        self.not_itemised_usd += other.not_itemised_usd
        self.requests += other.requests
        self.unfinished_requests += other.unfinished_requests


class OwnCost(NamedTuple):
    """What a client has reported for a session, without what that inherited."""

    at: float
    usd: float
    input: int  # tokens of all kinds


def at_list_prices(tokens: Request, usd: float | None) -> Total:
    total = Total("", tokens.fresh, tokens.cache_write, tokens.cache_read, tokens.output, usd)
    if usd is None:
        total.unpriced_tokens = total.tokens
    else:
        total.estimated = True
    return total


def own_cost(reports: Sequence[CostReport], inherited: CostReport | None) -> OwnCost:
    """A running total goes on after a resume, unless the client lost it and began another."""
    last_of_each = {report.began: report for report in reports}.values()
    usd = sum(report.usd for report in last_of_each)
    tokens = sum(map(_input, last_of_each))
    if inherited:
        usd -= inherited.usd
        tokens -= _input(inherited)
    return OwnCost(reports[-1].at, usd, tokens)


def inherited_report(
    fork: int, forked_at: float, reports: Mapping[int, Sequence[CostReport]]
) -> CostReport | None:
    """The parent's total when it was forked. `reports` are all, by session."""
    first = reports[fork][0]
    earlier = [
        report
        for session, told in reports.items()
        for report in told
        if session != fork and report.began == first.began and report.at < forked_at
    ]
    return max(earlier, key=lambda report: report.usd, default=None)


def settle(covered: Iterable[Total], reported: OwnCost) -> Total | None:
    """Gives the client's own cost to the requests that came before its report. Returns what is left over.

    They keep their estimates where the report can't be of them all, as after a client that was killed.
    """
    covered = list(covered)
    whole = Total()
    for total in covered:
        whole.add(total)
    logged_input = whole.tokens - whole.output
    if whole.unpriced_tokens or reported.input < logged_input or reported.usd < _ROUNDING:
        return None
    estimate = whole.cost_usd or 0
    left_over = reported.usd - estimate
    has_unlogged_requests = reported.input > logged_input and left_over > _ROUNDING
    if not (has_unlogged_requests or estimate):
        return None
    for total in covered:
        total.estimated = False
        if not has_unlogged_requests:
            total.cost_usd = (total.cost_usd or 0) * reported.usd / estimate
    if has_unlogged_requests:
        return Total(cost_usd=left_over, not_itemised_usd=left_over)
    return None


def _input(report: CostReport) -> int:
    return sum(model.fresh + model.cache_write + model.cache_read for model in report.models)
