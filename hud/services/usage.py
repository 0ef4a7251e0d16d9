"""Tokens and cost over all sessions, past and present."""

import glob
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from hud.base import paths
from hud.costs import prices, totals
from hud.costs.model import CostReport
from hud.costs.prices import Prices
from hud.costs.totals import OwnCost, Total
from hud.history import followed
from hud.history.database import Database
from hud.history.ledger import Chain, Ledger, PastSession, Selection, schema
from hud.history.ledger.reading import EVERYTHING, Sum

if TYPE_CHECKING:
    from hud.feed.usage_scan import OnProgress

__all__ = ["Grouping", "Selection", "Table", "Total", "Usage", "current_prices", "take_in_pending"]

Grouping = Literal["day", "week", "month", "project", "session", "model", "agent"]

PERIODS = ("day", "week", "month")
NOT_ITEMISED = "(not itemised)"  # in place of a model


class Table(NamedTuple):
    """Periods come oldest first, and anything else by its cost, the highest first."""

    rows: list[Total]
    total: Total
    unpriced_models: list[str]


class _Item(NamedTuple):
    session: PastSession
    at: float
    model: str
    total: Total


class Usage:
    def __init__(self) -> None:
        self.ledger = Ledger()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.ledger.database.close()

    def refresh(self, on_progress: "OnProgress" = lambda _: None) -> list[str]:
        """Read what is new. Returns the paths of the logs that could not be opened."""
        from hud.feed import usage_scan

        self.__dict__.pop("prices", None)
        return usage_scan.scan(self.ledger.database, on_progress)

    @cached_property
    def prices(self) -> Prices:
        """With what the clients' own reports tell of models that have no price."""
        latest = [reports[-1] for reports in self.ledger.reports().values()]
        return prices.load().with_learned(cost for report in latest for cost in report.models)

    def chains(self, selection: Selection = EVERYTHING) -> Iterator[Chain]:
        return self.ledger.chains(selection)

    def table(self, by: Grouping, selection: Selection = EVERYTHING) -> Table:
        rows: dict[str, Total] = {}
        whole = Total("total")
        unpriced = set()
        for item in self._items(selection):
            if not selection.covers(item.at):
                continue
            key = _key(by, item)
            if key not in rows:
                rows[key] = Total(key)
            rows[key].add(item.total)
            whole.add(item.total)
            if item.total.unpriced_tokens:
                unpriced.add(item.model)
        ordered = sorted(rows.values(), key=lambda row: row.key)
        if by not in PERIODS:
            ordered.sort(key=lambda row: (row.cost_usd or 0, row.tokens), reverse=True)
        return Table(ordered, whole, sorted(unpriced))

    def _items(self, selection: Selection) -> Iterator[_Item]:
        """All of each selected session, as its reported cost is shared among all its requests."""
        sums = defaultdict[int, list[Sum]](list)
        for each in self.ledger.sums(selection, self.prices.tiers):
            sums[each.session].append(each)
        reports = self.ledger.reports()
        for session in self.ledger.sessions(selection):
            yield from self._priced(session, sums[session.key], _own_cost(session, reports))

    def _priced(self, session: PastSession, sums: Sequence[Sum], reported: OwnCost | None) -> list[_Item]:
        items = []
        covered = []
        for each in sums:
            total = totals.at_list_prices(each.tokens, self.prices.cost(each.tokens))
            total.requests = each.requests
            total.unfinished_requests = each.partial
            items.append(_Item(session, each.tokens.at, each.tokens.model, total))
            if each.is_reported:
                covered.append(total)
        if any(self.prices.is_own(item.model) for item in items):  # the user knows better than the client
            return items
        if reported and (left_over := totals.settle(covered, reported)):
            items.append(_Item(session, reported.at, NOT_ITEMISED, left_over))
        return items


def current_prices() -> Prices:
    """It reads no log, and makes no ledger."""
    if not os.path.exists(schema.path()):
        return prices.load()
    with Usage() as usage:
        return usage.prices


def take_in_pending() -> None:
    """For a command: a recorded session's transcript may lie where no log is looked for."""
    with closing(Database()) as history:
        is_under_way = followed.watched(history)
    if is_under_way or glob.glob("*", root_dir=paths.state("spool")):
        from hud.feed.ingest import ingest_pending  # it takes longer to load than the rest to run

        ingest_pending()


def _own_cost(session: PastSession, reports: dict[int, list[CostReport]]) -> OwnCost | None:
    if session.key not in reports:
        return None
    if not session.is_fork:
        return totals.own_cost(reports[session.key], None)
    inherited = totals.inherited_report(session.key, session.started_at, reports)
    if inherited is None:  # its parent's log has gone, so its own share can't be told
        return None
    return totals.own_cost(reports[session.key], inherited)


def _key(by: Grouping, item: _Item) -> str:
    match by:
        case "day":
            return date.fromtimestamp(item.at).isoformat()
        case "week":
            day = date.fromtimestamp(item.at)
            return (day - timedelta(days=day.weekday())).isoformat()
        case "month":
            return time.strftime("%Y-%m", time.localtime(item.at))
        case "project":
            return item.session.project
        case "session":
            return item.session.id
        case "model":
            return item.model
        case "agent":
            return item.session.agent
