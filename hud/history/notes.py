"""What one ingest leaves for the next."""

import json
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import msgspec

from hud.events import UnreadReason
from hud.history.database import SET_ASIDE, Database

_UNATTRIBUTED = "homeless"  # as the first release named it


class Loss(NamedTuple):
    """A kind of event that could not be read, and whose session is unknown."""

    why: UnreadReason
    size: int = 0


def last_batch(database: Database) -> dict[str, int]:
    """The spool files that were stored last: their names and times."""
    with suppress(msgspec.DecodeError, UnicodeError):
        stored = database.value("SELECT CAST(files AS BLOB) FROM last_batch") or b"{}"
        return msgspec.json.decode(stored, type=dict[str, int])
    return {}


def set_last_batch(database: Database, files: dict[str, int]) -> None:
    database.rows("INSERT OR REPLACE INTO last_batch VALUES (1, ?)", [json.dumps(files)])


def has_any(database: Database) -> bool:
    """Whether something waits to be shown in a session."""
    return bool(database.value("SELECT 1 FROM notes"))


def losses(database: Database) -> Counter[Loss]:
    found = Counter[Loss]()
    with suppress(msgspec.DecodeError):
        stored = database.note(_UNATTRIBUTED) or "[]"
        for why, size, count in msgspec.json.decode(stored, type=list[tuple[UnreadReason, int, int]]):
            found[Loss(why, size)] += count
    return found


def keep_losses(database: Database, counted: Counter[Loss]) -> None:
    rows = [[loss.why, loss.size, count] for loss, count in counted.items()]
    database.set_note(_UNATTRIBUTED, json.dumps(rows))


def damage(database: Database) -> str | None:
    return database.note(SET_ASIDE)


def clear(database: Database) -> None:
    database.rows("DELETE FROM notes")
