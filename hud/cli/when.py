"""The types of the WHEN that `--since` and `--until` take."""

import argparse
from collections.abc import Callable

from hud.base import dates


def since(text: str) -> float:
    return _parsed(dates.start_of, text)


def until(text: str) -> float:
    return _parsed(dates.end_of, text)


def _parsed(parse: Callable[[str], float], text: str) -> float:
    try:
        return parse(text)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"give {dates.FORMS}") from None
