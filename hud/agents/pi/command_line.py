"""What pi's arguments ask for. Its short options are whole words: -ne is not -n -e."""

from collections.abc import Sequence
from itertools import takewhile

from hud.agents.arguments import option_value, starts_with_command

_COMMANDS = ("install", "remove", "uninstall", "update", "list", "config", "auth", "mcp")
_ONLY_PRINTS = ("-h", "--help", "-v", "--version", "--list-models", "--export")


def starts_session(arguments: Sequence[str]) -> bool:
    return not (starts_with_command(arguments, _COMMANDS) or _has(arguments, _ONLY_PRINTS))


def is_headless(arguments: Sequence[str]) -> bool:
    return _has(arguments, ("-p", "--print")) or option_value(arguments, "--mode") in ("json", "rpc")


def _has(arguments: Sequence[str], options: Sequence[str]) -> bool:
    words = takewhile(lambda word: word != "--", arguments)
    return any(word.partition("=")[0] in options for word in words)
