"""The clients' matchers are JavaScript or Rust regular expressions, here tried with Python's."""

import re
import warnings
from functools import lru_cache

EVERYTHING = ("", "*")

_LONGEST_PATTERN = 1000  # that examples are made from: simplifying one takes quadratic time
_LOOKAROUND_OR_ANCHOR = r"\(\?<?[=!][^()]*\)|[$^](?![^\[]*\])"
_REPEATED_CLASS = r"(?:\.|\\[wS]|\[[^\]]*\])[*+]\??"
_INNERMOST_GROUP = r"\((?:\?:)?([^()|]*)[^()]*\)"  # captures its first alternative
_NAMED_GROUP = r"\(\?<(?=\w)"  # Python writes (?P<
_PYTHON_ONLY_GROUP = r"(?<!\\)\(\?(?:[a-zA-Z]+\)|P<)"


@lru_cache(maxsize=512)
def _compile(pattern: str) -> re.Pattern[str] | str:
    """The compiled pattern, or what is wrong with it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # "possible nested set"
        try:
            return re.compile(re.sub(_NAMED_GROUP, "(?P<", pattern))
        except (re.error, OverflowError, RecursionError) as error:
            return getattr(error, "msg", "too complex")


def finds(pattern: str, name: str) -> bool:
    compiled = _compile(pattern)
    return not isinstance(compiled, str) and bool(compiled.search(name))


def regex_error(pattern: str) -> str:
    compiled = _compile(pattern)
    return compiled if isinstance(compiled, str) else ""


def javascript_error(pattern: str) -> str:
    if re.search(_PYTHON_ONLY_GROUP, pattern):
        return "JavaScript has no (?i) or (?P<name>)"
    return regex_error(pattern)


def examples(pattern: str) -> list[str]:
    """Names that the alternatives of a pattern probably match. The caller tries them."""
    text = re.sub(_LOOKAROUND_OR_ANCHOR, "", pattern[:_LONGEST_PATTERN])
    text = re.sub(_REPEATED_CLASS, "example", text)
    while (simpler := re.sub(_INNERMOST_GROUP, r"\1", text)) != text:
        text = simpler
    return alternatives(re.sub(r"[\\*+?]", "", text))


def alternatives(matcher: str) -> list[str]:
    return [name.strip() for name in re.split("[|,]", matcher)]
