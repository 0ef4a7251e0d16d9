"""Which hooks hud registers with an agent."""

import math
from collections.abc import Callable, Collection
from typing import Any

from hud import agents
from hud.agents.protocol import Client
from hud.agents.registrations import Registration, registrations
from hud.agents.releases import Version
from hud.base import own_hooks, paths
from hud.checks.settings import client_timeout

OPTIONAL_HOOKS = ("guard", *own_hooks.CHECKS)

# Far above what these need: a client lets the call through when the guard runs out of time.
_TIMEOUT_SECONDS = {
    "capture-event": 10,
    "session-start": 10,
    "cleanup": 3,
    "create-checkpoint": 30,
    "guard": 30,
}

Group = dict[str, Any]
Table = dict[str, list[Group]]  # by event


def hooks_table(agent: str, extras: Collection[str] = (), origin: str = "") -> Table:
    """The `hooks` table of a settings file: capture, checkpoints and those of OPTIONAL_HOOKS in `extras`."""
    client = agents.client(agent)
    # The file may meet any supported version of the client, on any machine.
    chosen = _choose(client, extras, client.releases.oldest)
    return _table(client, chosen, lambda hook: own_hooks.portable_command(agent, hook, origin))


def launch_table(agent: str, version: Version | None) -> Table:
    """The hooks of one `hud run`, with the events that this version has gained."""
    client = agents.client(agent)
    chosen = _choose(client, extras=(), version=version or client.releases.oldest)
    folder = paths.installed_hooks()
    # The origin lets the reader drop the second copy of each event should installed hooks run as well.
    return _table(client, chosen, lambda hook: own_hooks.command(folder, agent, hook, origin="run"))


def plugin_hooks(agent: str, extras: Collection[str] = ()) -> dict[str, int]:
    """For a client that takes a plugin: the hooks that it is to run, and the seconds that each may take."""
    client = agents.client(agent)
    chosen = _choose(client, extras, client.releases.oldest)
    return {registration.hook: _timeout_seconds(registration.hook) for registration in chosen}


def _choose(client: Client, extras: Collection[str], version: Version) -> list[Registration]:
    chosen = []
    for registration in registrations(client):
        is_wanted = registration.hook in extras or registration.hook not in OPTIONAL_HOOKS
        if is_wanted and client.releases.knows(version, registration.event):
            chosen.append(registration)
    return chosen


def _table(client: Client, chosen: list[Registration], command_of: Callable[[str], str]) -> Table:
    """Each hook has a group of its own, so that one can come or go without moving another."""
    table: Table = {}
    for registration in chosen:
        group = _group(client, registration, command_of(registration.hook))
        table.setdefault(registration.event, []).append(group)
    return table


def _group(client: Client, registration: Registration, command: str) -> Group:
    options = client.setup.options(registration.hook, registration.event, _timeout_seconds(registration.hook))
    hook = {"type": "command", "command": command, **options}
    if registration.matcher:
        return {"matcher": registration.matcher, "hooks": [hook]}
    return {"hooks": [hook]}


def _timeout_seconds(hook: str) -> int:
    if hook in own_hooks.CHECKS:
        return math.ceil(client_timeout(hook))
    return _TIMEOUT_SECONDS[hook]
