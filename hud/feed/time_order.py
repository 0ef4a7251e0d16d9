"""Merges streams of events by time."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from hud.events import Event


class _Head(NamedTuple):
    at: float
    stream: int  # of two events at one time, that of the stream added first comes first
    event: Event
    rest: Iterator[Event]


class TimeOrder:
    """Like `heapq.merge`, but a stream may be added on the way: one transcript names the next."""

    def __init__(self) -> None:
        self._heads: list[_Head] = []
        self._numbers = count()

    def add(self, stream: Iterable[Event]) -> None:
        self._advance(next(self._numbers), iter(stream))

    def __iter__(self) -> Iterator[Event]:
        while self._heads:
            head = heapq.heappop(self._heads)
            yield head.event
            self._advance(head.stream, head.rest)

    def _advance(self, stream: int, rest: Iterator[Event]) -> None:
        event = next(rest, None)
        if event is not None:
            heapq.heappush(self._heads, _Head(event.at, stream, event, rest))
