"""The registry of clients. Each is a folder here, with a name of letters alone.

Its hook_io.py declares `HOOK_IO` and its client.py `CLIENT`: see hook_protocol.py and protocol.py.
"""

import sys

from hud.base import paths

TYPE_CHECKING = False  # the status line can't afford to import typing
if TYPE_CHECKING:
    from typing import Any

    from hud.agents.hook_protocol import HookIO
    from hud.agents.protocol import Client, StatusReader

DEFAULT = "claude"  # meant where a hook's or the status line's command names no client

_LISTED_FIRST = (DEFAULT, "gemini", "codex")


def _find_names() -> tuple[str, ...]:
    found = paths.client_names()
    first = [name for name in _LISTED_FIRST if name in found]
    return (*first, *sorted(found.difference(first)))


NAMES = _find_names()

_clients: "dict[str, Client]" = {}  # the reducer asks at every event


def hook_io(name: str) -> "HookIO":
    """What a hook needs of a client. It loads nothing else."""
    declared: HookIO = _load(name, "hook_io").HOOK_IO
    return declared


def client(name: str) -> "Client":
    if name not in _clients:
        _clients[name] = _load(name, "client").CLIENT
    return _clients[name]


def status_reader() -> "StatusReader":
    """The default client's `status_line`, loaded alone."""
    reader: StatusReader = _load(DEFAULT, "status")
    return reader


def _load(agent: str, module: str) -> "Any":
    name = f"{__name__}.{agent}.{module}"
    __import__(name)
    return sys.modules[name]
