"""What hud's Python hooks report through the spool: events that need no decoder."""

from typing import NamedTuple

import msgspec

from hud.agents import decoding
from hud.base.redaction import redact
from hud.events import Event
from hud.history import event_log

_TEXT_FIELDS = ("injected", "error", "findings", "reason", "text")


class _Payload(msgspec.Struct):
    session_id: str
    agent: str
    events: list[msgspec.Raw]


class Report(NamedTuple):
    session: str
    agent: str
    events: list[Event]


_DECODER = msgspec.json.Decoder(_Payload)


def read(raw: bytes, at: float) -> Report:
    """Raises Malformed. One event that can't be read costs no other."""
    payload = decoding.validate(_DECODER, raw)
    return Report(payload.session_id, payload.agent, [_event(bytes(each), at) for each in payload.events])


def _event(raw: bytes, at: float) -> Event:
    """Our hooks redact what they report, but one of an older release may have left this in the spool."""
    event = event_log.decode_one(raw, at, if_broken="malformed")
    for field in _TEXT_FIELDS:
        if text := getattr(event, field, ""):
            setattr(event, field, redact(text))
    return event
