"""A search among calls, and its SQL."""

import json
from typing import NamedTuple

from hud.base.text import storable
from hud.events import CallStatus

TURN_TEXT = (
    "ifnull(json_extract(data, '$.prompt'), '') || char(10) || ifnull(json_extract(data, '$.reply'), '')"
)
ACTOR_TEXT = " || char(10) || ".join(
    f"ifnull(json_extract(data, '$.{field}'), '')" for field in ("role", "title", "reply")
)

_SEARCHED = ("name", "label", "summary", "description", "detail", "preview", "diff")


class CallFilter(NamedTuple):
    text: str = ""  # anywhere in its name, summary, input, output preview or diff
    statuses: tuple[CallStatus, ...] = ()
    tool: str = ""  # its name or label
    file: str = ""  # a part of a path that it names
    turn: int | None = None


EVERY_CALL = CallFilter()


class Where:
    """Conditions that must all hold, with their values."""

    def __init__(self, condition: str) -> None:
        self.sql = condition
        self.values: list[object] = []

    def add(self, condition: str, *values: object) -> None:
        self.sql += f" AND {condition}"
        self.values += values


def like(text: str) -> str:
    """The pattern for `LIKE ? ESCAPE '\\'` that finds this text anywhere."""
    escaped = storable(text).replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
    return f"%{escaped}%"


def where(only: CallFilter) -> Where:
    conditions = Where("number > 0")
    if only.turn is not None:
        conditions.add("turn = ?", only.turn)
    if only.statuses:
        places = ", ".join("?" for _ in only.statuses)
        conditions.add(f"calls.status IN ({places})", *only.statuses)
    if only.tool:
        _add_search(conditions, only.tool, "name", "label")
    if only.file:
        _add_search(conditions, only.file, "files", "summary")
    if only.text:
        _add_search(conditions, only.text, *_SEARCHED)
    return conditions


def _add_search(conditions: Where, text: str, *fields: str) -> None:
    # A look at the JSON as it stands rules out most rows without parsing them.
    as_stored = json.dumps(text, ensure_ascii=False)[1:-1]
    conditions.add("data LIKE ? ESCAPE '\\'", like(as_stored))
    in_a_field = " OR ".join(f"json_extract(data, '$.{field}') LIKE ? ESCAPE '\\'" for field in fields)
    conditions.add(f"({in_a_field})", *(like(text) for _ in fields))
