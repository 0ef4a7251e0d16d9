"""The clients' matchers are JavaScript or Rust regular expressions, here tried with Python's."""

import re
import warnings
from functools import lru_cache
from typing import NamedTuple

EVERYTHING = ("", "*")


class Matched(NamedTuple):
    """What an event's matcher is compared with."""

    field: str  # of the payload; empty where we don't know
    values: tuple[str, ...] = ()  # all that it can hold, where that is a closed list


@lru_cache(maxsize=512)
def _compile(pattern: str) -> re.Pattern[str] | str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # "possible nested set"
        try:
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
        except (re.error, OverflowError, RecursionError) as error:
            return getattr(error, "msg", "too complex")


def finds(pattern: str, name: str) -> bool:
    compiled = _compile(pattern)
    return not isinstance(compiled, str) and bool(compiled.search(name))


def regex_error(pattern: str) -> str:
    compiled = _compile(pattern)
    return compiled if isinstance(compiled, str) else ""


def javascript_error(pattern: str) -> str:
    if re.search(r"(?<!\\)\(\?(?:[a-zA-Z]+\)|P<)", pattern):
        return "JavaScript has no (?i) or (?P<name>)"
    return regex_error(pattern)


def examples(pattern: str) -> list[str]:
    """Names that the alternatives of a pattern probably match. The caller tries them."""
    text = re.sub(r"\(\?<?[=!][^()]*\)|[$^](?![^\[]*\])", "", pattern[:1000])
    text = re.sub(r"(?:\.|\\[wS]|\[[^\]]*\])[*+]\??", "example", text)
    while (simpler := re.sub(r"\((?:\?:)?([^()|]*)[^()]*\)", r"\1", text)) != text:
        text = simpler
    return [re.sub(r"[\\*+?]", "", name).strip() for name in re.split("[|,]", text)]
