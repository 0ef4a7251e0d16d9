"""Usage from the top down: projects, a project's sessions, a session's turns, and a turn's calls."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from types import MappingProxyType
from typing import Literal, NamedTuple

from hud.base import files, text
from hud.costs.prices import Prices
from hud.history import imported
from hud.history.ledger import PastSession, recorded, schema
from hud.history.store import History
from hud.services import inbox, session_costs
from hud.services.listing import Listing
from hud.services.session_costs import CallCost, TurnCost
from hud.services.usage import Selection, Total, Usage
from hud.state.model import Call

SECONDS_FOR_TITLES = 0.5  # for which a list may wait

Kind = Literal["all", "project", "session", "turn", "call"]


class Cost(NamedTuple):
    usd: float | None = None  # None if nothing has a price
    estimated: bool = True
    has_unpriced: bool = False  # so it is a lower bound

    @classmethod
    def of(cls, total: Total) -> "Cost":
        return cls(total.cost_usd, total.estimated, total.unpriced_tokens > 0)


class Entry(NamedTuple):
    """A row of a level. Opening it gives the level below."""

    kind: Kind
    key: str = ""  # a project's folder, a session's or a call's id, or a turn's number
    title: str = ""
    selection: Selection = Selection()  # its requests
    cost: Cost = Cost()
    tokens: int | None = None
    tokens_estimated: bool = False
    agent: str = ""
    at: float | None = None
    call: Call | None = None


class Level(NamedTuple):
    whole: Entry  # the row that was opened, as it is now
    entries: list[Entry]
    days: Mapping[date, Cost] = MappingProxyType({})  # above a session
    notes: tuple[str, ...] = ()
    is_unread: bool = False  # of a session: history lacks its turns


EVERYTHING = Entry("all")


def read(usage: Usage, history: History, listing: Listing, opened: Entry, since: float) -> Level:
    """A session is read whole, whenever it began."""
    _take_in_recorded(usage, history)
    match opened.kind:
        case "all":
            return _projects(usage, opened._replace(selection=Selection(since)))
        case "project":
            project = opened._replace(selection=Selection(since, project=opened.key))
            return _with_titles(_sessions(usage, project), history, listing)
        case "session":
            return _turns(usage, history, opened._replace(selection=Selection(session=opened.key)))
    return _calls(usage.prices, history, opened)


def _take_in_recorded(usage: Usage, history: History) -> None:
    """They may have no log that is read. If a scan is under way, that ends by doing so."""
    with suppress(TimeoutError), files.locked(schema.lock(), timeout=0):
        recorded.copy_changed(history.database, usage.ledger.database)


def _projects(usage: Usage, whole: Entry) -> Level:
    entries = [
        _with_total(Entry("project", row.key, selection=whole.selection._replace(project=row.key)), row)
        for row in usage.table("project", whole.selection).rows
    ]
    return _with_days(usage, whole, entries)


def _sessions(usage: Usage, whole: Entry) -> Level:
    sessions = {session.id: session for session in usage.ledger.sessions(whole.selection)}
    entries = [
        _with_total(_session_entry(sessions[row.key], whole.selection), row)
        for row in usage.table("session", whole.selection).rows
        if row.key in sessions  # a scan may have added it in between
    ]
    return _with_days(usage, whole, entries)


def _session_entry(session: PastSession, within: Selection) -> Entry:
    selection = within._replace(session=session.id)
    return Entry("session", session.id, selection=selection, agent=session.agent, at=session.active_at)


def _with_titles(level: Level, history: History, listing: Listing) -> Level:
    """The costliest get theirs first. `listing` remembers them, so a later reading gets further."""
    rows = {row.id: row for row in listing.rows(history)}
    listed = [rows[entry.key] for entry in level.entries if entry.key in rows]
    listing.read_titles(history, listed, SECONDS_FOR_TITLES)
    titles = {row.id: inbox.title(listing.with_title(row)) for row in listed}
    return level._replace(
        entries=[entry._replace(title=titles.get(entry.key, "")) for entry in level.entries]
    )


def _with_days(usage: Usage, whole: Entry, entries: list[Entry]) -> Level:
    table = usage.table("day", whole.selection)
    days = {date.fromisoformat(row.key): Cost.of(row) for row in table.rows}
    return Level(
        _with_total(whole, table.total), entries, days, _unpriced(table.total, table.unpriced_models)
    )


def _turns(usage: Usage, history: History, whole: Entry) -> Level:
    stored = imported.stored(history.database, whole.key)
    is_unread = stored is None or stored.is_partly_read
    entries = [] if is_unread else _turn_entries(usage.prices, history, whole.key)
    table = usage.table("session", whole.selection)
    notes = _unpriced(table.total, table.unpriced_models)
    if table.total.not_itemised_usd:
        notes += (f"{text.dollars(table.total.not_itemised_usd)} of the client's total is in no turn.",)
    return Level(_with_total(whole, table.total), entries, notes=notes, is_unread=is_unread)


def _turn_entries(prices: Prices, history: History, session: str) -> list[Entry]:
    turns = session_costs.turn_costs(history, session, prices)
    ends = [*(each.turn.started_at for each in turns[1:]), math.inf]
    return [_turn_entry(each, session, end) for each, end in zip(turns, ends, strict=False)]


def _turn_entry(each: TurnCost, session: str, end: float) -> Entry:
    turn = each.turn
    return Entry(
        "turn",
        str(turn.number),
        turn.prompt,
        Selection(turn.started_at, end, session=session),
        Cost(each.cost_usd, has_unpriced=each.unpriced_tokens > 0),
        tokens=each.input + each.cache_write + each.cache_read + each.output,
        at=turn.started_at,
    )


def _calls(prices: Prices, history: History, whole: Entry) -> Level:
    session = whole.selection.session or ""
    whole = next((turn for turn in _turn_entries(prices, history, session) if turn.key == whole.key), whole)
    calls = session_costs.call_costs(history, session, int(whole.key), prices)
    entries = [_call_entry(each, whole.selection) for each in calls]
    if not entries:
        return Level(whole, entries, notes=("It made no call.",))
    return Level(whole, entries, notes=("Each result's tokens and cost; it is paid for in later turns too.",))


def _call_entry(each: CallCost, turn: Selection) -> Entry:
    cost = Cost(each.cost_usd, has_unpriced=each.unpriced)
    call = each.call
    return Entry("call", call.id, call.name, turn, cost, each.tokens, each.estimated, call=call)


def _with_total(entry: Entry, total: Total) -> Entry:
    return entry._replace(cost=Cost.of(total), tokens=total.tokens)


def _unpriced(total: Total, models: list[str]) -> tuple[str, ...]:
    if not total.unpriced_tokens:
        return ()
    names = ", ".join(model or "an unnamed model" for model in models)
    return (f"+ leaves out {text.count(total.unpriced_tokens)} unpriced tokens; set {names} in [prices].",)
