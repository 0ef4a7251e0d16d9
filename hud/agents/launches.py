"""What the clients' `launch` modules share.

Each has FOLDERS (the variables that move the client's files), IN_OUR_TMUX (variables for a private tmux),
and the functions that claude/launch.py explains.
"""

from collections.abc import Container, Sequence
from typing import Any, NamedTuple

HooksTable = dict[str, list[dict[str, Any]]]


class Additions(NamedTuple):
    """What `hud run` adds to one launch. The arguments go before the user's own."""

    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    notice: str = ""


def has_option(arguments: Sequence[str], *names: str) -> bool:
    """Whether one of the options is given, as `--name`, `--name=value` or a letter in `-abc`."""
    for word in _before_separator(arguments):
        written = word.partition("=")[0]
        if written in names:
            return True
        if written[:1] == "-" and written[1:].isalpha() and any(f"-{each}" in names for each in written[1:]):
            return True
    return False


def first_word(arguments: Sequence[str], options_with_values: Container[str]) -> str:
    """The first argument that is neither an option nor its value: a subcommand, or else a prompt."""
    words = iter(_before_separator(arguments))
    for word in words:
        if word in options_with_values:
            next(words, None)
        elif not word.startswith("-"):
            return word
    return ""


def _before_separator(arguments: Sequence[str]) -> Sequence[str]:
    return arguments[: arguments.index("--")] if "--" in arguments else arguments
