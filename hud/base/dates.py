"""A moment as a user types it: an age, a day, a month or a time."""

import re
import time
from datetime import date, datetime, timedelta

FORMS = "an age such as 2h or 7d, today, yesterday, or a date such as 2026-01-31"

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_AGE = re.compile(r"(\d{1,9})([smhdw])")  # more digits could overflow
_MONTH = re.compile(r"\d{4}-\d\d")
_DAYS_AGO = {"today": 0, "yesterday": 1}


def start_of(text: str) -> float:
    """Raises ValueError."""
    word = text.strip().lower()
    if age := _AGE.fullmatch(word):
        number, unit = age.groups()
        return time.time() - int(number) * _SECONDS_IN[unit]
    if first_day := _day(word) or _month(word):
        return _midnight(first_day)
    return datetime.fromisoformat(word.upper()).timestamp()


def end_of(text: str) -> float:
    """The first moment after it, so a day or a month counts whole. Raises ValueError or OverflowError."""
    word = text.strip().lower()
    if day := _day(word):
        return _midnight(day + timedelta(days=1))
    if month := _month(word):
        return _midnight((month + timedelta(days=31)).replace(day=1))
    return start_of(text)


def _day(word: str) -> date | None:
    if word in _DAYS_AGO:
        return date.today() - timedelta(days=_DAYS_AGO[word])
    try:
        return date.fromisoformat(word)
    except ValueError:
        return None


def _month(word: str) -> date | None:
    return _day(f"{word}-01") if _MONTH.fullmatch(word) else None


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day).timestamp()
