"""A session's calls and hook runs as CSV."""

import csv
from datetime import datetime
from typing import TextIO

from hud.base.text import spreadsheet_text
from hud.history.export.activities import Activity, activities
from hud.history.store import History
from hud.state.model import Session

COLUMNS = (
    "kind turn started name summary status duration_ms estimated output_chars subagent"
    " tokens tokens_estimated"
)


def write(history: History, session: Session, out: TextIO) -> None:
    rows = csv.writer(out, quoting=csv.QUOTE_ALL)  # so that a semicolon can't begin a cell in any locale
    rows.writerow(COLUMNS.split())
    for item in activities(history, session):
        if item.kind in ("tool", "hook"):
            rows.writerow(_cells(item))


def _cells(item: Activity) -> list[object]:
    return [
        item.kind,
        item.turn,
        datetime.fromtimestamp(item.start).astimezone().isoformat(timespec="milliseconds"),
        spreadsheet_text(item.name),
        spreadsheet_text(item.summary),
        item.status,
        None if item.duration_ms is None else round(item.duration_ms),
        str(item.estimated).lower(),
        item.output_chars,
        spreadsheet_text(item.subagent),
        item.tokens,
        None if item.tokens_estimated is None else str(item.tokens_estimated).lower(),
    ]
