"""Reading the ledger: sessions, sums of requests, and the requests themselves."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

import msgspec

from hud.base.text import storable
from hud.costs.model import CostReport, Request
from hud.history.ledger import schema, writing

QUARTER_HOUR = 900  # every time zone's days begin on one

_SESSION = "id, agent, project, transcript, started_at, active_at, is_fork, key"
_CHOSEN = "active_at >= ?1 AND (?2 IS NULL OR project = ?2) AND (?3 IS NULL OR id = ?3)"
_INPUT = "fresh + cache_write_5m + cache_write_1h + cache_read"
_REPORTS = msgspec.json.Decoder(CostReport)


class Selection(NamedTuple):
    since: float = 0
    until: float = math.inf  # the first moment that is left out
    project: str | None = None
    session: str | None = None  # a whole id

    def covers(self, at: float) -> bool:
        return self.since <= at < self.until


EVERYTHING = Selection()


class PastSession(NamedTuple):
    id: str
    agent: str
    project: str  # empty where the log doesn't tell
    transcript: str  # the main agent's; empty if none was read. The client may have deleted it since.
    started_at: float
    active_at: float
    is_fork: bool
    key: int


class Chain(NamedTuple):
    """All of one actor's requests, oldest first, also those outside the selected time."""

    session: PastSession
    subagent: str
    requests: list[Request]


class Sum(NamedTuple):
    """Requests that have one price, lie in one quarter of an hour, and are all selected or all not."""

    session: int
    tokens: Request  # the time is the first's, and the context the largest
    requests: int
    partial: int  # how many of them
    is_reported: bool  # the client's latest report of the session's cost came after them


class Ledger:
    def __init__(self, path: str | None = None) -> None:
        self.database = schema.LedgerDatabase(path or schema.path())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def sessions(self, selection: Selection = EVERYTHING) -> list[PastSession]:
        """The latest first."""
        self.database.reopen_if_replaced()
        query = f"SELECT {_SESSION} FROM sessions WHERE {_CHOSEN} AND started_at < ?4 ORDER BY active_at DESC"
        return list(map(PastSession._make, self.database.rows(query, _values(selection))))

    def sums(self, selection: Selection, tiers: Sequence[int]) -> Iterator[Sum]:
        """All of each selected session. Prices change with the context at `tiers`."""
        size = f"ifnull(context, {_INPUT})"
        tier = " + ".join([f"({size} > {int(threshold)})" for threshold in tiers] or ["NULL"])
        query = f"""
            WITH chosen AS MATERIALIZED (
                SELECT key AS session, (
                    SELECT max(json_extract(data, '$.at')) FROM reports
                    WHERE session = key AND json_valid(data)
                ) AS reported_at
                FROM sessions WHERE {_CHOSEN} AND started_at < ?4
            )
            SELECT session, count(*), sum(partial), at <= reported_at AS is_reported, fast, region,
                sum(searches), min(at), model, sum(fresh), sum(cache_write_5m), sum(cache_write_1h),
                sum(cache_read), sum(output), max({size})
            FROM chosen JOIN requests USING (session)
            GROUP BY session, CAST(at / {QUARTER_HOUR} AS INTEGER), at >= ?1, at < ?4, is_reported, {tier},
                model, fast, region
        """
        for row in self.database.rows(query, _values(selection)):
            session, requests, partial, is_reported, fast, region, searches, *counts = row
            tokens = Request("", *counts)
            tokens.fast = bool(fast)
            tokens.region = region
            tokens.searches = searches
            yield Sum(session, tokens, requests, partial, bool(is_reported))

    def chains(self, selection: Selection = EVERYTHING) -> Iterator[Chain]:
        """One session is in memory at a time."""
        query = f"SELECT {schema.REQUEST} FROM requests WHERE session = ? ORDER BY subagent, at, rowid"
        for session in self.sessions(selection):
            requests = (Request(*row) for row in self.database.rows(query, [session.key]))
            for subagent, own in groupby(requests, attrgetter("subagent")):
                yield Chain(session, subagent, list(own))

    def reports(self) -> dict[int, list[CostReport]]:
        """By the key of their session, oldest first."""
        found: dict[int, list[CostReport]] = {}
        for session, data in self.database.rows("SELECT session, data FROM reports ORDER BY rowid"):
            try:
                report = _REPORTS.decode(data)
            except msgspec.DecodeError:  # the session is then priced from its requests
                continue
            found.setdefault(session, []).append(report)
        return found

    def unreadable_lines(self) -> int:
        return int(self.database.value("SELECT total(unreadable) FROM files"))

    def remove(self, sessions: Sequence[str] | None) -> None:
        """Those with these ids, or with None all. Hold `schema.lock()` until the tombstones are laid."""
        writing.remove(self.database, sessions)


def _values(selection: Selection) -> list[object]:
    project = selection.project and storable(selection.project)
    return [selection.since, project, selection.session, selection.until]
