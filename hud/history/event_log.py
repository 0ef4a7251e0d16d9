"""A session's events: the record from which all else can be made again. Only imported.py takes one back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple, get_args

import msgspec

from hud.events import AnyEvent, Event, FactsLearned, HooksConfigured, ToolEvent, Unread, UnreadReason
from hud.history import schema
from hud.history.database import Database

_PAGE = 5  # rows, each of a whole batch
_BATCH = msgspec.json.Decoder(list[AnyEvent])
_ONE = msgspec.json.Decoder(AnyEvent)
_KNOWN_TYPES = {kind.__name__ for kind in get_args(AnyEvent)}
# Inside a string its quotes would be escaped, so this is found only between two events.
_BETWEEN_EVENTS = re.compile(rb',(?=\s*\{"type":)')
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class _Tagged(msgspec.Struct):
    type: str


class _Dated(NamedTuple):
    at: float
    event: Event


def append(database: Database, key: int, batch: Sequence[Event]) -> None:
    values = [key, msgspec.json.encode(batch).decode(), schema.REDACTION]
    database.rows("INSERT INTO events (session, batch, redaction) VALUES (?, ?, ?)", values)


def sort_so_far(database: Database, key: int) -> None:
    """From now on, the events stored until now are read in the order of time."""
    last_row = "SELECT max(number) FROM events WHERE session = ?1"
    database.rows(f"UPDATE sessions SET sorted_until = ({last_row}) WHERE key = ?1", [key])


def read(database: Database, key: int) -> Iterator[Event]:
    """In the order in which the reducer takes them. One that can't be read comes as `Unread`."""
    sorted_until = database.value("SELECT sorted_until FROM sessions WHERE key = ?", [key]) or 0
    early = _by_time(_read_rows(database, key, 0, sorted_until))
    return chain(early, _read_rows(database, key, sorted_until, 2**62))


def decode_one(data: bytes, at: float, if_broken: UnreadReason) -> Event:
    """`at` dates an event that can't be read. A newer hud may have written it."""
    try:
        event: Event = _ONE.decode(data)
    except _UNREADABLE:
        return Unread(at=at, why="unknown" if _is_of_unknown_type(data) else if_broken)
    return event


def _read_rows(database: Database, key: int, after: int, last: int) -> Iterator[Event]:
    query = (
        "SELECT number, CAST(batch AS BLOB) FROM events WHERE session = ? AND number > ? AND number <= ?"
        f" ORDER BY number LIMIT {_PAGE}"
    )
    latest = 0.0
    while page := database.rows(query, [key, after, last]):
        for number, data in page:
            after = number
            for event in _decode_batch(data, latest):
                latest = event.at
                yield event


def _decode_batch(data: bytes, at: float) -> Iterable[Event]:
    try:
        return _BATCH.decode(data)
    except _UNREADABLE:
        pass
    events = []
    for piece in _BETWEEN_EVENTS.split(data.strip().removeprefix(b"[").removesuffix(b"]")):
        event = decode_one(piece, at, "damaged")
        at = event.at
        events.append(event)
    return events


def _is_of_unknown_type(data: bytes) -> bool:
    try:
        return msgspec.json.decode(data, type=_Tagged).type not in _KNOWN_TYPES
    except _UNREADABLE:
        return False


def _by_time(stored: Iterable[Event]) -> list[Event]:
    """The facts that a session opens with stay first: its transcript may be older, and needs them too."""
    opening: list[Event] = []
    rest: list[_Dated] = []
    heard_until = 0.0
    for event in stored:
        if not rest and isinstance(event, FactsLearned | HooksConfigured):
            opening.append(event)
        elif isinstance(event, ToolEvent) and not event.from_transcript:
            # The hooks of parallel calls may arrive against their own dates. They keep that order.
            heard_until = max(event.at, heard_until)
            rest.append(_Dated(heard_until, event))
        else:
            rest.append(_Dated(event.at, event))
    rest.sort(key=lambda dated: dated.at)
    return opening + [dated.event for dated in rest]
