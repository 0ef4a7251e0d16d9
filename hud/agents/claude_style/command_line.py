"""What the client's arguments ask for."""

from collections.abc import Sequence

from hud.agents.arguments import has_option, starts_with_command

_COMMANDS = (
    "accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp plugin "
    "plugins purge respawn rm setup-token stop ultrareview update upgrade"
).split()
_ONLY_PRINTS = ("-h", "--help", "-v", "--version")
_RUNS_ELSEWHERE = ("--bg", "--background", "--cloud", "--desktop", "--environment")
_RUNS_NO_HOOKS = ("--bare", "--safe-mode")


def starts_session(arguments: Sequence[str]) -> bool:
    if starts_with_command(arguments, _COMMANDS):
        return False
    return not has_option(arguments, *_ONLY_PRINTS, *_RUNS_ELSEWHERE, *_RUNS_NO_HOOKS)


def is_headless(arguments: Sequence[str]) -> bool:
    return has_option(arguments, "-p", "--print")
