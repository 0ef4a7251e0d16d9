"""What OpenCode's arguments ask for."""

from collections.abc import Sequence

from hud.agents.arguments import first_word, has_option

_SERVERS = ("serve", "web", "acp")
# `attach` is only a screen: its sessions run in the server.
_WITHOUT_SESSION = (
    "agent attach auth completion console db debug export generate import mcp models plug plugin providers "
    "session stats uninstall upgrade"
).split()
_WITH_VALUES = (
    "--log-level --port --hostname --mdns-domain --cors -m --model -s --session --prompt --agent".split()
)


def starts_session(arguments: Sequence[str]) -> bool:
    if has_option(arguments, "-h", "--help", "-v", "--version", "--attach"):
        return False
    return _command(arguments) not in _WITHOUT_SESSION


def is_server(arguments: Sequence[str]) -> bool:
    return _command(arguments) in _SERVERS


def is_headless(arguments: Sequence[str]) -> bool:
    command = _command(arguments)
    if command == "run":
        return not has_option(arguments, "-i", "--interactive")
    return command in (*_SERVERS, "github")


def _command(arguments: Sequence[str]) -> str:
    return first_word(arguments, _WITH_VALUES)
