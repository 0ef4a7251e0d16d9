"""Which hooks hud registers with an agent."""

import math
from collections.abc import Collection, Iterator
from typing import Any

from hud import agents
from hud.base import own_hooks, paths
from hud.checks.settings import client_timeout

OPTIONAL_HOOKS = ("guard", *own_hooks.CHECKS)

# Far above what these need: a client lets the call through when the guard runs out of time.
_SECONDS = {"capture-event": 10, "session-start": 10, "cleanup": 3, "create-checkpoint": 30, "guard": 30}

Group = dict[str, Any]


def hooks_table(
    agent: str, extras: Collection[str] = (), origin: str = "", folder_word: str | None = None
) -> dict[str, list[Group]]:
    """The `hooks` table of a settings file: capture, checkpoints and those of OPTIONAL_HOOKS in `extras`.

    Each hook has a group of its own, so that one can come or go without moving another. `folder_word` is
    a shell word that finds the scripts at run time, in place of this machine's path to them.
    """
    setup = agents.part(agent, "setup")
    table: dict[str, list[Group]] = {}
    for name, event, matcher in _registrations(setup):
        if name in OPTIONAL_HOOKS and name not in extras:
            continue
        if folder_word is None:
            command = own_hooks.command(paths.installed_hooks(), agent, name, origin)
        else:
            command = own_hooks.command("", agent, name, origin).replace("''", folder_word, 1)
        seconds = _SECONDS.get(name) or math.ceil(client_timeout(name))
        hook = {"type": "command", "command": command, **setup.options(name, event, seconds)}
        table.setdefault(event, []).append({**({"matcher": matcher} if matcher else {}), "hooks": [hook]})
    return table


def _registrations(setup: Any) -> Iterator[tuple[str, str, str | None]]:
    yield "session-start", "SessionStart", None
    yield from (("capture-event", event, None) for event in setup.CAPTURED)
    yield from (("create-checkpoint", event, None) for event in setup.TURN_EDGES)
    yield "guard", setup.BEFORE_TOOL, None
    for name in ("lint-changed", "typecheck-changed", "test-changed"):
        yield name, setup.AFTER_TOOL, setup.EDIT_TOOLS
    yield "test-project", setup.TURN_END, None
    yield "cleanup", "SessionEnd", None
