"""Puts right the client's name on a spooled event, where one client ran another's hook."""

from typing import NamedTuple

import msgspec

from hud.agents.senders import LENDER, sender_of
from hud.feed.spool import SpooledEvent

_LONGEST_MARK = 2000  # bytes: what tells the clients apart is short, and a tool's output need not be decoded

_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])


class _Shape(NamedTuple):
    session: bytes
    field_names: tuple[str, ...]


class Senders:
    """For one batch. A session's payloads with the same fields are from the same client."""

    def __init__(self) -> None:
        self._known: dict[_Shape, str | None] = {}

    def of(self, spooled: SpooledEvent) -> str | None:
        """None for a client that hud doesn't know."""
        if spooled.agent != LENDER:
            return spooled.agent
        try:
            return self._of_fields(_FIELDS.decode(spooled.payload))
        except (msgspec.DecodeError, UnicodeError, RecursionError):  # the client's decoder judges those
            return LENDER

    def _of_fields(self, fields: dict[str, msgspec.Raw]) -> str | None:
        shape = _Shape(bytes(fields.get("session_id", b"")), tuple(fields))
        if shape not in self._known:
            self._known[shape] = sender_of({name: _if_short(value) for name, value in fields.items()}, LENDER)
        return self._known[shape]


def _if_short(value: msgspec.Raw) -> object:
    return msgspec.json.decode(value) if len(value) <= _LONGEST_MARK else None
