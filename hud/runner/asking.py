"""Whether a client can put a question to its user. Where it can't, the guard denies in place of asking."""

import os

from hud import agents
from hud.base.liveness import is_redirected

_SHELLS = ("sh", "bash", "dash", "zsh")


def can_ask(agent: str) -> bool:
    wire = agents.part(agent, "wire")
    if wire.ASKS != "attended":
        return bool(wire.ASKS == "always")
    # Without that variable it is not the client that runs us, but a person trying a payload.
    return wire.PROJECT_VARIABLE not in os.environ or _is_attended(agent)


def _is_attended(agent: str) -> bool:
    import psutil  # only a question pays for it

    try:
        client = next(parent for parent in psutil.Process().parents() if parent.name() not in _SHELLS)
        on_terminal = bool(client.terminal()) and not is_redirected(client.pid)
        return bool(agents.part(agent, "launch").is_attended(client.cmdline()[1:], on_terminal))
    except (psutil.Error, OSError, StopIteration):
        return False
