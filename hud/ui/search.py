"""The timeline's search: free text, with filters written as `tool:Bash`, `file:"a b.py"` and `is:failed`."""

import re
from typing import get_args

from hud.events import CallStatus
from hud.history.store import CallFilter

_FILTER = re.compile(r'(?<!\S)(tool|file|is):(?:"([^"]*)"?|(\S*))\s*', re.IGNORECASE)


def parse(search: str) -> CallFilter:
    filters = {name.lower(): quoted or word for name, quoted, word in _FILTER.findall(search)}
    status, words = filters.get("is", "").lower(), _FILTER.sub("", search).strip()
    statuses = tuple(each for each in get_args(CallStatus) if status and each.startswith(status))
    if status and not statuses:
        words = f"is:{status} {words}".strip()
    return CallFilter(words, statuses, filters.get("tool", ""), filters.get("file", ""))


def with_filter(search: str, name: str, value: str) -> str:
    """The search with that filter set, or with no value taken out."""
    rest = _FILTER.sub(lambda found: "" if found[1].lower() == name else found[0], search).strip()
    value = value.partition('"')[0]
    written = f'{name}:"{value}"' if re.search(r"\s", value) else f"{name}:{value}"
    return f"{rest} {written}".strip() if value else rest
